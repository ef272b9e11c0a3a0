#include "ledger/schema.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    APPLICATION_ID = 0x47505553
}; /* "GPUS" */

/* Entry N leads from format N to N + 1, in one transaction. Add to the end, and never change one
 * that is released: see tests/fixtures/README.md. Times are milliseconds since 1970. */
static const char *const MIGRATIONS[] = {
    "CREATE TABLE jobs ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  name TEXT, team TEXT NOT NULL, user TEXT NOT NULL, command TEXT, models TEXT,"
    "  gpu_milli INTEGER NOT NULL, class TEXT NOT NULL, priority INTEGER NOT NULL,"
    "  time_limit_ms INTEGER, attached INTEGER NOT NULL, retry INTEGER NOT NULL,"
    "  state TEXT NOT NULL, submitted_at INTEGER NOT NULL, queued_at INTEGER NOT NULL,"
    "  started_at INTEGER, deadline INTEGER, ended_at INTEGER, tier TEXT NOT NULL,"
    "  fake_gpus INTEGER NOT NULL, cancelled INTEGER NOT NULL, restarts INTEGER NOT NULL,"
    "  exit_status INTEGER, reason TEXT, message TEXT, handle TEXT,"
    "  namespace TEXT, unmanaged INTEGER NOT NULL, gpu_memory_mib INTEGER NOT NULL,"
    "  cpu_milli INTEGER NOT NULL, memory_mib INTEGER NOT NULL,"
    "  grace_ms INTEGER NOT NULL, exclusive INTEGER NOT NULL, core INTEGER,"
    "  least_replicas INTEGER NOT NULL, most_replicas INTEGER NOT NULL,"
    "  first_replica INTEGER NOT NULL, notices INTEGER NOT NULL, lost_ms INTEGER NOT NULL,"
    "  interactive INTEGER NOT NULL, reservation INTEGER NOT NULL, on_unowned INTEGER NOT NULL,"
    "  warned_at INTEGER NOT NULL,"
    "  idle_stage INTEGER NOT NULL, was_demoted INTEGER NOT NULL);"
    "CREATE INDEX live_jobs ON jobs (id) WHERE ended_at IS NULL;"
    /* As in batch.h. */
    "CREATE TABLE batch ("
    "  job INTEGER PRIMARY KEY, regardless INTEGER NOT NULL, blocked INTEGER NOT NULL,"
    "  held_by TEXT, sweep INTEGER, rerun_of INTEGER, notice_signal INTEGER NOT NULL,"
    "  saved_at INTEGER NOT NULL);"
    "CREATE INDEX batch_by_sweep ON batch (sweep) WHERE sweep NOT NULL;"
    "CREATE TABLE dependencies ("
    "  job INTEGER NOT NULL, after INTEGER NOT NULL, PRIMARY KEY (job, after)) WITHOUT ROWID;"
    /* As in demands.h. */
    "CREATE TABLE demands ("
    "  job INTEGER PRIMARY KEY, first_queued_at INTEGER, replicas INTEGER, gpu_milli INTEGER,"
    "  cpu_milli INTEGER, memory_mib INTEGER, is_mixed INTEGER, topology TEXT,"
    "  needs_topology INTEGER, never_preempts INTEGER);"
    "CREATE TABLE requests (job INTEGER PRIMARY KEY, request TEXT NOT NULL);"
    /* A row for each GPU of a replica, or one with no GPU. */
    "CREATE TABLE placements ("
    "  job INTEGER NOT NULL, replica INTEGER NOT NULL, node TEXT NOT NULL,"
    "  gpu_index INTEGER, gpu_uuid TEXT, gpu_model TEXT);"
    "CREATE INDEX placements_by_job ON placements (job, replica, gpu_index);"
    "CREATE TABLE events ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, job INTEGER NOT NULL, at INTEGER NOT NULL,"
    "  kind TEXT NOT NULL, reason TEXT, for_job INTEGER, message TEXT NOT NULL);"
    "CREATE INDEX events_by_job ON events (job);"
    /* A stretch of a job in one tier. It has no `until` while it lasts. */
    "CREATE TABLE spans ("
    "  job INTEGER NOT NULL, team TEXT NOT NULL, user TEXT NOT NULL, model TEXT,"
    "  gpu_milli INTEGER NOT NULL, tier TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER,"
    "  namespace TEXT, lost_ms INTEGER NOT NULL, estimated INTEGER NOT NULL, scale INTEGER);"
    "CREATE INDEX spans_by_scale ON spans (scale, until) WHERE scale NOT NULL;"
    "CREATE UNIQUE INDEX open_spans ON spans (job) WHERE until IS NULL;"
    "CREATE INDEX spans_by_end ON spans (until) WHERE until NOT NULL;"
    /* As in usage_totals.h. */
    "CREATE TABLE usage_totals ("
    "  since INTEGER NOT NULL, until INTEGER NOT NULL,"
    "  team TEXT, user TEXT, namespace TEXT, model TEXT, owned INTEGER NOT NULL,"
    "  used INTEGER NOT NULL, guaranteed INTEGER NOT NULL, borrowed INTEGER NOT NULL,"
    "  lent INTEGER NOT NULL, idle INTEGER NOT NULL, lost INTEGER NOT NULL,"
    "  estimated INTEGER NOT NULL);"
    "CREATE INDEX usage_totals_by_end ON usage_totals (until);"
    /* Bookings and drains that were made by command. */
    "CREATE TABLE arrangements ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, user TEXT NOT NULL,"
    "  since INTEGER NOT NULL, until INTEGER, team TEXT, model TEXT, gpus INTEGER NOT NULL,"
    "  node TEXT, gpu_index INTEGER, withdrawn_at INTEGER);"
    /* As in audit.h. Each index is in order of `seq` too. */
    "CREATE TABLE audit ("
    "  seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, kind TEXT NOT NULL, actor TEXT, team TEXT,"
    "  user TEXT, job INTEGER NOT NULL, reason TEXT, policy INTEGER NOT NULL,"
    "  message TEXT NOT NULL, details TEXT NOT NULL, hash TEXT NOT NULL);"
    "CREATE INDEX audit_by_job ON audit (job);"
    "CREATE INDEX audit_prunings ON audit (seq) WHERE kind = 'audit.pruned';"
    /* As in history.h. */
    "CREATE TABLE history ("
    "  subject TEXT NOT NULL, name TEXT NOT NULL, since INTEGER NOT NULL, value TEXT NOT NULL,"
    "  PRIMARY KEY (subject, name, since));"
    "CREATE TABLE launches (job INTEGER PRIMARY KEY, launch TEXT NOT NULL);"
    /* A fading average, in billionths of a GPU at its cost. */
    "CREATE TABLE recent_borrowing ("
    "  team TEXT PRIMARY KEY, nano_gpus INTEGER NOT NULL, at INTEGER NOT NULL);"
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value INTEGER NOT NULL);",
};

static void migrate(Db *db, size_t from)
{
    g_autofree char *script = g_strdup_printf("BEGIN IMMEDIATE; %s PRAGMA application_id = %d;"
                                              "PRAGMA user_version = %zu; COMMIT",
                                              MIGRATIONS[from], APPLICATION_ID, from + 1);
    db_script(db, script);
}

static void refuse_foreign(Db *db, int64_t version)
{
    const int64_t newest = G_N_ELEMENTS(MIGRATIONS);
    int64_t application = db_number(db, "PRAGMA application_id");
    bool empty = !application && !version && !db_number(db, "SELECT count(*) FROM sqlite_master");
    if (!empty && (application != APPLICATION_ID || version < 0))
        db_fail(db, "this is not a gpuaas ledger; move it away, or choose another --state");
    if (version > newest) {
        g_autofree char *cause = g_strdup_printf(
            "a newer gpuaas wrote this ledger (format %" PRId64 ", and this one reads up to "
            "%" PRId64 "); upgrade gpuaas, or choose another --state",
            version, newest);
        db_fail(db, cause);
    }
}

bool schema_check(Db *db, GError **error)
{
    int64_t version = db_number(db, "PRAGMA user_version");
    refuse_foreign(db, version);
    if (version < (int64_t)G_N_ELEMENTS(MIGRATIONS))
        db_fail(db, "this ledger is empty or of an older format; start the service on it first");
    return db_check(db, error);
}

bool schema_check_any_format(Db *db, GError **error)
{
    int64_t version = db_number(db, "PRAGMA user_version");
    if (!version || db_number(db, "PRAGMA application_id") != APPLICATION_ID)
        db_fail(db, "this is not a gpuaas ledger");
    refuse_foreign(db, version);
    db_look_for_damage(db, false);
    return db_check(db, error);
}

/* Under another name, so that no crash leaves an empty ledger. */
static bool create(const char *path, GError **error)
{
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    g_autofree char *mark = g_strdup_printf("PRAGMA application_id = %d", APPLICATION_ID);
    g_autoptr(Db) db = db_create(draft, error);
    if (!db)
        return false;
    db_script(db, mark);
    return db_check(db, error) && (rename(draft, path) == 0 ||
                                   error_set_errno(error, ERROR_FAILED, "cannot create %s", path));
}

static bool is_absent(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) != 0 && errno == ENOENT;
}

static bool check_no_log(const char *path, GError **error)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    struct stat facts;
    return stat(log, &facts) != 0 || facts.st_size == 0 ||
           error_set(error, ERROR_FAILED, "%s: " DB_DAMAGE_FORMAT, path,
                     "only its -wal file is there");
}

bool schema_ensure_file(const char *path, GError **error)
{
    return !is_absent(path) || (check_no_log(path, error) && create(path, error));
}

bool schema_examine_file(const char *path, GError **error)
{
    if (is_absent(path))
        return check_no_log(path, error);
    g_autoptr(Db) db = db_open_to_examine(path, error);
    if (!db)
        return false;
    refuse_foreign(db, db_number(db, "PRAGMA user_version"));
    db_look_for_damage(db, false);
    return db_check(db, error);
}

bool schema_upgrade(Db *db, GError **error)
{
    int64_t version = db_number(db, "PRAGMA user_version");
    refuse_foreign(db, version);
    db_look_for_damage(db, false);
    db_script(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                  "PRAGMA secure_delete = ON");
    for (size_t from = (size_t)version; from < G_N_ELEMENTS(MIGRATIONS); from++)
        migrate(db, from);
    return db_check(db, error);
}
