#include "service/why_rehearsal.h"

#include <time.h>

#include "engine/standing.h"
#include "service/allowance.h"

enum {
    MOST_TRIES = 40,
    /* Only the heads of lines could start in one pass. */
    MOST_WAITING_JOBS = 1000,
    /* A user's rehearsals earn this part of the time that passes, and can save up so much. */
    ONE_PART_IN = 10,
    MOST_SAVED_US = 250000,
    USERS_AT_FULL_PACE = 5,
};

struct Rehearsal {
    const Scheduler *scheduler;
    const char *user;
    JobId id;
    Millis now;
    Engine *copy;
    int tries;
    bool is_spoiled;
    bool was_cut_short;
};

/* A process has one loop. */
static Allowance of_each_us = {ONE_PART_IN, MOST_SAVED_US};
static Allowance of_all_us = {ONE_PART_IN / USERS_AT_FULL_PACE,
                              (int64_t)MOST_SAVED_US *USERS_AT_FULL_PACE};

static int64_t work_done_us(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

static bool has_allowance(const Rehearsal *rehearsal)
{
    return allowance_left(&of_each_us, rehearsal->user) > 0 && allowance_left(&of_all_us, "") > 0;
}

static void charge_since(const Rehearsal *rehearsal, int64_t began_us)
{
    int64_t spent_us = work_done_us() - began_us;
    allowance_charge(&of_each_us, rehearsal->user, spent_us);
    allowance_charge(&of_all_us, "", spent_us);
}

Rehearsal *rehearsal_create(const Scheduler *scheduler, const char *user, JobId id, Millis now)
{
    Rehearsal *rehearsal = g_new(Rehearsal, 1);
    *rehearsal = (Rehearsal){scheduler, user, id, now};
    return rehearsal;
}

void rehearsal_destroy(Rehearsal *rehearsal)
{
    int64_t began_us = work_done_us();
    g_clear_pointer(&rehearsal->copy, engine_destroy);
    charge_since(rehearsal, began_us);
    g_free(rehearsal);
}

/* Returns whether another job was started, preempted or moved to another tier. */
static bool decide(const Rehearsal *rehearsal)
{
    Decisions decisions = engine_schedule(rehearsal->copy, rehearsal->now);
    for (size_t i = 0; i < decisions.count; i++)
        if (decisions.items[i].kind != DECISION_WAIT && decisions.items[i].job != rehearsal->id)
            return true;
    return false;
}

static void make_way(Rehearsal *rehearsal)
{
    bool is_first = !rehearsal->copy;
    if (is_first)
        rehearsal->copy =
            engine_copy_front(scheduler_engine(rehearsal->scheduler), MOST_WAITING_JOBS);
    if (engine_has_job(rehearsal->copy, rehearsal->id))
        engine_remove(rehearsal->copy, rehearsal->id, rehearsal->now);
    /* What the real job's going sets off would happen too. */
    rehearsal->is_spoiled |= decide(rehearsal) && !is_first;
}

static Engine *submit(Rehearsal *rehearsal, JobSpec spec)
{
    if (rehearsal->is_spoiled || ++rehearsal->tries > MOST_TRIES || !has_allowance(rehearsal)) {
        rehearsal->was_cut_short = true;
        return NULL;
    }
    int64_t began_us = work_done_us();
    spec.id = rehearsal->id;
    spec.submitted_at = rehearsal->now;
    make_way(rehearsal);
    rehearsal->was_cut_short |= rehearsal->is_spoiled;
    bool is_in =
        !rehearsal->is_spoiled && !engine_submit(rehearsal->copy, &spec, rehearsal->now).code;
    if (is_in)
        rehearsal->is_spoiled = decide(rehearsal);
    charge_since(rehearsal, began_us);
    return is_in ? rehearsal->copy : NULL;
}

Engine *rehearsal_submit(Rehearsal *rehearsal, const Record *record)
{
    g_autoptr(Spec) spec = scheduler_spec(rehearsal->scheduler, record, NULL);
    return spec ? submit(rehearsal, spec->job) : NULL;
}

/* Only idle GPUs let a job start at once, so in a full cluster nothing is even copied. */
static bool has_enough_idle(const Scheduler *scheduler, const JobSpec *spec)
{
    int64_t milli = 0;
    int64_t widest_milli = 0;
    for (size_t i = 0; i < spec->set_count; i++) {
        milli += spec->sets[i].count * spec->sets[i].each.gpu_milli;
        widest_milli = MAX(widest_milli, spec->sets[i].each.gpu_milli);
    }
    size_t count =
        spec->pool_count ? spec->pool_count : catalog_pool_count(scheduler_catalog(scheduler));
    for (size_t i = 0; i < count; i++) {
        Idleness idle = engine_idleness(scheduler_engine(scheduler),
                                        spec->pool_count ? spec->pools[i] : (PoolId)i);
        if (idle.milli >= milli && idle.most_milli >= widest_milli)
            return true;
    }
    return !milli;
}

Engine *rehearsal_start(Rehearsal *rehearsal, const Record *record)
{
    g_autoptr(Spec) spec = scheduler_spec(rehearsal->scheduler, record, NULL);
    Engine *copy = spec && has_enough_idle(rehearsal->scheduler, &spec->job)
                       ? submit(rehearsal, spec->job)
                       : NULL;
    return copy && engine_job(copy, rehearsal->id).state == JOB_RUNNING ? copy : NULL;
}

bool rehearsal_was_cut_short(const Rehearsal *rehearsal)
{
    return rehearsal->was_cut_short;
}
