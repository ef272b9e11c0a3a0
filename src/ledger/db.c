#include "ledger/db.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUSY_TIMEOUT_MS = 5000
};

struct Db {
    char *path;
    sqlite3 *sqlite;
    GHashTable *statements; /* by the address of their SQL */
    char *failure;
};

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static void fail_as_damaged(Db *db, const char *sign)
{
    const char *past_heading = strrchr(sign, '\n');
    g_autofree char *cause =
        g_strdup_printf(DB_DAMAGE_FORMAT, past_heading ? past_heading + 1 : sign);
    db_fail(db, cause);
}

static void expect(Db *db, int result, int expected)
{
    if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB)
        fail_as_damaged(db, sqlite3_errmsg(db->sqlite));
    else if (result != expected)
        db_fail(db, sqlite3_errmsg(db->sqlite));
}

static Db *connect_to(const char *path, const char *address, int flags, GError **error)
{
    g_autoptr(Db) db = g_new0(Db, 1);
    db->path = g_strdup(path);
    db->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    expect(db, sqlite3_open_v2(address, &db->sqlite, flags | SQLITE_OPEN_NOMUTEX, NULL), SQLITE_OK);
    if (!db_check(db, error))
        return NULL;
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
    return g_steal_pointer(&db);
}

Db *db_create(const char *path, GError **error)
{
    /* SQLite gives its side files the mode of the main one. */
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0) {
        error_set_errno(error, ERROR_FAILED, "cannot open %s", path);
        return NULL;
    }
    close(file);
    return connect_to(path, path, SQLITE_OPEN_READWRITE, error);
}

/* SQLite would take an empty file for a new database and delete its log, even only to read it. */
static bool check_not_empty(const char *path, GError **error)
{
    struct stat facts;
    return stat(path, &facts) != 0 || facts.st_size > 1 ||
           error_set(error, ERROR_FAILED, "%s: " DB_DAMAGE_FORMAT, path, "it is empty");
}

Db *db_open(const char *path, GError **error)
{
    if (access(path, R_OK | W_OK) != 0) {
        error_set_errno(error, ERROR_FAILED, "cannot open %s", path);
        return NULL;
    }
    return check_not_empty(path, error) ? connect_to(path, path, SQLITE_OPEN_READWRITE, error)
                                        : NULL;
}

static Db *open_read_only(const char *path, bool may_make_files, GError **error)
{
    if (access(path, R_OK) != 0) {
        error_set_errno(error, ERROR_INPUT, "cannot read %s", path);
        return NULL;
    }
    if (!check_not_empty(path, error))
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *log = g_strconcat(absolute, "-wal", NULL);
    g_autofree char *uri = g_filename_to_uri(absolute, NULL, NULL);
    /* Otherwise SQLite insists on making its side files. */
    bool is_archived = !may_make_files && access(log, F_OK) != 0;
    g_autofree char *address = g_strconcat(uri, is_archived ? "?immutable=1" : "", NULL);
    return connect_to(path, address, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
}

Db *db_open_to_read(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return open_read_only(path, access(folder, W_OK) == 0, error);
}

Db *db_open_to_examine(const char *path, GError **error)
{
    return open_read_only(path, false, error);
}

void db_close(Db *db)
{
    if (!db)
        return;
    g_hash_table_unref(db->statements);
    sqlite3_close(db->sqlite);
    g_free(db->failure);
    g_free(db->path);
    g_free(db);
}

bool db_check(const Db *db, GError **error)
{
    return !db->failure || error_set(error, ERROR_FAILED, "%s: %s", db->path, db->failure);
}

void db_look_for_damage(Db *db, bool thoroughly)
{
    DbRows rows =
        db_query(db, thoroughly ? "PRAGMA integrity_check(1)" : "PRAGMA quick_check(1)", NULL);
    while (db_step(&rows)) {
        const char *finding = db_take_text(&rows);
        if (finding && !g_str_equal(finding, "ok"))
            fail_as_damaged(db, finding);
    }
}

void db_fail(Db *db, const char *cause)
{
    if (db->failure)
        return;
    db->failure = g_strdup(cause);
    /* A file that is damaged, or not ours to change, must not get its log written into it. */
    if (db->sqlite)
        sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

DbValue db_int(int64_t number)
{
    return (DbValue){.type = DB_INT, .number = number};
}

DbValue db_int_or_null(int64_t number, int64_t null)
{
    return number == null ? (DbValue){.type = DB_NULL} : db_int(number);
}

DbValue db_text(const char *text)
{
    return (DbValue){.type = text ? DB_TEXT : DB_NULL, .text = text};
}

void db_script(Db *db, const char *sql)
{
    if (!db->failure)
        expect(db, sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL), SQLITE_OK);
}

static sqlite3_stmt *prepare(Db *db, const char *sql)
{
    sqlite3_stmt *statement = g_hash_table_lookup(db->statements, sql);
    if (statement || db->failure)
        return statement;
    expect(db, sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL), SQLITE_OK);
    if (statement)
        g_hash_table_insert(db->statements, (void *)sql, statement);
    return statement;
}

static int bind_value(sqlite3_stmt *statement, int place, const DbValue *value)
{
    if (value->type == DB_INT)
        return sqlite3_bind_int64(statement, place, value->number);
    if (value->type == DB_TEXT)
        return sqlite3_bind_text(statement, place, value->text, -1, SQLITE_TRANSIENT);
    return sqlite3_bind_null(statement, place);
}

DbRows db_query(Db *db, const char *sql, const DbValue *values)
{
    sqlite3_stmt *statement = prepare(db, sql);
    for (int i = 0; !db->failure && values && values[i].type != DB_END; i++)
        expect(db, bind_value(statement, i + 1, &values[i]), SQLITE_OK);
    return (DbRows){.db = db, .statement = statement};
}

bool db_step(DbRows *rows)
{
    rows->column = 0;
    if (rows->db->failure)
        return false;
    int result = sqlite3_step(rows->statement);
    if (result == SQLITE_ROW)
        return true;
    expect(rows->db, result, SQLITE_DONE);
    sqlite3_reset(rows->statement);
    sqlite3_clear_bindings(rows->statement);
    return false;
}

void db_run(Db *db, const char *sql, const DbValue *values)
{
    DbRows rows = db_query(db, sql, values);
    while (db_step(&rows))
        continue;
}

int64_t db_number(Db *db, const char *sql)
{
    int64_t number = 0;
    for (DbRows rows = db_query(db, sql, NULL); db_step(&rows);)
        number = db_take_int(&rows);
    return number;
}

int64_t db_take_int(DbRows *rows)
{
    return sqlite3_column_int64(rows->statement, rows->column++);
}

int64_t db_take_int_or(DbRows *rows, int64_t null)
{
    bool is_null = sqlite3_column_type(rows->statement, rows->column) == SQLITE_NULL;
    int64_t number = db_take_int(rows);
    return is_null ? null : number;
}

const char *db_take_text(DbRows *rows)
{
    return (const char *)sqlite3_column_text(rows->statement, rows->column++);
}
