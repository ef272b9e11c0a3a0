/* engine_latest_start(). Running the engine forward with every job at its time limit gives no
 * bound: a job that ends early can let in one that delays ours, and others' arrivals take whatever
 * could be borrowed. Only the private cluster is safe from both.
 *
 * While the job waits for room there, no later one gets any (rule 5). So the room that it waits for
 * is taken only by what is guaranteed now, and by its rivals: the team's jobs that rank before it.
 * With no rival to come, it has room once enough of the former have reached their limits. Otherwise
 * the worst is that the rivals have the private cluster one at a time. Once it has room, it starts
 * within a handover (rule 2). The rest of this file finds the cases where those rules make an
 * exception. */
#include "engine/cells.h"
#include "engine/filter.h"
#include "engine/job.h"
#include "engine/layout.h"
#include "engine/outlook.h"
#include "engine/resources.h"
#include "engine/restraint.h"
#include "engine/usage.h"

/* Behind more than these, a bound would be too late to be of use. */
enum {
    MOST_AHEAD = 100
};

typedef struct {
    Engine *engine;
    Millis now;
    Job *job;
    GPtrArray *ahead; /* the team's jobs that rank before it, in that order */
    Account *account;
} Inquiry;

static bool is_guaranteed(const Job *job)
{
    return job->counted && job->tier == TIER_GUARANTEED;
}

/* ---- Who is ahead ---- */

static void add_ahead(GPtrArray *ahead, GTree *tree, const Job *job)
{
    Job *other;
    EACH_JOB(other, tree) {
        if (ahead->len > MOST_AHEAD || job_compare(other, job) >= 0)
            return;
        g_ptr_array_add(ahead, other);
    }
}

static int by_rank(const void *a, const void *b)
{
    return job_compare(*(Job *const *)a, *(Job *const *)b);
}

/* NULL if there are too many. */
static GPtrArray *list_ahead(const Engine *engine, const Job *job)
{
    g_autoptr(GPtrArray) ahead = g_ptr_array_new();
    add_ahead(ahead, job->team->placed[TIER_BORROWED], job);
    Job *other;
    EACH_JOB(other, job->team->heads) {
        if (job_compare(other, job) >= 0)
            break;
        add_ahead(ahead, other->line->jobs, job);
        if (ahead->len > MOST_AHEAD)
            return NULL;
    }
    EACH_JOB(other, engine->stopping)
        if (other->team == job->team && job_compare(other, job) < 0)
            g_ptr_array_add(ahead, other);
    if (ahead->len > MOST_AHEAD)
        return NULL;
    EACH_JOB(other, job->team->placed[TIER_GUARANTEED])
        if (job_compare(other, job) < 0)
            g_ptr_array_add(ahead, other);
    g_ptr_array_sort(ahead, by_rank);
    return g_steal_pointer(&ahead);
}

static bool may_own_here(const Inquiry *inquiry, const Job *job)
{
    const Account *account = inquiry->account;
    bool accepts = job->pool == account->pool;
    for (size_t i = 0; i < job_pool_count(inquiry->engine, job); i++)
        accepts |= job_pool(inquiry->engine, job, i) == account->pool;
    return accepts && job->gpu_milli && job->spec.class != CLASS_OPPORTUNISTIC &&
           cells_could_hold(inquiry->engine, account->cells, job);
}

/* ---- Exceptions to rules 2 and 5 ---- */

static bool keeps_its_turn(const Engine *engine, const Job *job)
{
    return !engine->paused && !job->team->spec.least_served_first && !job->spec.is_extra &&
           !job->spec.never_preempts && job->spec.set_count == 1 && !job->spec.sets->each.alone &&
           job->spec.topology.need != TOGETHER_REQUIRED &&
           !restraint_on(engine, job, TIER_GUARANTEED).code;
}

/* Work that is outside every private cluster, and yet can't be made to leave. */
static bool has_squatters(const Engine *engine)
{
    Job *job;
    EACH(Team, team, engine->teams) {
        if (team->has_jobs_outside_cells)
            return true;
        EACH_JOB(job, team->placed[TIER_BORROWED])
            if (job->spec.class == CLASS_PROTECTED)
                return true;
    }
    EACH_JOB(job, engine->stopping)
        if (job->overdue)
            return true;
    return false;
}

static bool may_use_every_node(const Inquiry *inquiry)
{
    const Pool *pool = inquiry->account->pool;
    for (size_t i = 0; i < pool->bank_count; i++)
        if (!filter_ever_allows(inquiry->engine, pool->banks[i].node, inquiry->job->spec.sets))
            return false;
    return true;
}

static bool is_in_proportion(int64_t asked, int64_t gpu_milli, int64_t room, int64_t room_milli)
{
    return (double)asked * (double)room_milli <= (double)room * (double)gpu_milli;
}

static bool leaves_room_for(Resources load, const Job *job, const Cell *cell)
{
    for (size_t i = 0; i < job->spec.set_count; i++) {
        Resources each = job->spec.sets[i].each;
        Resources size = cell->size;
        if (!is_in_proportion(each.cpu_milli, each.gpu_milli,
                              MAX(size.cpu_milli - load.cpu_milli, 0), size.gpu_milli) ||
            !is_in_proportion(each.memory_mib, each.gpu_milli,
                              MAX(size.memory_mib - load.memory_mib, 0), size.gpu_milli))
            return false;
    }
    return true;
}

/* Cells don't count the load from outside. It is harmless if their GPUs run out first. */
static bool load_is_harmless(const Inquiry *inquiry)
{
    const Account *account = inquiry->account;
    Resources load = {0};
    for (size_t i = 0; i < account->pool->bank_count; i++) {
        const Node *node = account->pool->banks[i].node;
        load.cpu_milli = MAX(load.cpu_milli, node->load.cpu_milli);
        load.memory_mib = MAX(load.memory_mib, node->load.memory_mib);
    }
    for (size_t i = 0; (load.cpu_milli || load.memory_mib) && i < account->cells.count; i++) {
        const Cell *cell = &account->cells.items[i];
        if (i && !resources_compare(cell->size, cell[-1].size))
            continue;
        bool harmless = leaves_room_for(load, inquiry->job, cell);
        Job *job;
        EACH_JOB(job, account->team->placed[TIER_GUARANTEED])
            harmless &= job->pool != account->pool || leaves_room_for(load, job, cell);
        EACH(Job, other, inquiry->ahead)
            harmless &= !may_own_here(inquiry, other) || leaves_room_for(load, other, cell);
        if (!harmless)
            return false;
    }
    return true;
}

/* The most under this limit that could be beyond preemption: what is owned, and what the jobs ahead
 * borrow, since a limit is shared in rank order. */
static int64_t most_under_team_limit(const Inquiry *inquiry, const Team *team, const Limit *limit)
{
    int64_t milli = 0;
    EACH(Pool, pool, inquiry->engine->pools)
        if (usage_limit_covers(limit, pool))
            milli += account_of(team, pool)->family_gpus[WHEN_IDLE] * MILLI +
                     (pool->changes_at < NEVER || inquiry->engine->bookings->len ? UNLIMITED : 0);
    bool may_demote = false;
    EACH(Job, other, inquiry->ahead) {
        milli += may_demote || !is_guaranteed(other) ? other->gpu_milli : 0;
        may_demote |= !is_guaranteed(other);
    }
    return milli;
}

/* Likewise for the job's user, who may fill whatever the team owns in other pools. */
static int64_t most_under_user_limit(const Inquiry *inquiry, const Limit *limit)
{
    const Job *job = inquiry->job;
    int64_t milli = job->gpu_milli;
    EACH(Pool, pool, inquiry->engine->pools)
        if (pool != inquiry->account->pool && usage_limit_covers(limit, pool))
            milli += account_of(job->team, pool)->owned_gpus * MILLI;
    EACH(Job, other, inquiry->ahead)
        milli += other->member == job->member ? other->gpu_milli : 0;
    Job *later;
    EACH_JOB(later, job->team->placed[TIER_GUARANTEED])
        milli += later->member == job->member && job_compare(later, job) > 0 ? later->gpu_milli : 0;
    return milli;
}

static bool limits_leave_room(const Inquiry *inquiry)
{
    const Job *job = inquiry->job;
    const Pool *pool = inquiry->account->pool;
    for (size_t i = 0; job->spec.user != NO_ID && i < job->team->spec.user_limit_count; i++) {
        const Limit *limit = &job->team->spec.user_limits[i];
        if (usage_limit_covers(limit, pool) &&
            most_under_user_limit(inquiry, limit) > limit->gpu_milli)
            return false;
    }
    for (const Team *team = job->team; team; team = team->parent) {
        for (size_t i = 0; i < team->spec.limit_count; i++) {
            const Limit *limit = &team->spec.limits[i];
            if (usage_limit_covers(limit, pool) &&
                most_under_team_limit(inquiry, team, limit) > limit->gpu_milli)
                return false;
        }
    }
    return true;
}

/* ---- The bound ---- */

/* From having room to starting: a borrower that has only just started takes the longest notice. */
static Millis handover(const Inquiry *inquiry)
{
    const Rules *rules = &inquiry->engine->rules;
    Millis longest = rules->min_runtime + MAX(rules->grace, rules->max_grace) + rules->teardown;
    Job *job;
    EACH_JOB(job, inquiry->engine->stopping)
        longest = MAX(longest, job->reason.until + rules->teardown - inquiry->now);
    return MIN(longest, NEVER);
}

static Millis longest_run(const Engine *engine, const Job *job)
{
    return MIN(job->spec.time_limit + job_grace(engine, job) + engine->rules.teardown, NEVER);
}

/* When a guaranteed job will no longer keep ours from its room. */
static Millis out_of_the_way_at(const Inquiry *inquiry, const Job *holder)
{
    bool runs = holder->phase == PHASE_RUNNING;
    if (holder->spec.priority < inquiry->job->spec.priority && !holder->spec.is_heir &&
        holder->spec.class != CLASS_PROTECTED)
        return inquiry->now;
    Millis started_at = runs ? holder->started_at : inquiry->now + handover(inquiry);
    return CLAMP(started_at + longest_run(inquiry->engine, holder), inquiry->now, NEVER);
}

typedef struct {
    Job *job;
    Millis until;
} Holder;

static int first_to_leave(const void *a, const void *b)
{
    return ORDER(((const Holder *)a)->until, ((const Holder *)b)->until);
}

/* When the jobs that are guaranteed now will have left room, or with `all` will all have left. */
static Millis room_at(const Inquiry *inquiry, bool all)
{
    Engine *engine = inquiry->engine;
    g_autoptr(GArray) holders = g_array_new(FALSE, FALSE, sizeof(Holder));
    Job *job;
    EACH_JOB(job, inquiry->job->team->placed[TIER_GUARANTEED]) {
        if (job->pool != inquiry->account->pool)
            continue;
        Holder holder = {job, job == inquiry->job ? inquiry->now : out_of_the_way_at(inquiry, job)};
        g_array_append_val(holders, holder);
        /* A claim may yet move into whatever room comes free. */
        all |= job->phase == PHASE_CLAIMING && job != inquiry->job;
    }
    g_array_sort(holders, first_to_leave);
    Millis at = inquiry->now;
    TrailMark mark = trail_begin(&engine->trail);
    for (guint i = 0; i < holders->len; i++) {
        if (!all && cells_have_room(engine, inquiry->account, inquiry->job))
            break;
        const Holder *holder = &g_array_index(holders, Holder, i);
        cells_leave(engine, holder->job);
        usage_lift(engine, holder->job);
        at = holder->until;
    }
    bool has_room = cells_have_room(engine, inquiry->account, inquiry->job);
    trail_end(&engine->trail, mark, false);
    return has_room ? at : NEVER;
}

/* The longest that rivals can have the private cluster. Each gets it once, and once more whenever
 * a higher priority has taken it away. The same can happen to the job's own claim. */
static double turns_of_rivals(const Inquiry *inquiry)
{
    double wait = (double)handover(inquiry);
    double total = 0;
    double starts = 0;
    double higher_starts = 0;
    int64_t priority = INT64_MAX;
    EACH(Job, rival, inquiry->ahead) {
        if (rival->spec.priority < priority)
            higher_starts = starts;
        priority = rival->spec.priority;
        double turns = higher_starts + !is_guaranteed(rival);
        starts += turns;
        /* Room is kept for an heir for as long as it borrows. */
        if (rival->spec.is_heir && !is_guaranteed(rival))
            return (double)NEVER;
        if (!turns || !may_own_here(inquiry, rival))
            continue;
        if (rival->spec.never_preempts)
            return (double)NEVER;
        total += turns * (wait + (double)longest_run(inquiry->engine, rival));
    }
    if (inquiry->job->spec.priority < priority)
        higher_starts = starts;
    return total ? total + higher_starts * wait : 0;
}

static Millis latest_in_pool(const Inquiry *inquiry)
{
    const Account *account = inquiry->account;
    if (!may_own_here(inquiry, inquiry->job) || account->booked_gpus || account->heirs_milli)
        return NEVER;
    double turns = turns_of_rivals(inquiry);
    if (turns >= (double)NEVER)
        return NEVER;
    Millis at = room_at(inquiry, turns > 0) + (Millis)turns + handover(inquiry);
    /* A drain or a booking deals the private clusters anew. */
    bool is_certain = at < account->pool->changes_at && limits_leave_room(inquiry) &&
                      load_is_harmless(inquiry) && may_use_every_node(inquiry);
    return is_certain ? at : NEVER;
}

Millis engine_latest_start(Engine *engine, JobId id, Millis now)
{
    layout_refresh(engine);
    Job *job = job_find(engine, id);
    g_assert(job && job->phase <= PHASE_CLAIMING);
    if (!job->gpu_milli || job->team->is_abridged || !keeps_its_turn(engine, job))
        return NEVER;
    g_autoptr(GPtrArray) ahead = list_ahead(engine, job);
    Millis latest = NEVER;
    for (size_t i = 0; ahead && i < job_pool_count(engine, job); i++) {
        Inquiry inquiry = {engine, now, job, ahead,
                           account_of(job->team, job_pool(engine, job, i))};
        Millis at = latest_in_pool(&inquiry);
        latest = MIN(latest, at);
    }
    return latest < NEVER && !has_squatters(engine) ? latest : NEVER;
}
