#include "kube/classes.h"

#include "kube/kinship.h"
#include "kube/marks.h"
#include "kube/rollout.h"
#include "policy/terms.h"
#include "policy/words.h"

/* `has_protection` keeps a running service protected when its team's guarantee is taken away. */
static JobClass wished_class(const Record *seen, const GPtrArray *members, const Settings *settings,
                             const Service *service, bool has_protection)
{
    const PolicyTeam *team = terms_team(service_policy(service), seen->team);
    JobClass class = terms_default(team).class;
    if (settings->has_class)
        class = settings->class;
    else if (seen->gpu_milli && kinship_is_service(member_pod_at(members, 0)) &&
             (has_protection || scheduler_team_owns(service_scheduler(service), seen)))
        class = team ? team->service_class : CLASS_PROTECTED;
    return terms_allow_class(team, class) ? class : terms_default(team).class;
}

void classes_set_pending(Record *seen, Workload *workload, const Settings *settings,
                         const Service *service)
{
    seen->class = wished_class(seen, workload->pending, settings, service, false);
    rollout_describe_pending(seen, workload, service);
}

void classes_set_placed(Record *seen, Workload *workload, const Settings *settings,
                        const Service *service)
{
    const Record *record = workload_record(workload);
    if (seen->unmanaged) {
        seen->class = CLASS_PROTECTED;
    } else if (record && record->state == STATE_STOPPING) {
        seen->class = record->class;
    } else {
        seen->class = wished_class(seen, workload->placed, settings, service,
                                   record && record->class == CLASS_PROTECTED);
        if (seen->class == CLASS_PROTECTED && seen->tier != TIER_GUARANTEED)
            seen->class = CLASS_STANDARD;
        else if (seen->class != CLASS_PROTECTED)
            workload->stands_in = false;
    }
    rollout_describe_placed(seen, workload);
}

/* The one pool that all its GPUs are in, or NO_ID. */
static PoolId pool_under(const Record *seen, const Workload *workload, const Inventory *inventory)
{
    PoolId pool = NO_ID;
    for (guint i = 0; i < workload->placed->len; i++) {
        const KubePod *pod = member_pod_at(workload->placed, i);
        if (!pod->gpus)
            continue;
        NodeId node = inventory_find_node(inventory, pod->node_name);
        PoolId found = inventory_find_pool(inventory, node, seen->demand.resource);
        if (found == NO_ID || (pool != NO_ID && pool != found))
            return NO_ID;
        pool = found;
    }
    return pool;
}

Tier classes_believe_tier(const Record *seen, const Workload *workload, const Service *service)
{
    const Scheduler *scheduler = service_scheduler(service);
    const char *claimed = labels_get(member_pod_at(workload->placed, 0)->annotations, MARK_TIER);
    TeamId team = policy_find_team(service_policy(service), seen->team, NULL);
    PoolId pool = pool_under(seen, workload, scheduler_inventory(scheduler));
    if (g_strcmp0(claimed, words_tier(TIER_GUARANTEED)) != 0 || team == NO_ID || pool == NO_ID)
        return TIER_BORROWED;
    TeamStatus status = engine_team(scheduler_engine(scheduler), team, pool);
    bool fits = status.guaranteed_milli + seen->gpu_milli <= status.promised_gpus * MILLI;
    return fits ? TIER_GUARANTEED : TIER_BORROWED;
}
