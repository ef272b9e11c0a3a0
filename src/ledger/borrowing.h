/* What teams have recently borrowed, by name, so that it outlasts an engine. It is kept in the
 * ledger's file but outside its transaction, so it can be saved when that is rolled back. */
#pragma once

#include "base/units.h"
#include "ledger/db.h"

typedef struct {
    char *team;
    double milli; /* as engine_recent_borrowing() gives it */
    Millis at;
} Borrowing;

/* An empty array of Borrowing, which frees their names. */
GArray *borrowing_list_create(void);

/* `db` is a second connection to a ledger. Open it first and use it afterwards: db_open() closes a
 * descriptor of the file, which drops every lock that the process has on it. */
GArray *borrowing_load(Db *db, GError **error);

/* Replaces all that was saved. The ledger must have no transaction open. After a failure, close
 * `db`, which may still hold the write lock. */
bool borrowing_save(Db *db, const GArray *list, GError **error);
