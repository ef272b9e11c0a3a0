#include "ledger/copy.h"

#include "ledger/bookmarks.h"
#include "ledger/schema.h"

#define DUTY_KIND "restored"

static void skip_ids(Db *db, JobId last_used)
{
    if (last_used <= db_number(db, "SELECT seq FROM sqlite_sequence WHERE name = 'jobs'"))
        return;
    db_run(db, "DELETE FROM sqlite_sequence WHERE name = 'jobs'", NULL);
    db_run(db, "INSERT INTO sqlite_sequence (name, seq) VALUES ('jobs', ?)",
           DB_VALUES(db_int(last_used)));
}

static void mark_restored(Db *db, const Restoration *restoration)
{
    skip_ids(db, restoration->last_used);
    bookmark_set_in(db, DUTY_KIND, RESTORE_DUTY_AUDIT, restoration->at);
    bookmark_set_in(db, DUTY_KIND, RESTORE_DUTY_QUEUE, restoration->at);
}

Millis ledger_take_restore_duty(Ledger *ledger, const char *duty)
{
    Millis restored_at = bookmark_get(ledger, DUTY_KIND, duty, 0);
    if (restored_at)
        bookmark_drop(ledger, DUTY_KIND, duty);
    return restored_at;
}

bool ledger_copy(const char *from, const char *to, const Restoration *restoration,
                 LedgerContents *contents, GError **error)
{
    g_autoptr(Db) source =
        restoration ? db_open_to_examine(from, error) : db_open_to_read(from, error);
    if (!source || !schema_check_any_format(source, error))
        return false;
    /* SQLite would take a relative name that begins with "file:" for a URI. */
    g_autofree char *absolute = g_canonicalize_filename(to, NULL);
    db_run(source, "VACUUM INTO ?", DB_VALUES(db_text(absolute)));
    g_autoptr(Db) copy = db_check(source, error) ? db_open(absolute, error) : NULL;
    if (!copy)
        return false;
    db_look_for_damage(copy, true);
    if (restoration)
        mark_restored(copy, restoration);
    contents->live = db_number(copy, "SELECT count(*) FROM jobs WHERE ended_at IS NULL");
    contents->ended = db_number(copy, "SELECT count(*) FROM jobs") - contents->live;
    return db_check(copy, error);
}
