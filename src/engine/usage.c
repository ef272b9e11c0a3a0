#include "engine/usage.h"

#include "engine/job.h"
#include "engine/share.h"
#include "engine/space.h"

static int64_t unused_by_family(const Account *account, Occasion occasion)
{
    if (occasion == WHEN_IDLE)
        return account->family_gpus[WHEN_IDLE] * MILLI;
    return account->family_gpus[AT_PRESENT] * MILLI - account->family_used_milli +
           (occasion == AFTER_YIELDING ? account->family_yielding_milli : 0);
}

void usage_update_withheld(Engine *engine, Account *account, Occasion occasion)
{
    for (Team *team = account->team; team->parent; team = team->parent) {
        Account *own = account_of(team, account->pool);
        Withheld *withheld = &own->withheld[occasion];
        int64_t unlent = unused_by_family(own, occasion) - own->lend_limit_milli;
        int64_t change = MAX(withheld->by_children_milli, unlent) - withheld->by_family_milli;
        if (!change)
            continue;
        Withheld *above = &account_of(team->parent, account->pool)->withheld[occasion];
        TRAIL_ADD(&engine->trail, withheld->by_family_milli, change);
        TRAIL_ADD(&engine->trail, above->by_children_milli, change);
    }
}

int64_t usage_withheld_from(const Account *account, Occasion occasion)
{
    int64_t milli = 0;
    for (const Team *team = account->team; team; team = team->parent) {
        const Withheld *withheld = &account_of(team, account->pool)->withheld[occasion];
        /* Nothing that a family withholds is withheld from its own members. */
        milli += withheld->by_children_milli - withheld->by_family_milli;
    }
    return milli;
}

void usage_charge(Engine *engine, const Job *job, int sign)
{
    if (job->spec.class == CLASS_OPPORTUNISTIC)
        space_mark_opportunistic(engine, job, sign);
    if (!job->pool)
        return;
    Trail *trail = &engine->trail;
    int64_t milli = sign * job->gpu_milli;
    Account *account = account_of(job->team, job->pool);
    TRAIL_ADD(trail, account->used_milli[job->tier], milli);
    if (job->spec.class == CLASS_PROTECTED && job->tier == TIER_GUARANTEED)
        TRAIL_ADD(trail, account->protected_milli, milli);
    if (job->spec.is_heir && job->tier == TIER_BORROWED)
        TRAIL_ADD(trail, account->heirs_milli, milli);
    for (Team *team = job->team; team->parent; team = team->parent)
        TRAIL_ADD(trail, account_of(team, job->pool)->family_used_milli, milli);
    if (job->member)
        TRAIL_ADD(trail, job->member->used_milli[job->pool->id], milli);
    usage_update_withheld(engine, account, AT_PRESENT);
    if (job->spec.class == CLASS_OPPORTUNISTIC)
        for (Team *team = job->team; team; team = team->parent)
            TRAIL_ADD(trail, account_of(team, job->pool)->family_yielding_milli, milli);
    else
        usage_update_withheld(engine, account, AFTER_YIELDING);
    /* A hold may last for days, and has nothing meanwhile. */
    if (job->means != MEANS_HOLD)
        share_add(engine, job, sign);
}

static void set_counted(Engine *engine, Job *job, bool counted)
{
    g_assert(job->counted != counted);
    space_take_all(engine, job, SOON, counted ? 1 : -1);
    usage_charge(engine, job, counted ? 1 : -1);
    TRAIL_SET(&engine->trail, job->counted, counted);
}

void usage_lift(Engine *engine, Job *job)
{
    set_counted(engine, job, false);
}

void usage_put_back(Engine *engine, Job *job)
{
    set_counted(engine, job, true);
}

bool usage_limit_covers(const Limit *limit, const Pool *pool)
{
    for (size_t i = 0; pool && i < limit->pool_count; i++)
        if (limit->pools[i] == pool->id)
            return true;
    return pool && !limit->pool_count;
}

static int64_t used_under(const Engine *engine, const Job *job, const Breach *breach)
{
    int64_t milli = 0;
    EACH(Pool, pool, engine->pools)
        if (usage_limit_covers(breach->limit, pool))
            milli += breach->of_user ? job->member->used_milli[pool->id]
                                     : account_of(breach->team, pool)->family_used_milli;
    return milli;
}

/* Were it part of the limit, a team could use up with its booking what its children own. */
static int64_t booked_under(const Engine *engine, const Breach *breach)
{
    int64_t gpus = 0;
    EACH(Pool, pool, engine->pools)
        if (!breach->of_user && usage_limit_covers(breach->limit, pool))
            gpus += account_of(breach->team, pool)->family_booked_gpus;
    return gpus * MILLI;
}

/* Goes through the team's or user's limits that `breach` names. */
static bool exceeds_any(const Engine *engine, const Job *job, const Pool *pool, Occasion occasion,
                        Breach *breach)
{
    const TeamSpec *spec = &breach->team->spec;
    size_t count = breach->of_user ? spec->user_limit_count : spec->limit_count;
    for (size_t i = 0; i < count; i++) {
        breach->limit = breach->of_user ? &spec->user_limits[i] : &spec->limits[i];
        if (!usage_limit_covers(breach->limit, pool))
            continue;
        breach->used_milli = occasion == WHEN_IDLE ? 0 : used_under(engine, job, breach);
        breach->most_milli =
            breach->limit->gpu_milli + (occasion == WHEN_IDLE ? 0 : booked_under(engine, breach));
        if (breach->used_milli + job->gpu_milli > breach->most_milli)
            return true;
    }
    return false;
}

bool usage_find_breach(const Engine *engine, const Job *job, const Pool *pool, Occasion occasion,
                       Breach *breach)
{
    *breach = (Breach){.team = job->team, .of_user = true};
    if (job->spec.user != NO_ID && exceeds_any(engine, job, pool, occasion, breach))
        return true;
    for (breach->of_user = false; breach->team; breach->team = breach->team->parent)
        if (exceeds_any(engine, job, pool, occasion, breach))
            return true;
    return false;
}

Reason usage_breach_reason(const Job *job, const Breach *breach, Occasion occasion)
{
    ReasonCode never = breach->of_user ? REASON_ABOVE_USER_LIMIT : REASON_ABOVE_TEAM_LIMIT;
    ReasonCode not_now = breach->of_user ? REASON_USER_LIMIT : REASON_TEAM_LIMIT;
    Reason reason = job_reason(job, occasion == WHEN_IDLE ? never : not_now, NULL);
    reason.team = breach->team->id;
    reason.limit = breach->most_milli;
    reason.available = MAX(reason.limit - breach->used_milli, 0);
    return reason;
}
