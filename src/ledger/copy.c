#include "ledger/copy.h"

#include "ledger/schema.h"

static void skip_ids(Db *db, JobId last_used)
{
    if (last_used <= db_number(db, "SELECT seq FROM sqlite_sequence WHERE name = 'jobs'"))
        return;
    db_run(db, "DELETE FROM sqlite_sequence WHERE name = 'jobs'", NULL);
    db_run(db, "INSERT INTO sqlite_sequence (name, seq) VALUES ('jobs', ?)",
           DB_VALUES(db_int(last_used)));
}

bool ledger_copy(const char *from, const char *to, JobId last_used, LedgerContents *contents,
                 GError **error)
{
    g_autoptr(Db) source = db_open_to_read(from, error);
    if (!source || !schema_check_any_format(source, error))
        return false;
    /* SQLite would take a relative name that begins with "file:" for a URI. */
    g_autofree char *absolute = g_canonicalize_filename(to, NULL);
    db_run(source, "VACUUM INTO ?", DB_VALUES(db_text(absolute)));
    g_autoptr(Db) copy = db_check(source, error) ? db_open(absolute, error) : NULL;
    if (!copy)
        return false;
    db_look_for_damage(copy, true);
    skip_ids(copy, last_used);
    contents->live = db_number(copy, "SELECT count(*) FROM jobs WHERE ended_at IS NULL");
    contents->ended = db_number(copy, "SELECT count(*) FROM jobs") - contents->live;
    return db_check(copy, error);
}
