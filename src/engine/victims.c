#include "engine/victims.h"

#include "engine/bookings.h"
#include "engine/cells.h"
#include "engine/job.h"
#include "engine/rebalance.h"
#include "engine/share.h"

/* The search is exact for the eight or so jobs that a node usually has. With many more it stops
 * here, at the best found; its first answer is the greedy one. */
enum {
    SEARCH_STEPS = 512
};

/* ---- Who yields ---- */

static Millis ready_at(const Plan *plan, const Job *victim)
{
    const Engine *engine = plan->engine;
    if (victim->phase != PHASE_RUNNING || victim->spec.class == CLASS_OPPORTUNISTIC)
        return engine->now;
    return plan->means == MEANS_HOLD
               ? CLAMP(victim->started_at + victim->spec.time_limit, engine->now, NEVER)
               : job_safe_until(engine, victim);
}

static bool is_rebalanced(const Plan *plan, const Job *victim)
{
    return plan->means == MEANS_REBALANCE && victim->spec.class == CLASS_STANDARD;
}

/* Once it had stopped, the booking would take its GPUs from the job that they were freed for. */
static bool awaits_booking(const Engine *engine, const Job *job)
{
    return job->pool && bookings_not_begun_gpus(engine, account_of(job->team, job->pool));
}

static bool may_rebalance(const Plan *plan, const Job *victim)
{
    return plan->engine->now <= job_rebalanceable_until(plan->engine, victim) &&
           !awaits_booking(plan->engine, victim) &&
           share_of_job(victim, victim->pool) <=
               share_excess(plan->job, plan->pool, victim->team, NULL);
}

/* Only its place keeps it from being guaranteed. Once stopped, it would take its GPUs back. */
static bool would_return_as_owner(const Plan *plan, const Job *victim)
{
    return victim->spec.class == CLASS_STANDARD && victim->pool &&
           account_of(victim->team, victim->pool)->blocker == NO_ID &&
           cells_have_room(plan->engine, account_of(victim->team, victim->pool), victim);
}

/* Growing an elastic job, or keeping GPUs empty for it, isn't worth any work of the team's own. */
static bool spares_own(const Job *job, const Job *victim)
{
    return victim->team == job->team &&
           (job->spec.is_extra || (job_is_keeper(job) && victim->spec.class == CLASS_STANDARD));
}

static bool may_displace(const Plan *plan, const Job *victim)
{
    const Job *job = plan->job;
    if (!victim->counted)
        return false;
    if (plan->means == MEANS_HOLD)
        return victim->phase == PHASE_RUNNING;
    if (victim->phase == PHASE_RUNNING && (job->spec.never_preempts || plan->engine->paused))
        return false;
    if (victim->tier == TIER_GUARANTEED || victim->spec.class == CLASS_PROTECTED)
        return false;
    if (spares_own(job, victim))
        return false;
    if (plan->tier == TIER_GUARANTEED)
        return victim->told_tier == TIER_BORROWED || victim->spec.priority <= plan->reach;
    if (victim->spec.class != job->spec.class)
        return victim->spec.class == CLASS_OPPORTUNISTIC;
    if (victim->team == job->team)
        return victim->spec.priority <= plan->reach && !would_return_as_owner(plan, victim);
    return is_rebalanced(plan, victim) && may_rebalance(plan, victim);
}

GPtrArray *victims_list_all(const Plan *plan)
{
    GPtrArray *all = g_ptr_array_new();
    EACH(Team, team, plan->engine->teams) {
        for (Tier tier = 0; tier < TIER_COUNT; tier++) {
            Job *job;
            EACH_JOB(job, team->placed[tier])
                if (may_displace(plan, job))
                    g_ptr_array_add(all, job);
        }
    }
    return all;
}

static void add_own_banks(const Plan *plan, BankSet *banks)
{
    Job *job;
    EACH_JOB(job, plan->job->team->placed[TIER_BORROWED]) {
        if (job->spec.class == CLASS_OPPORTUNISTIC || !may_displace(plan, job))
            continue;
        for (const Replica *at = job->replicas; at != job->replicas + job->replica_count; at++)
            for (size_t i = 0; i < at->card_count; i++) {
                const Bank *bank = at->node->cards[at->cards[i]].bank;
                if (bank && bank->pool == plan->pool)
                    sieve_add(banks, (size_t)(bank - plan->pool->banks));
            }
    }
}

BankSet *victims_banks(const Plan *plan)
{
    const Job *job = plan->job;
    if (plan->tier == TIER_GUARANTEED || plan->means == MEANS_HOLD || !plan->pool ||
        job->spec.set_count > 1)
        return NULL;
    BankSet *banks = sieve_copy(plan->pool, sieve_banks(plan->pool, VIEW_WITHOUT_OPPORTUNISTIC,
                                                        job->spec.sets->each.gpu_milli));
    if (plan->reach != NO_REACH)
        add_own_banks(plan, banks);
    if (plan->means == MEANS_REBALANCE)
        rebalance_add_banks(plan->engine, job, plan->pool, banks);
    return banks;
}

/* ---- At what cost ---- */

int cost_compare(const Cost *a, const Cost *b)
{
    int order = ORDER(a->ready_at, b->ready_at);
    for (CostPart part = 0; !order && part < COST_PART_COUNT; part++)
        order = ORDER(a->parts[part], b->parts[part]);
    return order;
}

static Cost cost_plus(Cost total, const Cost *more)
{
    total.ready_at = MAX(total.ready_at, more->ready_at);
    for (CostPart part = 0; part < COST_PART_COUNT; part++)
        total.parts[part] = MIN(total.parts[part] + more->parts[part], INT64_MAX / 2);
    return total;
}

static Cost cost_of(const Plan *plan, const Job *victim)
{
    Cost cost = {.ready_at = ready_at(plan, victim)};
    if (victim->phase == PHASE_CLAIMING) {
        cost.parts[COST_CLAIMS] = 1;
        return cost;
    }
    /* A hold costs nobody work. It avoids owners, who would keep coming back to their nodes. */
    bool holds = plan->means == MEANS_HOLD;
    bool cheap = holds ? victim->tier == TIER_BORROWED : victim->spec.class == CLASS_OPPORTUNISTIC;
    Millis unsaved = holds ? 0 : job_unsaved_ms(victim, cost.ready_at);
    int64_t work = MIN(unsaved, INT64_MAX / 2 / MAX(victim->gpu_milli, 1)) * victim->gpu_milli;
    cost.parts[COST_COSTLY_JOBS] = victim->costly && !holds;
    cost.parts[cheap ? COST_OPPORTUNISTIC_WORK : COST_STANDARD_WORK] = work;
    cost.parts[cheap ? COST_OPPORTUNISTIC_GPUS : COST_STANDARD_GPUS] = victim->gpu_milli;
    cost.parts[cheap ? COST_OPPORTUNISTIC_JOBS : COST_STANDARD_JOBS] = 1;
    return cost;
}

/* On a tie the job that ranks last goes, and between teams the one that came last. */
static int cheaper_first(const Cost *cost_a, const Job *a, const Cost *cost_b, const Job *b)
{
    int order = cost_compare(cost_a, cost_b);
    if (!order)
        order = ORDER(b->spec.submitted_at, a->spec.submitted_at);
    return order ? order : ORDER(b->spec.id, a->spec.id);
}

static int cheaper_job_first(const void *left, const void *right, void *plan)
{
    const Job *a = *(Job *const *)left;
    const Job *b = *(Job *const *)right;
    Cost cost_a = cost_of(plan, a);
    Cost cost_b = cost_of(plan, b);
    return cheaper_first(&cost_a, a, &cost_b, b);
}

void victims_sort(const Plan *plan, GPtrArray *victims)
{
    g_ptr_array_sort_with_data(victims, cheaper_job_first, (void *)plan);
}

Cost victims_total_cost(const Plan *plan, const GPtrArray *victims)
{
    Cost total = {.ready_at = plan->engine->now};
    for (size_t i = 0; victims && i < victims->len; i++) {
        Cost cost = cost_of(plan, g_ptr_array_index(victims, i));
        total = cost_plus(total, &cost);
    }
    return total;
}

Millis victims_longest_grace(const Engine *engine, const GPtrArray *victims)
{
    Millis longest = engine->rules.grace;
    for (size_t i = 0; victims && i < victims->len; i++)
        longest = MAX(longest, job_grace(engine, g_ptr_array_index(victims, i)));
    return longest;
}

void victims_lift(Plan *plan, Job *victim)
{
    if (!plan->victims)
        plan->victims = g_ptr_array_new();
    g_ptr_array_add(plan->victims, victim);
    plan->ready_at = MAX(plan->ready_at, ready_at(plan, victim));
    usage_lift(plan->engine, victim);
}

void victims_put_back(Plan *plan, Job *victim)
{
    usage_put_back(plan->engine, victim);
    g_ptr_array_remove(plan->victims, victim);
    plan->ready_at = victims_total_cost(plan, plan->victims).ready_at;
}

/* ---- To get under a limit ---- */

static bool relieves(const Plan *plan, const Breach *breach, const Job *victim)
{
    const Job *job = plan->job;
    /* For a place an owner displaces any borrower, but its team's limit is shared in rank order. */
    bool goes_first = victim->team == job->team && victim->spec.class == job->spec.class &&
                      job_compare(victim, job) < 0;
    return usage_limit_covers(breach->limit, victim->pool) && !goes_first &&
           (!breach->of_user || victim->member == job->member) && may_displace(plan, victim);
}

static bool is_in_family(const Team *team, const Team *head)
{
    while (team->depth > head->depth)
        team = team->parent;
    return team == head;
}

bool victims_lift_for_limit(Plan *plan, const Breach *breach)
{
    Job *cheapest = NULL;
    EACH(Team, team, plan->engine->teams) {
        for (Tier tier = 0; tier < TIER_COUNT && is_in_family(team, breach->team); tier++) {
            /* Only in its own team can the plan have demoted some of those. */
            if (tier == TIER_GUARANTEED && team != plan->job->team)
                continue;
            Job *job;
            EACH_JOB(job, team->placed[tier])
                if (relieves(plan, breach, job) &&
                    (!cheapest || cheaper_job_first(&job, &cheapest, plan) < 0))
                    cheapest = job;
        }
    }
    if (cheapest)
        victims_lift(plan, cheapest);
    return cheapest;
}

/* ---- To make room on a node ---- */

typedef struct {
    Job *job;
    Replica *const *replicas; /* those on this node */
    size_t replica_count;
    Cost cost;
    Cost total;  /* while chosen: with those chosen before it */
    bool chosen; /* in the set being looked at */
} Candidate;

static int cheaper_candidate_first(const void *left, const void *right)
{
    const Candidate *a = left;
    const Candidate *b = right;
    return cheaper_first(&a->cost, a->job, &b->cost, b->job);
}

static GArray *list_candidates(const Plan *plan, const Shortage *shortage)
{
    GArray *candidates = NULL;
    const GPtrArray *listed = shortage->node->replicas;
    Replica *const *replicas = (Replica *const *)listed->pdata;
    for (size_t first = 0, end = 0; first < listed->len; first = end) {
        Job *job = replicas[first]->job;
        while (end < listed->len && replicas[end]->job == job)
            end++;
        if (!may_displace(plan, job))
            continue;
        Candidate candidate = {job, &replicas[first], end - first, cost_of(plan, job)};
        int64_t could_share = job->gpu_milli / MAX(shortage->need.gpu_milli, 1);
        for (CostPart part = 0; part < COST_PART_COUNT; part++)
            if (candidate.cost.parts[part] > 1)
                candidate.cost.parts[part] /= CLAMP(could_share, 1, (int64_t)shortage->sharers);
        candidate.cost.ready_at = MAX(candidate.cost.ready_at, plan->ready_at);
        if (shortage->bound && cost_compare(&candidate.cost, shortage->bound) > 0)
            continue;
        if (!candidates)
            candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
        g_array_append_val(candidates, candidate);
    }
    return candidates;
}

static void set_chosen(Candidate *candidate, Room *room, bool chosen)
{
    if (candidate->chosen == chosen)
        return;
    candidate->chosen = chosen;
    for (size_t i = 0; i < candidate->replica_count; i++)
        room_give(room, candidate->replicas[i], chosen ? 1 : -1);
}

/* Whether rebalancing may take this one on top of those chosen before it. */
static bool stays_fair(const Plan *plan, const Candidate *all, const Candidate *next)
{
    if (!is_rebalanced(plan, next->job))
        return true;
    const Share *side;
    int64_t excess = share_excess(plan->job, plan->pool, next->job->team, &side) -
                     share_of_job(next->job, next->job->pool);
    for (const Candidate *other = all; other != next; other++) {
        const Share *other_side = NULL;
        if (other->chosen && is_rebalanced(plan, other->job))
            share_excess(plan->job, plan->pool, other->job->team, &other_side);
        excess -= other_side == side ? share_of_job(other->job, other->job->pool) : 0;
    }
    return excess >= 0;
}

/* Whether it would fit if everyone from `from` on left too. */
static bool could_fit(Candidate *from, const Candidate *end, Room *room, Resources need)
{
    for (Candidate *candidate = from; candidate != end; candidate++)
        set_chosen(candidate, room, true);
    bool fits = room_fits(room, need);
    for (Candidate *candidate = from; candidate != end; candidate++)
        set_chosen(candidate, room, false);
    return fits;
}

static GPtrArray *list_chosen(const Candidate *all, const Candidate *end)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (; all != end; all++)
        if (all->chosen)
            g_ptr_array_add(chosen, all->job);
    return chosen;
}

static Candidate *last_chosen(const Candidate *all, Candidate *before)
{
    while (before != all)
        if ((--before)->chosen)
            return before;
    return NULL;
}

/* Branch and bound over the candidates, cheapest first. */
GPtrArray *victims_choose(const Plan *plan, const Shortage *shortage, Room *room, Cost *cost)
{
    g_autoptr(GArray) candidates = list_candidates(plan, shortage);
    if (!candidates)
        return NULL;
    g_array_sort(candidates, cheaper_candidate_first);
    Candidate *all = &g_array_index(candidates, Candidate, 0);
    Candidate *end = all + candidates->len;

    GPtrArray *best = NULL;
    Candidate *next = all;
    for (size_t step = 0; step < SEARCH_STEPS + candidates->len; step++) {
        Candidate *last = last_chosen(all, next);
        if (next == end || !could_fit(next, end, room, shortage->need)) {
            if (!last)
                break;
            set_chosen(last, room, false);
            next = last + 1;
            continue;
        }
        next->total = last ? cost_plus(last->total, &next->cost) : next->cost;
        bool too_dear = best ? cost_compare(&next->total, cost) >= 0
                             : shortage->bound && cost_compare(&next->total, shortage->bound) > 0;
        set_chosen(next, room, !too_dear && stays_fair(plan, all, next));
        if (next->chosen && room_fits(room, shortage->need)) {
            g_clear_pointer(&best, g_ptr_array_unref);
            best = list_chosen(all, end);
            *cost = next->total;
            set_chosen(next, room, false);
        }
        next++;
    }
    for (Candidate *candidate = all; candidate != end; candidate++)
        set_chosen(candidate, room, false);
    return best;
}
