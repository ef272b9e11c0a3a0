#include "service/scheduler.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "ledger/borrowing.h"
#include "policy/words.h"
#include "service/access.h"
#include "service/log.h"
#include "service/phrases.h"
#include "service/restore.h"

struct Scheduler {
    Catalog *catalog;
    Engine *engine;
    Inventory *inventory;
    const Roster *roster;
    GHashTable *set_aside; /* JobId -> Obstacle */
    GHashTable *restored;  /* JobIds that the engine took as facts, unchecked */
    bool is_preview;       /* it leaves the records and the log alone */
};

/* Why a job can't run. */
typedef struct {
    ReasonCode cause;
    GError *error;
} Obstacle;

static void obstacle_destroy(void *obstacle)
{
    g_clear_error(&((Obstacle *)obstacle)->error);
    g_free(obstacle);
}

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
    return record->tier == TIER_BORROWED && record->class != CLASS_PROTECTED &&
           (scheduler_has_policy(scheduler) || record->class == CLASS_OPPORTUNISTIC);
}

static char *name_job(const void *roster, JobId id)
{
    const Record *record = roster_find(roster, id);
    if (!record)
        return g_strdup_printf("job %" PRId64, id);
    if (record->namespace)
        return g_strdup_printf("job %" PRId64 " (%s/%s)", id, record->namespace, record->name);
    return g_strdup_printf("job %" PRId64 " of %s", id, record->user);
}

char *scheduler_explain(const Scheduler *scheduler, const Reason *reason, Millis now)
{
    return words_reason(&(Names){scheduler->catalog, name_job, scheduler->roster}, reason, now);
}

static JobStatus status_of(const Scheduler *scheduler, JobId id)
{
    if (engine_has_job(scheduler->engine, id))
        return engine_job(scheduler->engine, id);
    return (JobStatus){.reason = reason_new(REASON_NONE), .ownership = reason_new(REASON_NONE)};
}

ReasonCode scheduler_wait_cause(const Scheduler *scheduler, JobId id)
{
    const Obstacle *obstacle = g_hash_table_lookup(scheduler->set_aside, job_key(id));
    return obstacle ? obstacle->cause : status_of(scheduler, id).reason.code;
}

const char *scheduler_obstacle(const Scheduler *scheduler, JobId id)
{
    const Obstacle *obstacle = g_hash_table_lookup(scheduler->set_aside, job_key(id));
    return obstacle ? obstacle->error->message : NULL;
}

char *scheduler_explain_wait(const Scheduler *scheduler, JobId id, const char **code, Millis now)
{
    const Record *record = roster_find(scheduler->roster, id);
    if (record->demand.hold) {
        *code = record->demand.hold_code;
        return g_strdup(record->demand.hold);
    }
    const Obstacle *obstacle = g_hash_table_lookup(scheduler->set_aside, job_key(id));
    if (obstacle) {
        *code = "cannot-run";
        return g_strconcat(phrases_for(record)->cannot_run, ": ", obstacle->error->message, NULL);
    }
    JobStatus status = status_of(scheduler, id);
    /* That nobody owns anything goes without saying where there is no policy. */
    if (!scheduler_has_policy(scheduler))
        status.ownership = reason_new(REASON_NONE);
    *code = words_reason_code(status.reason.code ? status.reason.code : status.ownership.code);
    Names names = {scheduler->catalog, name_job, scheduler->roster};
    return words_wait(&names, &status.reason, &status.ownership, now);
}

bool scheduler_team_owns(const Scheduler *scheduler, const Record *record)
{
    TeamId team = catalog_find_team(scheduler->catalog, record->team, NULL);
    g_autoptr(GArray) pools =
        spec_find_pools(record, scheduler->catalog, scheduler->inventory, NULL);
    for (guint i = 0; team != NO_ID && pools && i < pools->len; i++)
        if (engine_team(scheduler->engine, team, g_array_index(pools, PoolId, i)).promised_gpus)
            return true;
    return false;
}

void scheduler_log_pools(const Scheduler *scheduler)
{
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(scheduler->catalog); pool++)
        log_line("%sGPUs: %d × %s", scheduler->inventory->fake ? "fake " : "",
                 (int)engine_pool(scheduler->engine, pool).gpus,
                 catalog_pool_name(scheduler->catalog, pool));
}

/* ---- Jobs ---- */

/* A team that the catalog lacks is a user's own, or one that the policy has dropped. */
static Spec *spec_for(Scheduler *scheduler, const Record *record)
{
    TeamId team = catalog_find_team(scheduler->catalog, record->team, NULL);
    if (team == NO_ID) {
        team = catalog_add_team(scheduler->catalog, record->team);
        catalog_configure(scheduler->catalog, scheduler->engine);
    }
    return spec_create(record, team, scheduler->catalog);
}

static bool check_gpus_flag(const Scheduler *scheduler, const Record *record, GError **error)
{
    guint most = inventory_most_gpus_per_node(scheduler->inventory);
    return record->gpu_milli <= most * MILLI ||
           error_set(error, ERROR_INPUT,
                     "it asks for %s GPUs, and no node has more than %u; lower --gpus",
                     quantity_milli(record->gpu_milli).text, most);
}

/* Narrows the spec to its pools, too. */
static bool check_spec(Scheduler *scheduler, Spec *spec, const Record *record, ReasonCode *cause,
                       GError **error)
{
    if (scheduler_has_policy(scheduler) &&
        !access_team_is_declared(catalog_team(scheduler->catalog, spec->job.team)))
        return error_set(error, ERROR_INPUT, "the policy has no team '%s'; %s", record->team,
                         phrases_for(record)->use_other_team);
    if (!record->demand.sets && !check_gpus_flag(scheduler, record, error))
        return false;
    *cause = REASON_NO_SUCH_MODEL;
    if (record->models || record->gpu_memory_mib || record->demand.resource) {
        GArray *pools = spec_find_pools(record, scheduler->catalog, scheduler->inventory, error);
        if (!pools)
            return false;
        spec_set_pools(spec, pools);
    }
    Reason reason = engine_check(scheduler->engine, &spec->job);
    *cause = reason.code;
    if (reason.code == REASON_NONE)
        return true;
    Names names = {scheduler->catalog, name_job, scheduler->roster};
    g_autofree char *words = words_rejection(&names, &reason);
    return error_set(error, ERROR_INPUT, "%s", words);
}

bool scheduler_check(Scheduler *scheduler, const Record *record, GError **error)
{
    g_autoptr(Spec) spec = spec_for(scheduler, record);
    ReasonCode cause = REASON_NONE;
    return check_spec(scheduler, spec, record, &cause, error);
}

/* Puts a waiting job in the engine's queue or aside, whichever is right now. */
static void consider(Scheduler *scheduler, const Record *record)
{
    g_autoptr(Spec) spec = spec_for(scheduler, record);
    Obstacle obstacle = {REASON_NONE};
    bool can_run = check_spec(scheduler, spec, record, &obstacle.cause, &obstacle.error);
    if (can_run && engine_has_job(scheduler->engine, record->id))
        return;
    if (!can_run && !scheduler->is_preview && !scheduler_obstacle(scheduler, record->id))
        log_line("warning: job %" PRId64 " cannot run, and stays in the queue: %s", record->id,
                 obstacle.error->message);
    scheduler_remove(scheduler, record, 0);
    if (!can_run) {
        g_hash_table_insert(scheduler->set_aside, job_key(record->id),
                            g_memdup2(&obstacle, sizeof obstacle));
        return;
    }
    Reason refusal = engine_submit(scheduler->engine, &spec->job, record->queued_at);
    g_assert(refusal.code == REASON_NONE);
}

static void restore(Scheduler *scheduler, Record *record)
{
    g_autoptr(Spec) spec = spec_for(scheduler, record);
    if (record->class == CLASS_OPPORTUNISTIC && !scheduler->is_preview)
        record->tier = TIER_BORROWED;
    restore_run(scheduler->engine, scheduler->inventory, record, spec);
    engine_set_costly(scheduler->engine, record->id, record->demand.costly);
    g_hash_table_add(scheduler->restored, job_key(record->id));
    if (record->demand.sets && !scheduler->is_preview)
        scheduler_place(scheduler, record);
}

void scheduler_add(Scheduler *scheduler, Record *record)
{
    if (record->namespace && !record->demand.sets)
        return;
    if (record_has_gpus(record))
        restore(scheduler, record);
    else
        consider(scheduler, record);
}

void scheduler_remove(Scheduler *scheduler, const Record *record, Millis now)
{
    g_hash_table_remove(scheduler->restored, job_key(record->id));
    g_hash_table_remove(scheduler->set_aside, job_key(record->id));
    if (engine_has_job(scheduler->engine, record->id))
        engine_remove(scheduler->engine, record->id, now);
}

void scheduler_revise(Scheduler *scheduler, Record *record, Revision revision, Millis now)
{
    bool waits = !record_has_gpus(record);
    if (revision.shape || (waits && revision.rank))
        scheduler_remove(scheduler, record, now);
    if (revision.shape || waits) {
        scheduler_add(scheduler, record);
        return;
    }
    if (revision.rank)
        engine_amend(scheduler->engine, record->id, record->class, record->priority);
    engine_set_costly(scheduler->engine, record->id, record->demand.costly);
}

void scheduler_requeue(Scheduler *scheduler, Record *record, Millis now)
{
    if (!record->namespace && !g_hash_table_contains(scheduler->restored, job_key(record->id))) {
        engine_requeue(scheduler->engine, record->id, now);
        return;
    }
    /* Its next pods may be different ones. */
    g_clear_pointer(&record->demand.sets, g_array_unref);
    scheduler_remove(scheduler, record, now);
    scheduler_add(scheduler, record);
}

void scheduler_place(const Scheduler *scheduler, Record *record)
{
    size_t replica_count = engine_job(scheduler->engine, record->id).replica_count;
    g_array_set_size(record->replicas, 0);
    for (size_t i = 0; i < replica_count; i++) {
        Placement place = engine_job_replica(scheduler->engine, record->id, i);
        const InventoryNode *node = inventory_node(scheduler->inventory, place.node);
        record_add_replica(record, node->name);
        for (size_t j = 0; j < place.gpu_count; j++) {
            if ((guint)place.gpus[j] >= node->gpus->len)
                continue;
            const InventoryGpu *gpu = &g_array_index(node->gpus, InventoryGpu, place.gpus[j]);
            record_add_gpu(record, gpu->index, gpu->uuid, gpu->model);
        }
    }
    record->fake_gpus = scheduler->inventory->fake;
}

/* ---- The cluster ---- */

static void start_engine(Scheduler *scheduler)
{
    scheduler->engine = inventory_create_engine(scheduler->inventory, scheduler->catalog);
    g_autoptr(GPtrArray) records = roster_list(scheduler->roster);
    for (guint i = 0; i < records->len; i++)
        scheduler_add(scheduler, records->pdata[i]);
}

GArray *scheduler_list_borrowing(const Scheduler *scheduler, Millis now)
{
    GArray *list = borrowing_list_create();
    for (TeamId team = 0; team < (TeamId)catalog_team_count(scheduler->catalog); team++) {
        Borrowing borrowing = {g_strdup(catalog_team(scheduler->catalog, team)->name),
                               engine_recent_borrowing(scheduler->engine, team, now), now};
        g_array_append_val(list, borrowing);
    }
    return list;
}

/* With no policy, a user who has no job now is not a team yet. */
static void add_past_borrowers(Scheduler *scheduler, const GArray *list)
{
    for (guint i = 0; i < list->len; i++) {
        const char *name = g_array_index(list, Borrowing, i).team;
        if (catalog_find_team(scheduler->catalog, name, NULL) == NO_ID)
            catalog_add_team(scheduler->catalog, name);
    }
    catalog_configure(scheduler->catalog, scheduler->engine);
}

void scheduler_recall_borrowing(Scheduler *scheduler, const GArray *list, Millis now)
{
    if (!scheduler_has_policy(scheduler))
        add_past_borrowers(scheduler, list);
    for (guint i = 0; i < list->len; i++) {
        const Borrowing *past = &g_array_index(list, Borrowing, i);
        TeamId team = catalog_find_team(scheduler->catalog, past->team, NULL);
        if (team != NO_ID)
            engine_set_recent_borrowing(scheduler->engine, team, past->milli, MIN(past->at, now));
    }
}

/* Of `old`, only the catalog and the engine are read. */
static void succeed(Scheduler *scheduler, const Scheduler *old, Policy *policy, Millis now)
{
    g_autoptr(GArray) borrowing = scheduler_list_borrowing(old, now);
    scheduler->catalog = catalog_create(policy);
    /* The order of the pools decides which of them a guarantee is filled from. */
    catalog_inherit_pools(scheduler->catalog, old->catalog);
    start_engine(scheduler);
    scheduler_recall_borrowing(scheduler, borrowing, now);
}

void scheduler_set_policy(Scheduler *scheduler, Policy *policy, Millis now)
{
    Scheduler old = *scheduler;
    succeed(scheduler, &old, policy, now);
    engine_destroy(old.engine);
    catalog_destroy(old.catalog);
}

/* Adds its name to `refitted` if it has other GPUs than before. */
static NodeId put_node(Scheduler *scheduler, InventoryNode *node, GHashTable *refitted)
{
    Inventory *inventory = scheduler->inventory;
    NodeId id = inventory_find_node(inventory, node->name);
    if (id == NO_ID ? node->gpus->len
                    : !inventory_node_same_gpus(inventory_node(inventory, id), node))
        g_hash_table_add(refitted, node->name);
    if (id != NO_ID)
        inventory_count_node(inventory, id, scheduler->catalog, -1);
    id = inventory_put_node(inventory, node);
    inventory_count_node(inventory, id, scheduler->catalog, 1);
    return id;
}

static bool runs_on_any(const Record *record, GHashTable *nodes)
{
    for (guint i = 0; i < record->replicas->len; i++)
        if (g_hash_table_contains(nodes, g_array_index(record->replicas, RecordReplica, i).node))
            return true;
    return false;
}

/* A job on a refitted node takes its GPUs anew, and a new pool may suit any job that waits. */
static void review_jobs(Scheduler *scheduler, GHashTable *refitted, bool has_new_pools, Millis now)
{
    g_autoptr(GPtrArray) records = roster_list(scheduler->roster);
    for (guint i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        bool anew = record_has_gpus(record) ? runs_on_any(record, refitted) : has_new_pools;
        if (anew)
            scheduler_remove(scheduler, record, now);
        if (anew || g_hash_table_contains(scheduler->set_aside, job_key(record->id)))
            scheduler_add(scheduler, record);
    }
}

void scheduler_set_nodes(Scheduler *scheduler, const GPtrArray *nodes, Millis now)
{
    guint offers = inventory_offer_count(scheduler->inventory);
    g_autoptr(GHashTable) refitted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree NodeId *ids = g_new(NodeId, nodes->len);
    for (guint i = 0; i < nodes->len; i++)
        ids[i] = put_node(scheduler, nodes->pdata[i], refitted);
    if (g_hash_table_size(refitted))
        catalog_configure(scheduler->catalog, scheduler->engine);
    for (guint i = 0; i < nodes->len; i++)
        inventory_tell_engine(scheduler->inventory, ids[i], scheduler->catalog, scheduler->engine);
    if (g_hash_table_size(refitted) || g_hash_table_size(scheduler->set_aside))
        review_jobs(scheduler, refitted, inventory_offer_count(scheduler->inventory) > offers, now);
}

void scheduler_set_load(Scheduler *scheduler, NodeId node, Resources load)
{
    inventory_node(scheduler->inventory, node)->load = load;
    engine_set_node_load(scheduler->engine, node, load.cpu_milli, load.memory_mib);
}

static Scheduler *create_without_policy(Inventory *inventory, const Roster *roster)
{
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){
        .inventory = inventory,
        .roster = roster,
        .set_aside = g_hash_table_new_full(NULL, NULL, NULL, obstacle_destroy),
        .restored = g_hash_table_new(NULL, NULL),
    };
    return scheduler;
}

Scheduler *scheduler_create(Policy *policy, Inventory *inventory, const Roster *roster)
{
    Scheduler *scheduler = create_without_policy(inventory, roster);
    scheduler->catalog = catalog_create(policy);
    start_engine(scheduler);
    return scheduler;
}

Scheduler *scheduler_create_preview(const Scheduler *live, Policy *policy, Millis now)
{
    Scheduler *preview = create_without_policy(inventory_copy(live->inventory), live->roster);
    preview->is_preview = true;
    succeed(preview, live, policy, now);
    return preview;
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
