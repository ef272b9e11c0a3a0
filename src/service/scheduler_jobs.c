/* Jobs on their way into and out of the engine. */
#include <inttypes.h>

#include "service/access.h"
#include "service/batch_hold.h"
#include "service/log.h"
#include "service/phrases.h"
#include "service/restore.h"
#include "service/scheduler_state.h"

/* A team that the catalog lacks is a user's own, or one that the policy has dropped. */
static Spec *spec_for(const Scheduler *scheduler, const Record *record)
{
    TeamId team = catalog_find_team(scheduler->catalog, record->team, NULL);
    if (team == NO_ID) {
        team = catalog_add_team(scheduler->catalog, record->team);
        catalog_configure(scheduler->catalog, scheduler->engine);
        spending_add_teams(scheduler->spending);
    }
    return spec_create(record, team, scheduler->catalog);
}

static bool check_gpus_flag(const Scheduler *scheduler, const Record *record, GError **error)
{
    guint most = inventory_most_gpus_per_node(scheduler->inventory);
    return record_milli_per_process(record) <= most * MILLI ||
           error_set(error, ERROR_INPUT,
                     "it asks for %s GPUs, and no node has more than %u; lower --gpus",
                     quantity_milli(record_milli_per_process(record)).text, most);
}

/* Narrows the spec to its pools, too. */
static bool check_spec(const Scheduler *scheduler, Spec *spec, const Record *record,
                       ReasonCode *cause, GError **error)
{
    const PolicyTeam *team = catalog_team(scheduler->catalog, spec->job.team);
    bool is_own = team->is_personal && g_strcmp0(record->team, record->user) == 0;
    if (scheduler_has_policy(scheduler) && !access_team_is_declared(team) && !is_own)
        return error_set(error, ERROR_INPUT, "the policy has no team '%s'; %s", record->team,
                         phrases_for(record)->use_other_team);
    if (!record->demand.sets && !check_gpus_flag(scheduler, record, error))
        return false;
    if (record->demand.topology && policy_find_level(catalog_policy(scheduler->catalog),
                                                     record->demand.topology, error) == NO_ID)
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
    Names names = scheduler_names(scheduler);
    g_autofree char *words = words_rejection(&names, &reason);
    return error_set(error, ERROR_INPUT, "%s", words);
}

Spec *scheduler_spec(const Scheduler *scheduler, const Record *record, GError **error)
{
    g_autoptr(Spec) spec = spec_for(scheduler, record);
    ReasonCode cause = REASON_NONE;
    return check_spec(scheduler, spec, record, &cause, error) ? g_steal_pointer(&spec) : NULL;
}

bool scheduler_check(Scheduler *scheduler, const Record *record, GError **error)
{
    g_autoptr(Spec) spec = scheduler_spec(scheduler, record, error);
    return spec != NULL;
}

static bool is_costly(const Record *record)
{
    return record->demand.costly || record->on_unowned;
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
    if (record->on_unowned)
        engine_set_costly(scheduler->engine, record->id, true);
}

static void restore(Scheduler *scheduler, Record *record)
{
    g_autoptr(Spec) spec = spec_for(scheduler, record);
    if (record_class(record) == CLASS_OPPORTUNISTIC && !scheduler->is_preview)
        record->tier = TIER_BORROWED;
    restore_run(scheduler->engine, scheduler->inventory, record, spec);
    engine_set_costly(scheduler->engine, record->id, is_costly(record));
    g_hash_table_add(scheduler->restored, job_key(record->id));
    if (record->demand.sets && !scheduler->is_preview)
        scheduler_place(scheduler, record);
}

void scheduler_add(Scheduler *scheduler, Record *record)
{
    if (!record->namespace)
        batch_hold_refresh(scheduler->roster, record);
    if (record->namespace ? !record->demand.sets : record->demand.hold != NULL)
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
    if (!engine_has_job(scheduler->engine, record->id))
        return;
    if (revision.rank) {
        engine_amend(scheduler->engine, record->id, record_class(record),
                     spec_priority(record, catalog_policy(scheduler->catalog)));
        g_hash_table_add(scheduler->restored, job_key(record->id));
    }
    engine_set_costly(scheduler->engine, record->id, is_costly(record));
}

void scheduler_requeue(Scheduler *scheduler, Record *record, Millis now)
{
    record_forget_idleness(record);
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
