/* SQLite with typed values and cached statements. The first failure sticks: whatever follows does
 * nothing, so callers check once, with db_check(). A Db is for one thread at a time. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct Db Db;

/* Takes the sign of the damage. */
#define DB_DAMAGE_FORMAT \
    "this ledger is damaged (%s), and has been left as it is; put a sound backup in place with " \
    "'gpuaas restore FILE', or start with no history in another --state"

/* An empty one, readable by this user alone, in place of any that is there. */
Db *db_create(const char *path, GError **error);
Db *db_open(const char *path, GError **error);
/* Changes nothing, and needs no right to. */
Db *db_open_to_read(const char *path, GError **error);
/* The same, but it makes no side files, and so may misread a file that a service opens meanwhile.
 */
Db *db_open_to_examine(const char *path, GError **error);
void db_close(Db *db); /* rolls back what isn't committed */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)

bool db_check(const Db *db, GError **error);
/* Reads all of the file, and fails if it is damaged. Being thorough, which is slower, it also
 * compares the indexes with their tables. */
void db_look_for_damage(Db *db, bool thoroughly);
/* For content that makes no sense. */
void db_fail(Db *db, const char *cause);

typedef struct {
    enum {
        DB_END,
        DB_NULL,
        DB_INT,
        DB_TEXT
    } type;
    int64_t number;
    const char *text;
} DbValue;

DbValue db_int(int64_t number);
DbValue db_int_or_null(int64_t number, int64_t null);
DbValue db_text(const char *text);
#define DB_VALUES(...) ((const DbValue[]){__VA_ARGS__, {DB_END}})

void db_script(Db *db, const char *sql);

/* `sql` is one statement in a string literal; `values` may be NULL. */
void db_run(Db *db, const char *sql, const DbValue *values);
/* The value of a query with one column and one row; 0 if it has no row. */
int64_t db_number(Db *db, const char *sql);

/* Step through all the rows, and take each one's columns from left to right. */
typedef struct {
    Db *db;
    struct sqlite3_stmt *statement;
    int column;
} DbRows;

DbRows db_query(Db *db, const char *sql, const DbValue *values);
bool db_step(DbRows *rows);
int64_t db_take_int(DbRows *rows);
int64_t db_take_int_or(DbRows *rows, int64_t null);
const char *db_take_text(DbRows *rows); /* valid until the next step */
