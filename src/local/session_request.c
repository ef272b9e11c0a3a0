#include "local/session_request.h"

#include "base/quantity.h"
#include "policy/terms.h"
#include "policy/words.h"
#include "service/request.h"

enum {
    SESSION,
    BORROW,
    FIELD_COUNT
};

static const char *const FIELDS[FIELD_COUNT + 1] = {[SESSION] = "session", [BORROW] = "borrow"};

static bool read_field(void *context, int field, const char *text, GError **error)
{
    SessionRequest *request = context;
    if (field == BORROW)
        return request_read_flag(text, &request->borrow, error);
    request->interactive = true;
    request->reservation = g_str_equal(text, "reservation");
    return request->reservation || g_str_equal(text, "shell") ||
           error_set(error, ERROR_INPUT, "'%.40s' is neither shell nor reservation", text);
}

bool session_request_is_reservation(const json_t *body)
{
    return g_strcmp0(json_string_value(json_object_get(body, FIELDS[SESSION])), "reservation") == 0;
}

bool session_request_take(json_t *body, SessionRequest *request, GError **error)
{
    g_autoptr(json_t) own = json_object();
    for (const char *const *name = FIELDS; *name; name++) {
        json_object_set(own, *name, json_object_get(body, *name));
        json_object_del(body, *name);
    }
    *request = (SessionRequest){.names_class = json_is_string(json_object_get(body, "class"))};
    if (!request_read(own, FIELDS, (const char *[]){NULL}, read_field, request, error))
        return false;
    if (request->borrow && (!request->interactive || request->names_class))
        return error_set(error, ERROR_INPUT,
                         "a job's class already says whether it borrows; leave out --borrow");
    return !request->reservation || !json_object_get(body, "command") ||
           error_set(error, ERROR_INPUT, "command: a reservation has none; leave it out");
}

/* ---- GPUs that nobody owns ---- */

typedef struct {
    const Scheduler *scheduler;
    const Roster *roster;
} Ground;

static GArray *find_pools(Ground ground, const Record *record)
{
    return spec_find_pools(record, scheduler_catalog(ground.scheduler),
                           scheduler_inventory(ground.scheduler), NULL);
}

static bool counts_on(Ground ground, const Record *record, PoolId pool)
{
    if (record_has_gpus(record))
        return engine_job(scheduler_engine(ground.scheduler), record->id).pool == pool;
    g_autoptr(GArray) pools = find_pools(ground, record);
    for (guint i = 0; pools && i < pools->len; i++)
        if (g_array_index(pools, PoolId, i) == pool)
            return true;
    return false;
}

/* A team for raised priorities is no owner here: priority may end any standard job. */
static int64_t count_owned(Ground ground, PoolId pool)
{
    Engine *engine = scheduler_engine(ground.scheduler);
    const Catalog *catalog = scheduler_catalog(ground.scheduler);
    int64_t owned = engine_pool(engine, pool).promised_gpus;
    for (TeamId team = 0; team < (TeamId)catalog_team_count(catalog); team++)
        if (catalog_team(catalog, team)->min_priority)
            owned -= engine_team(engine, team, pool).promised_gpus;
    return owned;
}

/* While such sessions together fit in what nobody owns, an owner has no need of their GPUs. */
static int64_t unowned_milli_left(Ground ground, PoolId pool)
{
    PoolStatus status = engine_pool(scheduler_engine(ground.scheduler), pool);
    int64_t owned = count_owned(ground, pool);
    if (!owned)
        return status.gpus ? UNLIMITED : 0;
    int64_t left = (status.gpus - owned) * MILLI;
    g_autoptr(GPtrArray) records = roster_list(ground.roster);
    for (guint i = 0; i < records->len; i++) {
        const Record *other = records->pdata[i];
        if (other->on_unowned && other->state != STATE_STOPPING && counts_on(ground, other, pool))
            left -= other->gpu_milli;
    }
    return MAX(left, 0);
}

/* Narrows its models to those with room. `most_milli` is the most room that any has. */
static bool keep_to_unowned(Ground ground, Record *record, int64_t *most_milli)
{
    g_autoptr(GArray) pools = find_pools(ground, record);
    g_autoptr(GString) models = g_string_new(NULL);
    bool takes_all = true;
    for (guint i = 0; i < pools->len; i++) {
        PoolId pool = g_array_index(pools, PoolId, i);
        int64_t left = unowned_milli_left(ground, pool);
        bool has_room = left >= (record->exclusive ? UNLIMITED : record->gpu_milli);
        *most_milli = MAX(*most_milli, left);
        takes_all &= has_room;
        if (has_room)
            g_string_append_printf(models, "%s%s", models->len ? "|" : "",
                                   catalog_pool_name(scheduler_catalog(ground.scheduler), pool));
    }
    if (models->len && !takes_all) {
        g_free(record->models);
        record->models = g_strdup(models->str);
    }
    return record->on_unowned = models->len > 0;
}

/* ---- The class ---- */

static bool could_run_as(Ground ground, Record *record, JobClass class)
{
    record->class = class;
    g_autoptr(Spec) spec = scheduler_spec(ground.scheduler, record, NULL);
    return spec != NULL;
}

static const char *describe_lack(Ground ground, const Record *record, const PolicyTeam *team)
{
    if (!scheduler_team_owns(ground.scheduler, record))
        return "owns no such GPUs";
    return terms_allow_class(team, CLASS_PROTECTED) ? "owns too few GPUs for it"
                                                    : "may not run protected jobs";
}

static bool choose_class(SessionRequest request, Ground ground, Record *record, GError **error)
{
    const PolicyTeam *team =
        terms_team(catalog_policy(scheduler_catalog(ground.scheduler)), record->team);
    if (request.names_class || !team || !scheduler_has_policy(ground.scheduler))
        return true;
    JobClass borrowing =
        terms_allow_class(team, CLASS_STANDARD) ? CLASS_STANDARD : team->default_class;
    if (request.borrow || !record->gpu_milli) {
        record->class = borrowing;
        return true;
    }
    if (terms_allow_class(team, team->service_class) &&
        could_run_as(ground, record, team->service_class))
        return true;
    /* One that could never run at all is refused for that, as any job is. */
    int64_t most_milli = 0;
    if (!could_run_as(ground, record, borrowing) || keep_to_unowned(ground, record, &most_milli))
        return true;
    return error_set(
        error, ERROR_INPUT,
        "it would have to borrow from an owner, as team %s %s, and of those that "
        "nobody owns it could have %s; add --borrow if it may be ended with %s of notice",
        record->team, describe_lack(ground, record, team),
        most_milli ? quantity_milli(most_milli).text : "none",
        quantity_duration(scheduler_grace(ground.scheduler, record)).text);
}

static bool check_reservation(const Record *record, GError **error)
{
    if (record->time_limit >= NEVER)
        return error_set(error, ERROR_INPUT, "a reservation needs an end; add --for, such as 4h");
    if (!record->gpu_milli)
        return error_set(error, ERROR_INPUT, "there is nothing to reserve; raise --gpus");
    return (!record->attached && record->range.most == 1) ||
           error_set(error, ERROR_INPUT, "a reservation is not attached, and has no replicas");
}

bool session_request_apply(SessionRequest request, const Scheduler *scheduler, const Roster *roster,
                           Record *record, GError **error)
{
    if (!request.interactive)
        return true;
    record->interactive = true;
    record->reservation = request.reservation;
    record->retry = false;
    if (!request.reservation && !record->attached)
        return error_set(error, ERROR_INPUT, "session: a shell is always attached");
    return (!request.reservation || check_reservation(record, error)) &&
           choose_class(request, (Ground){scheduler, roster}, record, error);
}
