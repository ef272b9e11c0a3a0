#include "service/scheduler.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "policy/words.h"
#include "service/access.h"
#include "service/log.h"

struct Scheduler {
    Catalog *catalog;
    Engine *engine;
    Inventory *inventory;
    const Roster *roster;
    GHashTable *set_aside; /* JobId -> why it can't run */
    GHashTable *restored;  /* JobIds that the engine took as facts, unchecked */
};

/* A JobSpec with what it points to. */
typedef struct {
    JobSpec job;
    PodSet set;
    GArray *pools;
} Spec;

static void spec_destroy(Spec *spec)
{
    if (spec->pools)
        g_array_unref(spec->pools);
    g_free(spec);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_destroy)

static void *job_key(JobId id)
{
    return GSIZE_TO_POINTER(id);
}

Engine *scheduler_engine(const Scheduler *scheduler)
{
    return scheduler->engine;
}

const Catalog *scheduler_catalog(const Scheduler *scheduler)
{
    return scheduler->catalog;
}

const Inventory *scheduler_inventory(const Scheduler *scheduler)
{
    return scheduler->inventory;
}

bool scheduler_has_policy(const Scheduler *scheduler)
{
    return catalog_policy(scheduler->catalog)->path != NULL;
}

bool scheduler_is_preemptible(const Scheduler *scheduler, const Record *record)
{
    return record->tier == TIER_BORROWED &&
           (scheduler_has_policy(scheduler) || record->class == CLASS_OPPORTUNISTIC);
}

static char *name_job(const void *roster, JobId id)
{
    const Record *record = roster_find(roster, id);
    if (!record)
        return g_strdup_printf("job %" PRId64, id);
    return g_strdup_printf("job %" PRId64 " of %s", id, record->user);
}

char *scheduler_explain(const Scheduler *scheduler, const Reason *reason, Millis now)
{
    return words_reason(&(Names){scheduler->catalog, name_job, scheduler->roster}, reason, now);
}

char *scheduler_explain_wait(const Scheduler *scheduler, JobId id, const char **code, Millis now)
{
    const char *obstacle = g_hash_table_lookup(scheduler->set_aside, job_key(id));
    if (obstacle) {
        *code = "cannot-run";
        return g_strdup_printf("the policy or the GPUs have changed, and it cannot run: %s",
                               obstacle);
    }
    JobStatus status = engine_job(scheduler->engine, id);
    /* That nobody owns anything goes without saying where there is no policy. */
    if (!scheduler_has_policy(scheduler))
        status.ownership = reason_new(REASON_NONE);
    *code = words_reason_code(status.reason.code ? status.reason.code : status.ownership.code);
    Names names = {scheduler->catalog, name_job, scheduler->roster};
    return words_wait(&names, &status.reason, &status.ownership, now);
}

/* A name that the catalog lacks is a user's own team, or one that the policy has dropped. */
static TeamId find_or_add_team(Scheduler *scheduler, const char *name)
{
    TeamId team = catalog_find_team(scheduler->catalog, name, NULL);
    if (team == NO_ID) {
        team = catalog_add_team(scheduler->catalog, name);
        catalog_configure(scheduler->catalog, scheduler->engine);
    }
    return team;
}

/* Accepts any pool. */
static Spec *spec_create(Scheduler *scheduler, const Record *record)
{
    Spec *spec = g_new0(Spec, 1);
    spec->set = (PodSet){.count = 1, .each.gpu_milli = record->gpu_milli};
    spec->job = (JobSpec){
        .id = record->id,
        .team = find_or_add_team(scheduler, record->team),
        .user = catalog_user(scheduler->catalog, record->user),
        .class = record->class,
        /* A job may have its priority from an earlier policy, and would preempt with it. */
        .priority = scheduler_has_policy(scheduler) ? record->priority : 0,
        .submitted_at = record->submitted_at,
        .time_limit = record->time_limit,
        .sets = &spec->set,
        .set_count = 1,
    };
    return spec;
}

static bool spec_set_models(Spec *spec, const Catalog *catalog, const char *models, GError **error)
{
    if (!models)
        return true;
    spec->pools = catalog_find_pools(catalog, models, error);
    if (!spec->pools)
        return false;
    spec->job.pools = &g_array_index(spec->pools, PoolId, 0);
    spec->job.pool_count = spec->pools->len;
    return true;
}

static bool check_spec(Scheduler *scheduler, Spec *spec, const Record *record, GError **error)
{
    if (scheduler_has_policy(scheduler) &&
        !access_team_is_declared(catalog_team(scheduler->catalog, spec->job.team)))
        return error_set(error, ERROR_INPUT, "the policy has no team '%s'; submit it for another",
                         record->team);
    guint most = inventory_most_gpus_per_node(scheduler->inventory);
    if (record->gpu_milli > most * MILLI)
        return error_set(error, ERROR_INPUT,
                         "it asks for %s GPUs, and no node has more than %u; lower --gpus",
                         quantity_milli(record->gpu_milli).text, most);
    if (!spec_set_models(spec, scheduler->catalog, record->models, error))
        return false;
    Reason reason = engine_check(scheduler->engine, &spec->job);
    if (reason.code == REASON_NONE)
        return true;
    Names names = {scheduler->catalog, name_job, scheduler->roster};
    g_autofree char *cause = words_rejection(&names, &reason);
    return error_set(error, ERROR_INPUT, "%s", cause);
}

bool scheduler_check(Scheduler *scheduler, const Record *record, GError **error)
{
    g_autoptr(Spec) spec = spec_create(scheduler, record);
    return check_spec(scheduler, spec, record, error);
}

void scheduler_submit(Scheduler *scheduler, const Record *record)
{
    g_autoptr(Spec) spec = spec_create(scheduler, record);
    g_autoptr(GError) obstacle = NULL;
    if (check_spec(scheduler, spec, record, &obstacle)) {
        Reason refusal = engine_submit(scheduler->engine, &spec->job, record->queued_at);
        g_assert(refusal.code == REASON_NONE);
        return;
    }
    log_line("warning: job %" PRId64 " cannot run, and stays in the queue: %s", record->id,
             obstacle->message);
    g_hash_table_insert(scheduler->set_aside, job_key(record->id), g_strdup(obstacle->message));
}

void scheduler_remove(Scheduler *scheduler, const Record *record, Millis now)
{
    g_hash_table_remove(scheduler->restored, job_key(record->id));
    if (!g_hash_table_remove(scheduler->set_aside, job_key(record->id)))
        engine_remove(scheduler->engine, record->id, now);
}

void scheduler_requeue(Scheduler *scheduler, const Record *record, Millis now)
{
    if (!g_hash_table_contains(scheduler->restored, job_key(record->id))) {
        engine_requeue(scheduler->engine, record->id, now);
        return;
    }
    scheduler_remove(scheduler, record, now);
    scheduler_submit(scheduler, record);
}

void scheduler_place(const Scheduler *scheduler, Record *record)
{
    size_t replica_count = engine_job(scheduler->engine, record->id).replica_count;
    for (size_t i = 0; i < replica_count; i++) {
        Placement place = engine_job_replica(scheduler->engine, record->id, i);
        record_add_replica(record, inventory_node(scheduler->inventory, place.node)->name);
        for (size_t j = 0; j < place.gpu_count; j++) {
            const InventoryGpu *gpu =
                inventory_gpu(scheduler->inventory, place.node, place.gpus[j]);
            record_add_gpu(record, gpu->index, gpu->uuid, gpu->model);
        }
    }
    record->fake_gpus = scheduler->inventory->fake;
}

/* The positions of those of a replica's GPUs that the node still has, all in one pool. */
static GArray *find_remaining_gpus(const Inventory *inventory, NodeId node,
                                   const RecordReplica *replica, PoolId *pool)
{
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (guint i = 0; i < replica->gpus->len; i++) {
        const char *uuid = g_array_index(replica->gpus, RecordGpu, i).uuid;
        int32_t position = inventory_find_gpu(inventory, node, uuid);
        PoolId found = position == NO_ID ? NO_ID : inventory_gpu(inventory, node, position)->pool;
        if (found != NO_ID && (*pool == NO_ID || *pool == found)) {
            *pool = found;
            g_array_append_val(positions, position);
        }
    }
    return positions;
}

static void restore(Scheduler *scheduler, const Record *record)
{
    const RecordReplica *replica = &g_array_index(record->replicas, RecordReplica, 0);
    /* A server that has been renamed is still the first node. */
    NodeId node = MAX(inventory_find_node(scheduler->inventory, replica->node), 0);
    PoolId pool = NO_ID;
    g_autoptr(GArray) gpus = find_remaining_gpus(scheduler->inventory, node, replica, &pool);
    if (gpus->len < replica->gpus->len)
        log_line("warning: job %" PRId64 " is left running, though %u of its GPUs are gone",
                 record->id, replica->gpus->len - gpus->len);

    g_autoptr(Spec) spec = spec_create(scheduler, record);
    spec->set.each.gpu_milli = MIN(record->gpu_milli, gpus->len * MILLI);
    Placement placement = {node, (const int32_t *)(void *)gpus->data, gpus->len};
    Run run = {
        .tier = gpus->len ? record->tier : TIER_BORROWED,
        .placement = &placement,
        .started_at = record->started_at,
        .saved_at = record->started_at,
        .deadline = record->deadline,
    };
    engine_restore(scheduler->engine, &spec->job, &run);
    g_hash_table_add(scheduler->restored, job_key(record->id));
}

Scheduler *scheduler_create(Policy *policy, Inventory *inventory, const Roster *roster)
{
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){
        .catalog = catalog_create(policy),
        .inventory = inventory,
        .roster = roster,
        .set_aside = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .restored = g_hash_table_new(NULL, NULL),
    };
    scheduler->engine = inventory_create_engine(inventory, scheduler->catalog);
    g_autoptr(GPtrArray) records = roster_list(roster);
    for (guint i = 0; i < records->len; i++) {
        if (record_has_gpus(records->pdata[i]))
            restore(scheduler, records->pdata[i]);
        else
            scheduler_submit(scheduler, records->pdata[i]);
    }
    return scheduler;
}

void scheduler_destroy(Scheduler *scheduler)
{
    if (!scheduler)
        return;
    engine_destroy(scheduler->engine);
    catalog_destroy(scheduler->catalog);
    inventory_destroy(scheduler->inventory);
    g_hash_table_unref(scheduler->set_aside);
    g_hash_table_unref(scheduler->restored);
    g_free(scheduler);
}
