#include "local/intake.h"

#include <inttypes.h>
#include <string.h>

#include "local/shortage.h"
#include "service/allowance.h"

enum {
    LEAST_HEAVY_MILLI = 50,
    BYTES_PER_CHANGE = 16 << 10, /* a command is kept for good */
};

typedef struct {
    int64_t jobs;
    int64_t light_jobs;
    int64_t launch_bytes;
} Backlog;

struct Intake {
    Service *service;
    const StateDir *state;
    UserLimits limits;
    GHashTable *of_jobs;  /* JobId -> Backlog */
    GHashTable *of_users; /* name -> Backlog */
    Allowance changes;
};

/* Each replica counts. The service follows a process for each that runs, and for each `run` that
 * waits; only the GPUs limit how many those are, so the ones that they don't limit are light. */
static Backlog backlog_of(const Record *record, int64_t launch_bytes)
{
    bool is_light = record->attached || record_share_milli(record) < LEAST_HEAVY_MILLI;
    return (Backlog){record->range.most, is_light ? record->range.most : 0, launch_bytes};
}

static void add(Backlog *sum, Backlog part, int64_t times)
{
    sum->jobs += times * part.jobs;
    sum->light_jobs += times * part.light_jobs;
    sum->launch_bytes += times * part.launch_bytes;
}

static Backlog *backlog_of_user(const Intake *intake, const char *user)
{
    if (!g_hash_table_contains(intake->of_users, user))
        g_hash_table_insert(intake->of_users, g_strdup(user), g_new0(Backlog, 1));
    return g_hash_table_lookup(intake->of_users, user);
}

/* NULL if it was counted before, or with its core. */
static const Backlog *count_job(Intake *intake, const Record *record)
{
    if (record->core != NO_ID || g_hash_table_contains(intake->of_jobs, &record->id))
        return NULL;
    g_autofree char *launch = ledger_launch(service_ledger(intake->service), record->id, NULL);
    Backlog backlog = backlog_of(record, launch ? (int64_t)strlen(launch) : 0);
    g_hash_table_insert(intake->of_jobs, g_memdup2(&record->id, sizeof record->id),
                        g_memdup2(&backlog, sizeof backlog));
    add(backlog_of_user(intake, record->user), backlog, 1);
    return g_hash_table_lookup(intake->of_jobs, &record->id);
}

void intake_count_job(Intake *intake, const Record *record)
{
    const Backlog *added = count_job(intake, record);
    if (added)
        allowance_charge(&intake->changes, record->user,
                         added->jobs + added->launch_bytes / BYTES_PER_CHANGE);
}

static void on_change(void *context, const Record *record)
{
    Intake *intake = context;
    const Backlog *backlog = g_hash_table_lookup(intake->of_jobs, &record->id);
    if (!record_has_ended(record)) {
        count_job(intake, record);
    } else if (backlog) {
        add(backlog_of_user(intake, record->user), *backlog, -1);
        g_hash_table_remove(intake->of_jobs, &record->id);
    }
}

Intake *intake_create(Service *service, const StateDir *state, UserLimits limits)
{
    Intake *intake = g_new(Intake, 1);
    *intake = (Intake){
        .service = service,
        .state = state,
        .limits = limits,
        .of_jobs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
        .of_users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .changes = {G_TIME_SPAN_DAY / limits.changes_a_day, limits.changes_a_day},
    };
    service_observe(service, (ServiceObserver){.on_change = on_change, .context = intake});
    return intake;
}

void intake_destroy(Intake *intake)
{
    if (!intake)
        return;
    g_hash_table_unref(intake->of_jobs);
    g_hash_table_unref(intake->of_users);
    allowance_clear(&intake->changes);
    g_free(intake);
}

static bool check_limit(int64_t wanted, int64_t most, const char *what, const char *variable,
                        GError **error)
{
    return wanted <= most ||
           error_set(error, ERROR_DENIED,
                     "you would have %" PRId64 " %s, and a user may have %" PRId64
                     "; wait for some jobs to end, cancel some, or ask the admin to raise %s",
                     wanted, what, most, variable);
}

bool intake_check_jobs(const Intake *intake, const Caller *caller, const Record *record,
                       int64_t count, int64_t launch_bytes, GError **error)
{
    if (!shortage_check(intake->state, error))
        return false;
    const UserLimits *most = &intake->limits;
    Backlog more = backlog_of(record, launch_bytes);
    Backlog sum = *backlog_of_user(intake, caller->user);
    add(&sum, more, count);
    return caller->admin || (check_limit(sum.jobs, most->jobs, "jobs waiting or running",
                                         "GPUAAS_USER_JOBS", error) &&
                             check_limit(more.light_jobs ? sum.light_jobs : 0, most->light_jobs,
                                         "jobs that have a terminal or next to no GPU",
                                         "GPUAAS_USER_LIGHT_JOBS", error) &&
                             check_limit(sum.launch_bytes, most->launch_bytes,
                                         "bytes of commands and environments in the queue",
                                         "GPUAAS_USER_COMMANDS", error));
}

bool intake_take_change(Intake *intake, const Caller *caller, GError **error)
{
    if (caller->admin)
        return true;
    if (!shortage_check(intake->state, error))
        return false;
    if (allowance_left(&intake->changes, caller->user) < 1)
        return error_set(error, ERROR_DENIED,
                         "you have used up the %" PRId64 " jobs and changes that a user may ask "
                         "for in a day; try later, or ask the admin to raise GPUAAS_USER_CHANGES",
                         intake->limits.changes_a_day);
    allowance_charge(&intake->changes, caller->user, 1);
    return true;
}
