#include "ledger/bookmarks.h"

#include "ledger/state.h"

static const char SET[] = "INSERT OR REPLACE INTO settings VALUES (? || ':' || ?, ?)";

int64_t bookmark_get(Ledger *ledger, const char *kind, const char *name, int64_t absent)
{
    int64_t value = absent;
    DbRows rows = db_query(ledger->db, "SELECT value FROM settings WHERE name = ? || ':' || ?",
                           DB_VALUES(db_text(kind), db_text(name)));
    while (db_step(&rows))
        value = db_take_int(&rows);
    return value;
}

void bookmark_set(Ledger *ledger, const char *kind, const char *name, int64_t value)
{
    ledger_change(ledger, SET, DB_VALUES(db_text(kind), db_text(name), db_int(value)));
}

void bookmark_set_in(Db *db, const char *kind, const char *name, int64_t value)
{
    db_run(db, SET, DB_VALUES(db_text(kind), db_text(name), db_int(value)));
}

void bookmark_drop(Ledger *ledger, const char *kind, const char *name)
{
    ledger_change(ledger, "DELETE FROM settings WHERE name = ? || ':' || ?",
                  DB_VALUES(db_text(kind), db_text(name)));
}
