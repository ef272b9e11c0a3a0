#include "local/log_keeper.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "local/log_space.h"
#include "service/clock.h"

enum {
    LONGEST_REST_MS = 60000,
    SHORTEST_REST_MS = 1000,
    REST_PER_WORK = 20,
    TRIMMED_BYTES = 1 << 20,
};

typedef struct {
    JobId job;
    uid_t owner;
    int64_t bytes;
    Millis written_at;
} Log;

struct LogKeeper {
    Service *service;
    Workers *workers;
    const StateDir *state;
    UserLimits limits;
    struct event *timer;
    Millis due;
    Millis rested_at;
    bool in_round;
    Millis began_at;

    GMutex lock;      /* for these, which the worker reads */
    GHashTable *live; /* a set of JobIds */
    JobId last_job;   /* any after it is live too */
};

static int by_owner_then_age(const void *first, const void *second)
{
    const Log *a = first;
    const Log *b = second;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    return (a->written_at > b->written_at) - (a->written_at < b->written_at);
}

static GArray *list_logs(const StateDir *state)
{
    GArray *logs = g_array_new(FALSE, FALSE, sizeof(Log));
    g_autofree char *folder = g_build_filename(state_dir_path(state), STATE_DIR_LOGS, NULL);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        JobId job = g_ascii_strtoll(name, NULL, 10);
        g_autofree char *path = state_dir_log_path(state, job);
        struct stat facts;
        if (!g_str_has_suffix(name, ".log") || stat(path, &facts) != 0)
            continue;
        Log log = {job, facts.st_uid, facts.st_blocks * S_BLKSIZE,
                   facts.st_mtim.tv_sec * SECOND_MS + facts.st_mtim.tv_nsec / 1000000};
        g_array_append_val(logs, log);
    }
    g_array_sort(logs, by_owner_then_age);
    return logs;
}

static bool is_live(LogKeeper *keeper, const Log *log)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
    return log->job > keeper->last_job ||
           g_hash_table_contains(keeper->live, GSIZE_TO_POINTER(log->job));
}

/* Both return the bytes that they have freed. */
static int64_t delete_log(const LogKeeper *keeper, const Log *log)
{
    g_autofree char *path = state_dir_log_path(keeper->state, log->job);
    return unlink(path) == 0 ? log->bytes : 0;
}

static int64_t trim_log(const LogKeeper *keeper, const Log *log)
{
    g_autofree char *path = state_dir_log_path(keeper->state, log->job);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    bool is_trimmed = log_space_trim(file, TRIMMED_BYTES);
    close(file);
    return is_trimmed ? MAX(log->bytes - TRIMMED_BYTES, 0) : 0;
}

static void tidy_for_owner(LogKeeper *keeper, const Log *first, const Log *end)
{
    int64_t excess = -keeper->limits.log_bytes;
    for (const Log *log = first; log < end; log++)
        excess += log->bytes;
    for (const Log *log = first; log < end; log++)
        if (!is_live(keeper, log) &&
            (excess > 0 || keeper->began_at - log->written_at > keeper->limits.log_retention))
            excess -= delete_log(keeper, log);
    for (const Log *log = first; log < end && excess > 0; log++)
        if (is_live(keeper, log))
            excess -= trim_log(keeper, log);
}

static void tidy(void *context)
{
    LogKeeper *keeper = context;
    g_autoptr(GArray) logs = list_logs(keeper->state);
    for (guint first = 0, end = 0; first < logs->len; first = end) {
        const Log *all = &g_array_index(logs, Log, 0);
        while (end < logs->len && all[end].owner == all[first].owner)
            end++;
        tidy_for_owner(keeper, all + first, all + end);
    }
}

static void plan_round(LogKeeper *keeper, Millis due)
{
    keeper->due = MIN(keeper->due, due);
    if (!keeper->in_round)
        clock_set_timer(keeper->timer, MAX(keeper->due, keeper->rested_at));
}

static void end_round(void *context)
{
    LogKeeper *keeper = context;
    Millis now = clock_now();
    keeper->in_round = false;
    keeper->rested_at =
        now + CLAMP((now - keeper->began_at) * REST_PER_WORK, SHORTEST_REST_MS, LONGEST_REST_MS);
    plan_round(keeper, now + LONGEST_REST_MS);
}

static void begin_round(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    LogKeeper *keeper = context;
    keeper->began_at = clock_now();
    keeper->due = NEVER;
    keeper->in_round = true;
    workers_run(keeper->workers, tidy, end_round, keeper);
}

/* A job shares its log with its extras. */
static void note_job(LogKeeper *keeper, const Record *record)
{
    JobId job = record_whole_job(record);
    g_autoptr(GPtrArray) extras = service_job(keeper->service, job)
                                      ? NULL
                                      : roster_list_extras(service_roster(keeper->service), job);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
    keeper->last_job = MAX(keeper->last_job, job);
    if (!extras || extras->len)
        g_hash_table_add(keeper->live, GSIZE_TO_POINTER(job));
    else
        g_hash_table_remove(keeper->live, GSIZE_TO_POINTER(job));
}

static void on_change(void *keeper, const Record *record)
{
    note_job(keeper, record);
    if (record_has_ended(record))
        plan_round(keeper, 0);
}

LogKeeper *log_keeper_create(struct event_base *loop, Service *service, Workers *workers,
                             const StateDir *state, UserLimits limits)
{
    LogKeeper *keeper = g_new(LogKeeper, 1);
    *keeper = (LogKeeper){
        .service = service,
        .workers = workers,
        .state = state,
        .limits = limits,
        .timer = evtimer_new(loop, begin_round, keeper),
        .live = g_hash_table_new(NULL, NULL),
        .last_job = ledger_last_id(service_ledger(service)),
    };
    g_mutex_init(&keeper->lock);
    g_autoptr(GPtrArray) records = roster_list(service_roster(service));
    for (guint i = 0; i < records->len; i++)
        note_job(keeper, records->pdata[i]);
    service_observe(service, (ServiceObserver){.on_change = on_change, .context = keeper});
    plan_round(keeper, 0);
    return keeper;
}

void log_keeper_destroy(LogKeeper *keeper)
{
    if (!keeper)
        return;
    event_free(keeper->timer);
    g_hash_table_unref(keeper->live);
    g_mutex_clear(&keeper->lock);
    g_free(keeper);
}
