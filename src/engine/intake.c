#include "engine/intake.h"

#include "engine/job.h"
#include "engine/layout.h"
#include "engine/members.h"
#include "engine/restraint.h"
#include "engine/usage.h"

Reason engine_check_intake(Engine *engine, const JobSpec *spec, Placement place)
{
    /* A copy, as a new user would become a member. */
    g_autoptr(Engine) copy = engine_copy(engine);
    layout_refresh(copy);
    g_autoptr(Job) job = job_create(copy, spec);
    members_find(copy, job);
    const Card *cards = node_at(copy, place.node)->cards;
    const Pool *pool = pool_at(copy, cards[place.gpus[0]].spec.pool);
    for (size_t i = 0; i < place.gpu_count; i++)
        if (cards[place.gpus[i]].drained)
            return job_reason(job, REASON_DRAINED, pool);
    Breach breach;
    if (usage_find_breach(copy, job, pool, AT_PRESENT, &breach))
        return usage_breach_reason(job, &breach, AT_PRESENT);
    return restraint_on(copy, job, TIER_BORROWED);
}
