#include "engine/alone.h"

#include "engine/admit.h"
#include "engine/job.h"

static int64_t narrower(int64_t best_milli, int64_t milli, int64_t least_milli)
{
    return milli >= least_milli ? MIN(best_milli, milli) : best_milli;
}

static int64_t narrowest_node_milli(const Engine *engine, const Job *job, int64_t least_milli)
{
    int64_t owned = UNLIMITED;
    int64_t any = UNLIMITED;
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        const Pool *pool = job_pool(engine, job, i);
        Cells cells = account_of(job->team, pool)->promised_cells;
        for (size_t cell = 0; cell < cells.count; cell++)
            if (cells.items[cell].whole_node)
                owned = narrower(owned, cells.items[cell].size.gpu_milli, least_milli);
        for (size_t bank = 0; job_may_use(job, pool) && bank < pool->bank_count; bank++)
            any = narrower(any, pool->banks[bank].installed_gpus * MILLI, least_milli);
    }
    return owned < UNLIMITED ? owned : any;
}

/* False if no node has `more_milli` beyond what it asks for now. */
static bool widen(const Engine *engine, Job *job, int64_t more_milli)
{
    bool found = false;
    for (size_t set = 0; set < job->spec.set_count; set++) {
        Resources each = job->spec.sets[set].each;
        if (!each.alone || !each.gpu_milli)
            continue;
        int64_t milli = narrowest_node_milli(engine, job, each.gpu_milli + more_milli);
        if (milli < UNLIMITED)
            job_resize(job, set, milli);
        found |= milli < UNLIMITED;
    }
    return found;
}

Reason alone_widen_and_admit(const Engine *engine, Job *job)
{
    widen(engine, job, 0);
    Reason refusal = admit_check(engine, job);
    while (refusal.code && widen(engine, job, 1))
        if (!admit_check(engine, job).code)
            return reason_new(REASON_NONE);
    return refusal;
}

static int64_t gpus_held(const Engine *engine, const Job *job, const Placement *placement)
{
    if (placement->gpus)
        return (int64_t)placement->gpu_count;
    const Node *node = node_at(engine, placement->node);
    PoolId pool = job_first_pool_on(engine, job, node);
    int64_t gpus = 0;
    for (size_t i = 0; pool != NO_ID && i < node->card_count; i++)
        gpus += node->cards[i].spec.pool == pool;
    return gpus;
}

void alone_widen_in_place(const Engine *engine, Job *job, const Placement *placement)
{
    for (size_t set = 0; set < job->spec.set_count; placement += job->spec.sets[set++].count) {
        Resources each = job->spec.sets[set].each;
        if (each.alone && each.gpu_milli)
            job_resize(job, set, MAX(gpus_held(engine, job, placement) * MILLI, each.gpu_milli));
    }
}

bool alone_suits(Resources need, const Node *node, const Bank *bank, const Cell *cell)
{
    if (!need.alone)
        return true;
    if (!bank)
        return !node->card_count;
    return (!need.gpu_milli || need.gpu_milli == bank->installed_gpus * MILLI) &&
           (!cell || cell->size.gpu_milli == bank->node->size.gpu_milli);
}

bool alone_is_asked(const Job *job)
{
    bool asked = false;
    for (size_t set = 0; set < job->spec.set_count; set++)
        asked |= job->spec.sets[set].each.alone;
    return asked;
}
