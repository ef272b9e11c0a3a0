#include "engine/unlent.h"

#include "engine/job.h"
#include "engine/rebalance.h"

static int64_t unlent_milli(const Plan *plan, Occasion occasion)
{
    if (!plan->pool || plan->tier == TIER_GUARANTEED || plan->means == MEANS_HOLD)
        return 0;
    return usage_withheld_from(account_of(plan->job->team, plan->pool), occasion);
}

static int64_t shortage_milli(const Plan *plan, Occasion occasion)
{
    return plan->job->gpu_milli + unlent_milli(plan, occasion) - plan->pool->idle_milli[SOON];
}

/* Of the team's borrowers in the job's own class. */
static int64_t milli_within_reach(const Plan *plan)
{
    int64_t milli = 0;
    GTreeNode *at = g_tree_node_first(plan->job->team->placed[TIER_BORROWED]);
    for (; at && plan->reach != NO_REACH; at = g_tree_node_next(at)) {
        const Job *own = g_tree_node_key(at);
        if (own->pool == plan->pool && own->spec.class == plan->job->spec.class &&
            own->spec.priority <= plan->reach)
            milli += own->gpu_milli;
    }
    return milli;
}

/* A victim's team may withhold what it frees, but never more. So nothing gains more than having
 * every opportunistic job yield. */
static bool victims_could_suffice(const Plan *plan)
{
    bool others_yield = plan->job->spec.class != CLASS_OPPORTUNISTIC;
    int64_t milli = shortage_milli(plan, others_yield ? AFTER_YIELDING : AT_PRESENT);
    if (others_yield)
        milli -= account_of(plan->engine->root, plan->pool)->family_yielding_milli;
    if (milli > 0)
        milli -= milli_within_reach(plan);
    return milli <= 0 || plan->pool->has_strays ||
           (plan->means == MEANS_REBALANCE &&
            rebalance_could_free(plan->engine, plan->job, plan->pool, milli));
}

bool unlent_could_stay_idle(Plan *plan, Pricing pricing)
{
    if (plan->explains || !unlent_milli(plan, AT_PRESENT) ||
        shortage_milli(plan, AT_PRESENT) <= 0 ||
        (pricing != NO_NEW_VICTIMS && victims_could_suffice(plan)))
        return true;
    plan->refusal = job_reason(plan->job, REASON_LEND_LIMIT, plan->pool);
    return false;
}

bool unlent_is_taken(const Plan *plan)
{
    return plan->pool && plan->pool->idle_milli[SOON] < unlent_milli(plan, AT_PRESENT);
}

bool unlent_leave_idle(Plan *plan, Pricing pricing)
{
    while (unlent_is_taken(plan)) {
        const Limit in_pool = {&plan->pool->id, 1, 0};
        const Breach by_anyone = {.team = plan->engine->root, .limit = &in_pool};
        if (pricing != NO_NEW_VICTIMS && victims_lift_for_limit(plan, &by_anyone))
            continue;
        int64_t idle_milli = plan->pool->idle_milli[SOON] + plan->job->gpu_milli;
        plan->refusal = job_reason(plan->job, REASON_LEND_LIMIT, plan->pool);
        plan->refusal.limit = MIN(unlent_milli(plan, AT_PRESENT), idle_milli);
        plan->refusal.available = idle_milli - plan->refusal.limit;
        return false;
    }
    return true;
}
