#include "service/scheduler.h"

#include "ledger/borrowing.h"
#include "service/arranging.h"
#include "service/scheduler_state.h"

Engine *scheduler_engine(const Scheduler *scheduler)
{
    return scheduler->engine;
}

const Catalog *scheduler_catalog(const Scheduler *scheduler)
{
    return scheduler->catalog;
}

Spending *scheduler_spending(const Scheduler *scheduler)
{
    return scheduler->spending;
}

const Inventory *scheduler_inventory(const Scheduler *scheduler)
{
    return scheduler->inventory;
}

bool scheduler_has_policy(const Scheduler *scheduler)
{
    return catalog_policy(scheduler->catalog)->path != NULL;
}

static void start_engine(Scheduler *scheduler, Millis now)
{
    Ledger *ledger = roster_ledger(scheduler->roster);
    arranging_apply(scheduler->catalog, ledger, now, scheduler->lapsed);
    scheduler->engine = inventory_create_engine(scheduler->inventory, scheduler->catalog);
    engine_set_paused(scheduler->engine, ledger_is_paused(ledger));
    scheduler->spending = spending_create(ledger, scheduler->catalog, scheduler->engine, now);
    g_autoptr(GPtrArray) records = roster_list(scheduler->roster);
    for (guint i = 0; i < records->len; i++)
        scheduler_add(scheduler, records->pdata[i]);
}

GArray *scheduler_list_borrowing(const Scheduler *scheduler, Millis now)
{
    GArray *list = borrowing_list_create();
    for (TeamId team = 0; team < (TeamId)catalog_team_count(scheduler->catalog); team++) {
        if (team == catalog_policy(scheduler->catalog)->each_user)
            continue;
        Borrowing borrowing = {g_strdup(catalog_team(scheduler->catalog, team)->name),
                               engine_recent_borrowing(scheduler->engine, team, now), now};
        g_array_append_val(list, borrowing);
    }
    return list;
}

/* A user who has no job now is not a team yet. */
static void add_past_borrowers(Scheduler *scheduler, const GArray *list)
{
    for (guint i = 0; i < list->len; i++) {
        const char *name = g_array_index(list, Borrowing, i).team;
        if (catalog_find_team(scheduler->catalog, name, NULL) == NO_ID)
            catalog_add_team(scheduler->catalog, name);
    }
    catalog_configure(scheduler->catalog, scheduler->engine);
    spending_add_teams(scheduler->spending);
}

void scheduler_recall_borrowing(Scheduler *scheduler, const GArray *list, Millis now)
{
    if (policy_has_personal_teams(catalog_policy(scheduler->catalog)))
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
    start_engine(scheduler, now);
    scheduler_recall_borrowing(scheduler, borrowing, now);
}

void scheduler_set_policy(Scheduler *scheduler, Policy *policy, Millis now)
{
    Scheduler old = *scheduler;
    succeed(scheduler, &old, policy, now);
    spending_destroy(old.spending);
    engine_destroy(old.engine);
    catalog_destroy(old.catalog);
}

void scheduler_rewind(Scheduler *scheduler, Millis now)
{
    g_autoptr(GArray) borrowing = scheduler_list_borrowing(scheduler, now);
    spending_destroy(scheduler->spending);
    engine_destroy(scheduler->engine);
    for (NodeId id = 0; id < (NodeId)scheduler->inventory->nodes->len; id++)
        inventory_count_node(scheduler->inventory, id, scheduler->catalog, -1);
    start_engine(scheduler, now);
    scheduler_recall_borrowing(scheduler, borrowing, now);
}

void scheduler_rearrange(Scheduler *scheduler, Millis now)
{
    arranging_apply(scheduler->catalog, roster_ledger(scheduler->roster), now, scheduler->lapsed);
    catalog_configure(scheduler->catalog, scheduler->engine);
    for (NodeId id = 0; id < (NodeId)scheduler->inventory->nodes->len; id++)
        inventory_tell_engine(scheduler->inventory, id, scheduler->catalog, scheduler->engine);
    g_autoptr(GPtrArray) records = roster_list(scheduler->roster);
    for (guint i = 0; i < records->len; i++)
        if (!record_has_gpus(records->pdata[i]))
            scheduler_add(scheduler, records->pdata[i]);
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

static void obstacle_destroy(void *obstacle)
{
    g_clear_error(&((Obstacle *)obstacle)->error);
    g_free(obstacle);
}

static Scheduler *create_without_policy(Inventory *inventory, const Roster *roster)
{
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){
        .inventory = inventory,
        .roster = roster,
        .set_aside = g_hash_table_new_full(NULL, NULL, NULL, obstacle_destroy),
        .lapsed = g_ptr_array_new_with_free_func(g_free),
        .restored = g_hash_table_new(NULL, NULL),
    };
    return scheduler;
}

Scheduler *scheduler_create(Policy *policy, Inventory *inventory, const Roster *roster, Millis now)
{
    Scheduler *scheduler = create_without_policy(inventory, roster);
    scheduler->catalog = catalog_create(policy);
    start_engine(scheduler, now);
    return scheduler;
}

Scheduler *scheduler_create_preview(const Scheduler *live, Policy *policy, Millis now)
{
    Scheduler *preview = create_without_policy(inventory_copy(live->inventory), live->roster);
    preview->is_preview = true;
    succeed(preview, live, policy, now);
    /* No turn comes to restrain its teams. */
    spending_update(preview->spending, now);
    return preview;
}

Scheduler *scheduler_preview_for_team(const Scheduler *live, const char *team, Millis now)
{
    return catalog_find_team(live->catalog, team, NULL) == NO_ID
               ? scheduler_create_preview(live, policy_copy(catalog_policy(live->catalog)), now)
               : NULL;
}

void scheduler_destroy(Scheduler *scheduler)
{
    if (!scheduler)
        return;
    spending_destroy(scheduler->spending);
    engine_destroy(scheduler->engine);
    catalog_destroy(scheduler->catalog);
    inventory_destroy(scheduler->inventory);
    g_hash_table_unref(scheduler->set_aside);
    g_hash_table_unref(scheduler->restored);
    g_ptr_array_unref(scheduler->lapsed);
    g_free(scheduler);
}
