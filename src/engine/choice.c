#include "engine/choice.h"

#include "engine/elastic.h"
#include "engine/job.h"
#include "engine/victims.h"

bool choice_is_open(const Engine *engine, const Job *job, const Pool *pool, Tier tier)
{
    if (!elastic_may_run_in(engine, job, pool))
        return false;
    if (tier == TIER_GUARANTEED) {
        const Account *account = account_of(job->team, pool);
        bool may_pass = account->booked_stay_open && job->spec.class != CLASS_PROTECTED;
        return (account->blocker == NO_ID || may_pass) &&
               job->gpu_milli <= account->owned_gpus * MILLI;
    }
    return !pool || (job_may_use(job, pool) && job->gpu_milli <= pool->gpus * MILLI &&
                     job_set(job, 0)->each.gpu_milli <= pool->widest_gpus * MILLI);
}

typedef struct {
    Pool *pool;
    Cost cost;
    int64_t worth_lost;
} Offer;

static bool rehearse(Plan *plan)
{
    TrailMark mark = trail_begin(&plan->engine->trail);
    bool made = plan_make(plan);
    trail_end(&plan->engine->trail, mark, false);
    return made;
}

static bool get_offer(Engine *engine, Job *job, Tier tier, Means means, Offer *offer,
                      Reason *refusal)
{
    g_auto(Plan) plan = plan_create(engine, job, offer->pool, tier, means);
    bool made = rehearse(&plan);
    if (!made && refusal)
        *refusal = plan.refusal;
    offer->cost = victims_total_cost(&plan, plan.victims);
    offer->worth_lost = plan.worth_lost;
    return made;
}

static bool is_better(const Offer *offer, const Offer *best)
{
    int order = cost_compare(&offer->cost, &best->cost);
    return order ? order < 0 : offer->worth_lost < best->worth_lost;
}

bool choice_could_borrow(Engine *engine, Job *job, Reason *refusals)
{
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        g_auto(Plan) plan =
            plan_create(engine, job, job_pool(engine, job, i), TIER_BORROWED, MEANS_FREE);
        plan.explains = true;
        if (!choice_is_open(engine, job, plan.pool, TIER_BORROWED))
            continue;
        if (rehearse(&plan))
            return true;
        refusals[i] = plan.refusal;
    }
    return false;
}

bool choice_try(Engine *engine, Job *job, Tier tier, Means means, Reason *refusals)
{
    size_t count = job_pool_count(engine, job);
    bool in_order = count == 1 || (job->spec.pool_count && !job->spec.pools_are_equal);
    Offer best = {NULL};
    for (size_t i = 0; i < count; i++) {
        Offer offer = {job_pool(engine, job, i)};
        Reason *refusal = refusals ? &refusals[i] : NULL;
        if (!choice_is_open(engine, job, offer.pool, tier))
            continue;
        if (in_order && plan_try(engine, job, offer.pool, tier, means, refusal))
            return true;
        if (!in_order && get_offer(engine, job, tier, means, &offer, refusal) &&
            (!best.pool || is_better(&offer, &best)))
            best = offer;
    }
    return best.pool && plan_try(engine, job, best.pool, tier, means, NULL);
}
