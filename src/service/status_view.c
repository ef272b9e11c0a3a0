#include "service/status_view.h"

#include "engine/lending.h"
#include "engine/standing.h"
#include "policy/stakes.h"
#include "policy/words.h"
#include "service/clock.h"
#include "service/drains.h"
#include "service/idle_view.h"
#include "service/strangers_view.h"
#include "service/webhooks.h"

GPtrArray *status_view_problems(const Service *service)
{
    const Scheduler *scheduler = service_scheduler(service);
    const Inventory *inventory = scheduler_inventory(scheduler);
    GPtrArray *problems = scheduler_problems(scheduler);
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++) {
        const InventoryNode *node = inventory_node(inventory, id);
        for (int32_t i = 0; i < (int32_t)node->gpus->len; i++) {
            const InventoryGpu *gpu = inventory_gpu(inventory, id, i);
            if (gpu->fault)
                g_ptr_array_add(problems, g_strdup_printf("GPU %d of %s is not used: %s",
                                                          gpu->index, node->name, gpu->fault));
        }
    }
    return problems;
}

static void add_shortfalls(GPtrArray *problems, const Scheduler *scheduler)
{
    for (PoolId id = 0; id < (PoolId)catalog_pool_count(scheduler_catalog(scheduler)); id++) {
        PoolStatus pool = engine_pool(scheduler_engine(scheduler), id);
        Reason shortfall = reason_new(REASON_SHORTFALL);
        shortfall.pool = id;
        shortfall.wanted = pool.promised_gpus * MILLI;
        shortfall.available = pool.healthy_gpus * MILLI;
        if (shortfall.available < shortfall.wanted)
            g_ptr_array_add(problems, scheduler_explain(scheduler, &shortfall, clock_now()));
    }
}

static json_t *warnings_view(const Service *service, const Caller *caller)
{
    g_autoptr(GPtrArray) problems = status_view_problems(service);
    add_shortfalls(problems, service_scheduler(service));
    service_list_warnings(service, problems);
    guint for_all = problems->len;
    webhooks_list_warnings(service_webhooks(service), problems);
    if (problems->len > for_all && !access_is_admin(caller))
        g_ptr_array_set_size(problems, (gint)for_all);
    json_t *warnings = json_array();
    for (guint i = 0; i < problems->len; i++)
        json_array_append_new(warnings, json_text(problems->pdata[i]));
    return warnings;
}

static json_t *holder_view(const Caller *caller, const Record *record)
{
    bool seen = access_sees(caller, record);
    return json_pack("{so so so so}", "id", seen ? json_integer(record->id) : json_null(), "team",
                     json_text(record->team), "user", json_text(seen ? record->user : NULL),
                     "share", json_milli(record_share_milli(record)));
}

/* Kubernetes gives no UUIDs. */
static char *gpu_key(const char *node, int index, const char *uuid)
{
    return uuid ? g_strdup(uuid) : g_strdup_printf("%s/%d", node, index);
}

static void add_holder(GHashTable *holders, json_t *holder, const char *node, const RecordGpu *gpu)
{
    g_autofree char *key = gpu_key(node, gpu->index, gpu->uuid);
    json_t *jobs = g_hash_table_lookup(holders, key);
    if (!jobs) {
        jobs = json_array();
        g_hash_table_insert(holders, g_steal_pointer(&key), jobs);
    }
    json_array_append(jobs, holder);
}

static void release_json(void *value)
{
    json_decref(value);
}

/* From gpu_key() to the JSON array of the jobs on it. */
static GHashTable *find_holders(const Caller *caller, const GPtrArray *records)
{
    GHashTable *holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_json);
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        for (guint j = 0; j < record->replicas->len; j++) {
            g_autoptr(json_t) holder = holder_view(caller, record);
            const RecordReplica *replica = &g_array_index(record->replicas, RecordReplica, j);
            for (guint k = 0; k < replica->gpus->len; k++)
                add_holder(holders, holder, replica->node,
                           &g_array_index(replica->gpus, RecordGpu, k));
        }
    }
    return holders;
}

static json_t *gpus_view(const Scheduler *scheduler, const Caller *caller, const GPtrArray *records)
{
    const Inventory *inventory = scheduler_inventory(scheduler);
    g_autoptr(GHashTable) holders = find_holders(caller, records);
    json_t *gpus = json_array();
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++) {
        const InventoryNode *node = inventory_node(inventory, id);
        g_autoptr(GArray) drains = catalog_drains(scheduler_catalog(scheduler), node->name);
        for (int32_t i = 0; i < (int32_t)node->gpus->len; i++) {
            const InventoryGpu *gpu = inventory_gpu(inventory, id, i);
            g_autofree char *key = gpu_key(node->name, gpu->index, gpu->uuid);
            json_t *jobs = g_hash_table_lookup(holders, key);
            json_t *memory = gpu->memory_mib ? json_integer(gpu->memory_mib) : json_null();
            json_array_append_new(
                gpus, json_pack("{so si so so so sb so sb so so so}", "node", json_text(node->name),
                                "index", gpu->index, "uuid", json_text(gpu->uuid), "model",
                                json_text(gpu->model), "memory_mib", memory, "fake",
                                inventory->fake, "fault", json_text(gpu->fault), "drained",
                                drains_cover(drains, i, clock_now()), "jobs",
                                jobs ? json_incref(jobs) : json_array(), "taken",
                                json_text(gpu->taken), "strangers", strangers_view(gpu, caller)));
            idle_view_add_gpu(json_array_get(gpus, json_array_size(gpus) - 1), gpu);
        }
    }
    return gpus;
}

typedef struct {
    int64_t owned_gpus;
    int64_t used_milli;
    int64_t borrowed_milli;
    int64_t lent_milli;
    int64_t waiting_milli;
} Use;

typedef struct {
    int64_t placed_jobs;
    TeamWaiting waiting;
    Use *pools; /* by PoolId */
} Tally;

/* From the record, because the engine already counts a victim's GPUs as its claimant's. */
static void tally_placed(Tally *tally, Engine *engine, const Record *record)
{
    tally->placed_jobs++;
    PoolId pool = engine_has_job(engine, record->id) ? engine_job(engine, record->id).pool : NO_ID;
    if (pool == NO_ID)
        return;
    tally->pools[pool].used_milli += record_held_milli(record);
    if (record->tier == TIER_BORROWED)
        tally->pools[pool].borrowed_milli += record_held_milli(record);
}

/* A job counts for a pool if no other will do. */
static void tally_waits_by_pool(const Service *service, Tally *tallies)
{
    const Scheduler *scheduler = service_scheduler(service);
    g_autoptr(GArray) groups = engine_waiting_groups(scheduler_engine(scheduler));
    for (guint i = 0; i < groups->len; i++) {
        WaitingGroup group = g_array_index(groups, WaitingGroup, i);
        const Record *first = service_job(service, group.first);
        TeamId team = catalog_find_team(scheduler_catalog(scheduler), first->team, NULL);
        g_autoptr(GArray) pools = engine_usable_pools(scheduler_engine(scheduler), group.first);
        if (pools->len == 1)
            tallies[team].pools[g_array_index(pools, PoolId, 0)].waiting_milli +=
                group.count * first->gpu_milli;
    }
}

/* `tallies` are by TeamId. */
static void tally_loans(const Scheduler *scheduler, PoolId pool, Tally *tallies)
{
    const Catalog *catalog = scheduler_catalog(scheduler);
    Engine *engine = scheduler_engine(scheduler);
    TeamId count = (TeamId)catalog_team_count(catalog);
    bool is_dedicated = catalog_pool_team(catalog, pool) != NO_ID;
    int64_t unowned_milli = engine_pool(engine, pool).healthy_gpus * MILLI;
    g_autofree Stake *stakes = g_new0(Stake, count);
    for (TeamId team = 0; team < count; team++) {
        stakes[team] = (Stake){engine_team(engine, team, pool).owned_gpus * MILLI,
                               is_dedicated ? 0 : engine_lend_limit_milli(engine, team, pool),
                               tallies[team].pools[pool].used_milli};
        unowned_milli -= stakes[team].owned_milli;
    }
    stakes_settle(stakes, (size_t)count, MAX(unowned_milli, 0));
    for (TeamId team = 0; team < count; team++)
        tallies[team].pools[pool].lent_milli = stakes[team].lent_milli;
}

static json_t *use_view(const char *key, const char *name, Use use)
{
    return json_pack("{so sI so so so so}", key, json_text(name), "owned",
                     (json_int_t)use.owned_gpus, "in_use", json_milli(use.used_milli), "borrowed",
                     json_milli(use.borrowed_milli), "lent", json_milli(use.lent_milli),
                     "waiting_gpus", json_milli(use.waiting_milli));
}

static json_t *budget_view(const Scheduler *scheduler, TeamId team)
{
    const PolicyBudget *budget = &catalog_team(scheduler_catalog(scheduler), team)->budget;
    if (!budget->gpu_hours_milli)
        return json_null();
    BudgetStatus status =
        budgets_status(spending_budgets(scheduler_spending(scheduler)), team, clock_now());
    return json_pack("{so ss ss sf sb so so}", "gpu_hours", json_milli(budget->gpu_hours_milli),
                     "per", words_budget_period(budget), "then", words_budget_effect(budget),
                     "used_gpu_hours", status.spent_gpu_hours, "spent", status.is_spent,
                     "runs_out_at", json_seconds(status.runs_out_at), "renews_at",
                     json_seconds(status.period.until));
}

static json_t *team_view(const Scheduler *scheduler, TeamId team, const Tally *tally)
{
    const Catalog *catalog = scheduler_catalog(scheduler);
    Use total = {.waiting_milli = tally->waiting.gpu_milli};
    int64_t booked_gpus = 0;
    json_t *pools = json_array();
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++) {
        Use use = tally->pools[pool];
        TeamStatus status = engine_team(scheduler_engine(scheduler), team, pool);
        use.owned_gpus = status.owned_gpus;
        booked_gpus += status.booked_gpus;
        json_array_append_new(pools, use_view("model", catalog_pool_name(catalog, pool), use));
        total.owned_gpus += use.owned_gpus;
        total.used_milli += use.used_milli;
        total.borrowed_milli += use.borrowed_milli;
        total.lent_milli += use.lent_milli;
    }
    json_t *view = use_view("name", catalog_team(catalog, team)->name, total);
    json_object_set_new(view, "waiting_jobs", json_integer(tally->waiting.jobs));
    json_object_set_new(view, "booked", json_integer(booked_gpus));
    json_object_set_new(view, "budget", budget_view(scheduler, team));
    json_object_set_new(view, "pools", pools);
    return view;
}

static json_t *teams_view(const Service *service, const GPtrArray *placed)
{
    const Scheduler *scheduler = service_scheduler(service);
    const Catalog *catalog = scheduler_catalog(scheduler);
    TeamId team_count = (TeamId)catalog_team_count(catalog);
    g_autofree Tally *tallies = g_new0(Tally, team_count);
    for (TeamId team = 0; team < team_count; team++)
        tallies[team] = (Tally){
            .waiting = roster_waiting(service_roster(service), catalog_team(catalog, team)->name),
            .pools = g_new0(Use, catalog_pool_count(catalog))};
    for (guint i = 0; i < placed->len; i++) {
        const Record *record = placed->pdata[i];
        TeamId team = catalog_find_team(catalog, record->team, NULL);
        /* Pods that the engine hasn't been told of may be of a team that the catalog lacks. */
        if (team != NO_ID)
            tally_placed(&tallies[team], scheduler_engine(scheduler), record);
    }
    tally_waits_by_pool(service, tallies);
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++)
        tally_loans(scheduler, pool, tallies);
    json_t *teams = json_array();
    for (TeamId team = 0; team < team_count; team++) {
        if (tallies[team].placed_jobs || tallies[team].waiting.jobs ||
            access_team_is_declared(catalog_team(catalog, team)))
            json_array_append_new(teams, team_view(scheduler, team, &tallies[team]));
        g_free(tallies[team].pools);
    }
    return teams;
}

static json_t *pools_view(const Scheduler *scheduler)
{
    const Catalog *catalog = scheduler_catalog(scheduler);
    json_t *pools = json_array();
    for (PoolId id = 0; id < (PoolId)catalog_pool_count(catalog); id++) {
        PoolStatus pool = engine_pool(scheduler_engine(scheduler), id);
        Idleness idle = engine_idleness(scheduler_engine(scheduler), id);
        json_array_append_new(
            pools, json_pack("{so sI sI so}", "model", json_text(catalog_pool_name(catalog, id)),
                             "gpus", (json_int_t)pool.gpus, "healthy",
                             (json_int_t)pool.healthy_gpus, "free", json_milli(idle.milli)));
    }
    return pools;
}

static json_t *build_view(const Service *service, const Caller *caller, bool with_gpus)
{
    const Scheduler *scheduler = service_scheduler(service);
    const Inventory *inventory = scheduler_inventory(scheduler);
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(service));
    json_t *status =
        json_pack("{so sb sb so so so}", "policy", json_text(service_policy(service)->path),
                  "paused", service_is_paused(service), "fake_gpus", inventory->fake, "gpus",
                  with_gpus ? gpus_view(scheduler, caller, records) : json_array(), "teams",
                  teams_view(service, records), "warnings", warnings_view(service, caller));
    json_object_set_new(status, "pools", pools_view(scheduler));
    json_object_set_new(status, "watch_only", json_boolean(inventory->is_only_watched));
    g_autofree char *advisory = advisory_describe(inventory->advisory, NULL);
    json_object_set_new(status, "advisory", json_text(advisory));
    const char *text = service_policy(service)->text;
    g_autofree char *digest =
        text && caller->admin ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) : NULL;
    json_object_set_new(status, "policy_sha256", json_text(digest));
    idle_view_add_status(status, service);
    return status;
}

json_t *status_view(const Service *service, const Caller *caller)
{
    return build_view(service, caller, true);
}

json_t *status_view_in_brief(const Service *service, const Caller *caller)
{
    return build_view(service, caller, false);
}
