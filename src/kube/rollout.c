#include "kube/rollout.h"

#include "kube/describe.h"
#include "kube/run.h"
#include "service/clock.h"

/* Long enough for the Deployment's controller to take its next step. */
#define SETTLE_MS (2 * SECOND_MS)

/* The rest of a workload's Deployment. */
typedef struct {
    guint count;
    bool all_serve;
    bool has_predecessor; /* a guaranteed pod of another revision */
    bool is_moving;       /* a guaranteed pod is leaving, or one of this revision is starting */
    Millis last_start;    /* of a guaranteed pod */
} Siblings;

static bool is_leaving(const Workload *workload)
{
    return workload_record(workload)->state == STATE_STOPPING || !workload->placed->len ||
           member_is_terminating(workload->placed->pdata[0]);
}

static void count_sibling(Siblings *siblings, const Workload *other, bool is_same_revision)
{
    const Record *record = workload_record(other);
    bool has_gpus = record && record_has_gpus(record);
    bool leaves = has_gpus && is_leaving(other);
    bool serves = has_gpus && !leaves && member_pod_at(other->placed, 0)->ready;
    siblings->count++;
    siblings->all_serve &= serves;
    if (!has_gpus || record->tier != TIER_GUARANTEED)
        return;
    siblings->has_predecessor |= !is_same_revision;
    bool is_stuck = other->placed->len && member_pod_at(other->placed, 0)->deleted_at < clock_now();
    siblings->is_moving |= leaves ? !is_stuck : is_same_revision && !serves;
    siblings->last_start = MAX(siblings->last_start, record->started_at);
}

static Siblings survey(const Workload *workload)
{
    Siblings siblings = {.all_serve = true};
    GHashTable *family = workload_family(workload);
    if (!family)
        return siblings;
    GHashTableIter at;
    g_hash_table_iter_init(&at, family);
    for (void *key; g_hash_table_iter_next(&at, &key, NULL);) {
        const Workload *other = key;
        if (other != workload && (other->placed->len || other->pending->len))
            count_sibling(&siblings, other, g_strcmp0(other->line, workload->line) == 0);
    }
    return siblings;
}

/* If not, the workload is looked at again when it may have. */
static bool has_settled(Workload *workload, const Siblings *siblings)
{
    if (siblings->is_moving || !workload->settles_at)
        workload->settles_at = clock_now() + SETTLE_MS;
    return workload_has_reached(workload,
                                MAX(workload->settles_at, siblings->last_start + SETTLE_MS));
}

void rollout_describe_pending(Record *seen, Workload *workload, const Service *service)
{
    const Record *record = workload_record(workload);
    workload->stands_in = seen->class == CLASS_PROTECTED &&
                          (record ? workload->stands_in : survey(workload).has_predecessor);
    if (!workload->stands_in)
        return;
    seen->demand.is_heir = true;
    Engine *engine = scheduler_engine(service_scheduler(service));
    if (record && engine_has_job(engine, record->id) && engine_job(engine, record->id).has_place) {
        seen->class = record->class; /* a change would cost it that place */
        return;
    }
    Siblings siblings = survey(workload);
    if (!has_settled(workload, &siblings))
        return;
    if (siblings.has_predecessor || workload->was_moved)
        seen->class = CLASS_STANDARD;
    else
        seen->demand.is_heir = workload->stands_in = false;
}

/* A pod that is being deleted keeps its room for a successor that may not have been made yet. */
void rollout_describe_placed(Record *seen, Workload *workload)
{
    bool is_protected = seen->class == CLASS_PROTECTED;
    workload->stands_in &= !is_protected;
    seen->demand.is_heir =
        workload->stands_in ||
        (is_protected && workload->family && member_is_terminating(workload->placed->pdata[0]));
}

static bool guarantee_has_room(const Record *record, const Service *service)
{
    Engine *engine = scheduler_engine(service_scheduler(service));
    TeamId team = policy_find_team(service_policy(service), record->team, NULL);
    PoolId pool = engine_has_job(engine, record->id) ? engine_job(engine, record->id).pool : NO_ID;
    if (team == NO_ID || pool == NO_ID)
        return false;
    TeamStatus status = engine_team(engine, team, pool);
    return status.guaranteed_milli + record->gpu_milli <= status.owned_gpus * MILLI;
}

static bool can_be_spared(const Workload *workload, const Siblings *siblings, const Mirror *mirror)
{
    return siblings->count && siblings->all_serve && !describe_is_costly(workload, mirror);
}

void rollout_supervise(Workload *workload, Service *service, const Mirror *mirror)
{
    if (!workload->stands_in || is_leaving(workload))
        return;
    /* Its siblings' changes don't touch it. */
    workload_wake_at(workload, clock_now() + SECOND_MS);
    Siblings siblings = survey(workload);
    siblings.is_moving |= siblings.has_predecessor;
    if (!has_settled(workload, &siblings))
        return;
    if (workload->was_moved || !guarantee_has_room(workload_record(workload), service)) {
        workload->stands_in = false;
    } else if (can_be_spared(workload, &siblings, mirror) && !service_is_paused(service)) {
        workload->was_moved = true;
        workload->settles_at = 0;
        run_stop(workload, service, "rollout",
                 "it borrowed for a rolling update, and moves to its team's own GPUs");
    }
}
