#include "engine/elastic.h"

#include "engine/cells.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/usage.h"

const Job *elastic_running_core(const Engine *engine, const Job *job)
{
    const Job *core = job->spec.is_extra ? job_find(engine, job->spec.core) : NULL;
    return core && core->phase == PHASE_RUNNING ? core : NULL;
}

bool elastic_may_run_in(const Engine *engine, const Job *job, const Pool *pool)
{
    const Job *core = elastic_running_core(engine, job);
    return !job->spec.is_extra || (core && (!pool || !core->pool || core->pool == pool));
}

bool elastic_may_own(const Engine *engine, const Job *job)
{
    const Job *core = elastic_running_core(engine, job);
    return !job->spec.is_extra || (core && core->tier == TIER_GUARANTEED);
}

bool elastic_has_waiting_extras(const Team *team)
{
    GTreeNode *last = team->extra_count ? g_tree_node_last(team->heads) : NULL;
    return last && ((const Job *)g_tree_node_key(last))->spec.priority == EXTRA_PRIORITY;
}

/* Those that run or have a claim; NULL if there are none. */
static GPtrArray *list_extras(const Team *team)
{
    GPtrArray *extras = NULL;
    for (Tier tier = 0; team->extra_count && tier < TIER_COUNT; tier++) {
        for (GTreeNode *at = g_tree_node_last(team->placed[tier]); at;
             at = g_tree_node_previous(at)) {
            Job *job = g_tree_node_key(at);
            if (job->spec.priority != EXTRA_PRIORITY)
                break;
            extras = extras ? extras : g_ptr_array_new();
            if (job->spec.is_extra)
                g_ptr_array_add(extras, job);
        }
    }
    return extras;
}

void elastic_stop_extras(Engine *engine, const Job *core, int setbacks)
{
    g_autoptr(GPtrArray) extras = list_extras(core->team);
    for (size_t i = 0; extras && i < extras->len; i++) {
        Job *extra = g_ptr_array_index(extras, i);
        if (extra->spec.core != core->spec.id)
            continue;
        if (extra->phase == PHASE_CLAIMING) {
            lifecycle_drop_claim(engine, extra);
            continue;
        }
        cells_leave(engine, extra);
        usage_lift(engine, extra);
        lifecycle_give_notice(engine, extra, core->reason, setbacks);
    }
}

void elastic_follow_cores(Engine *engine, const Team *team)
{
    g_autoptr(GPtrArray) extras = list_extras(team);
    for (size_t i = 0; extras && i < extras->len; i++) {
        Job *extra = g_ptr_array_index(extras, i);
        if (extra->phase == PHASE_RUNNING && extra->tier == TIER_GUARANTEED &&
            !elastic_may_own(engine, extra)) {
            Reason reason = job_reason(extra, REASON_CORE_BORROWS, extra->pool);
            reason.job = extra->spec.core;
            cells_demote(engine, extra);
            lifecycle_change_tier(engine, extra, reason);
        }
    }
}
