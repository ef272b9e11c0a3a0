#include "engine/priority.h"

#include "engine/cells.h"
#include "engine/choice.h"
#include "engine/job.h"
#include "engine/victims.h"

static bool is_displaceable(const Job *other, const Pool *pool, Tier tier)
{
    bool runs_protected = other->spec.class == CLASS_PROTECTED && other->phase == PHASE_RUNNING;
    return tier == TIER_BORROWED || (other->pool == pool && !runs_protected);
}

/* The team's jobs in this tier that the job could displace, the last in rank first; or NULL. */
static GPtrArray *list_lower(const Job *job, const Pool *pool, Tier tier)
{
    GPtrArray *lower = NULL;
    GTreeNode *at = g_tree_node_last(job->team->placed[tier]);
    for (; at; at = g_tree_node_previous(at)) {
        Job *other = g_tree_node_key(at);
        if (other->spec.is_heir || other->spec.priority >= job->spec.priority)
            break;
        if (!is_displaceable(other, pool, tier))
            continue;
        lower = lower ? lower : g_ptr_array_new();
        g_ptr_array_add(lower, other);
    }
    return lower;
}

/* All within reach (or all) lose the guarantee, the job takes what it needs, and as many as can get
 * it back, in rank order. */
static bool take_guarantee(Plan *plan, const GPtrArray *lower, bool from_all)
{
    Engine *engine = plan->engine;
    plan->demoted = g_ptr_array_new();
    EACH(Job, other, lower) {
        if (other->spec.priority > plan->reach && !from_all)
            break;
        g_ptr_array_add(plan->demoted, other);
        cells_demote(engine, other);
        if (other->phase == PHASE_CLAIMING)
            usage_lift(engine, other);
    }
    plan->means = MEANS_FREE;
    if (plan->job->phase == PHASE_RUNNING) {
        if (!cells_promote(engine, plan->job))
            return false;
    } else if (!plan_make(plan)) {
        plan->means = MEANS_PREEMPT;
        if (!plan_make(plan))
            return false;
    }
    for (size_t i = plan->demoted->len; i-- > 0;) {
        Job *other = g_ptr_array_index(plan->demoted, i);
        if (other->counted)
            cells_promote(engine, other);
    }
    return true;
}

/* Tries reaching as high as the priority of lower[index]. */
static bool attempt(Plan *plan, const GPtrArray *lower, size_t index, bool from_all, bool keep)
{
    Trail *trail = &plan->engine->trail;
    TrailMark mark = trail_begin(trail);
    plan_free(plan);
    plan->reach = ((const Job *)g_ptr_array_index(lower, index))->spec.priority;
    bool made =
        plan->tier == TIER_GUARANTEED ? take_guarantee(plan, lower, from_all) : plan_make(plan);
    trail_end(trail, mark, made && keep);
    return made;
}

/* Demoting stops nobody, and can free a whole cell to go where no standard job is in the way. */
static bool demoting_all_is_cheaper(Plan *plan, const GPtrArray *lower, size_t index)
{
    if (plan->tier == TIER_BORROWED || !attempt(plan, lower, index, false, false) || !plan->victims)
        return false;
    Cost least_reach = victims_total_cost(plan, plan->victims);
    if (!attempt(plan, lower, index, true, false))
        return false;
    Cost all = victims_total_cost(plan, plan->victims);
    return cost_compare(&all, &least_reach) < 0;
}

bool priority_try(Engine *engine, Job *job, Pool *pool, Tier tier, Reason *refusal)
{
    if (tier == TIER_BORROWED && !choice_is_open(engine, job, pool, tier))
        return false;
    g_autoptr(GPtrArray) lower = list_lower(job, pool, tier);
    if (!lower)
        return false;
    g_auto(Plan) plan = plan_create(engine, job, pool, tier, MEANS_PREEMPT);
    size_t enough = lower->len - 1;
    if (!attempt(&plan, lower, enough, false, false)) {
        if (refusal)
            *refusal = plan.refusal;
        return false;
    }
    for (size_t least = 0; least < enough;) {
        size_t middle = (least + enough) / 2;
        const Job *known = g_ptr_array_index(lower, enough);
        const Job *probe = g_ptr_array_index(lower, middle);
        if (probe->spec.priority == known->spec.priority ||
            attempt(&plan, lower, middle, false, false))
            enough = middle;
        else
            least = middle + 1;
    }
    bool made = attempt(&plan, lower, enough, demoting_all_is_cheaper(&plan, lower, enough), true);
    g_assert(made);
    plan_carry_out(&plan);
    return true;
}
