/* A plan is found greedily, one replica after another, and then trimmed: every victim that the job
 * turns out not to need is spared. */
#include "engine/plan.h"

#include "engine/bookings.h"
#include "engine/cells.h"
#include "engine/explain.h"
#include "engine/filter.h"
#include "engine/job.h"
#include "engine/restraint.h"
#include "engine/space.h"
#include "engine/spot.h"
#include "engine/topology.h"
#include "engine/unlent.h"
#include "engine/usage.h"
#include "engine/victims.h"

/* In how many orders the unlike members of a gang are tried. */
enum {
    MOST_ORDERS = 3
};

Plan plan_create(Engine *engine, Job *job, Pool *pool, Tier tier, Means means)
{
    return (Plan){.engine = engine,
                  .job = job,
                  .pool = pool,
                  .tier = tier,
                  .means = means,
                  .reach = NO_REACH,
                  .domain = NO_ID,
                  .refusal = reason_new(REASON_NONE)};
}

void plan_free(Plan *plan)
{
    g_clear_pointer(&plan->victims, g_ptr_array_unref);
    g_clear_pointer(&plan->demoted, g_ptr_array_unref);
}

static bool refuse(Plan *plan, Reason reason)
{
    plan->refusal = reason;
    return false;
}

static bool get_within_limits(Plan *plan, Pricing pricing)
{
    Breach breach;
    while (usage_find_breach(plan->engine, plan->job, plan->pool, AT_PRESENT, &breach))
        if (pricing == NO_NEW_VICTIMS || plan->means == MEANS_HOLD ||
            !victims_lift_for_limit(plan, &breach))
            return refuse(plan, usage_breach_reason(plan->job, &breach, AT_PRESENT));
    return true;
}

/* The checks that are cheaper than looking for a place. */
static bool has_enough(Plan *plan)
{
    const Job *job = plan->job;
    if (plan->tier == TIER_GUARANTEED &&
        !cells_have_room(plan->engine, account_of(job->team, plan->pool), job))
        return refuse(plan, job_reason(job, REASON_GUARANTEE_IN_USE, plan->pool));
    if (plan->means == MEANS_FREE && plan->pool && plan->pool->idle_milli[NOW] < job->gpu_milli) {
        refuse(plan, job_reason(job, REASON_NO_IDLE_GPUS, plan->pool));
        plan->refusal.available = plan->pool->idle_milli[NOW];
        return false;
    }
    return true;
}

static Replica *first_replica_of(const Job *job, const PodSet *set)
{
    Replica *replica = job->replicas;
    for (const PodSet *before = job->spec.sets; before != set; before++)
        replica += before->count;
    return replica;
}

/* Places the set `lead` first, then the others from the largest down. Returns the set that found
 * no place, or the number of sets. */
static size_t place_sets(Plan *plan, Pricing pricing, size_t lead)
{
    Job *job = plan->job;
    TRAIL_SET(&plan->engine->trail, job->placed_count, 0);
    for (size_t turn = 0; turn < job->spec.set_count; turn++) {
        size_t index = turn == 0 ? lead : turn - (turn <= lead);
        const PodSet *set = job_set(job, index);
        Replica *replicas = first_replica_of(job, set);
        for (int32_t n = 0; n < set->count; n++)
            if (!spot_place(plan, &replicas[n], pricing))
                return index;
    }
    return job->spec.set_count;
}

/* Saves a borrower from clearing the few nodes that it could, only to find them too few. */
static bool lacks_nodes(const Plan *plan)
{
    const PodSet *set = plan->job->spec.sets;
    return plan->pool && plan->clearable && set->each.gpu_milli &&
           sieve_are_too_few(plan->pool, sieve_count(plan->pool, plan->clearable), set);
}

static bool place_replicas(Plan *plan, Pricing pricing, size_t *lead)
{
    const Job *job = plan->job;
    int64_t idle_milli = plan->pool ? plan->pool->idle_milli[NOW] : 0;
    plan->clearable = pricing == NO_NEW_VICTIMS ? NULL : victims_banks(plan);
    size_t stuck = lacks_nodes(plan) ? 0 : place_sets(plan, pricing, *lead);
    g_clear_pointer(&plan->clearable, g_free);
    if (stuck == job->spec.set_count)
        return true;
    *lead = stuck;
    if (!plan->explains)
        return refuse(plan, job_reason(job, REASON_PLACE_NOT_AVAILABLE, plan->pool));
    refuse(plan, explain_no_room(plan->engine, job, plan->pool, job_set(job, stuck)));
    plan->refusal.available = idle_milli;
    return false;
}

/* Places the job with `given` (which may be NULL) lifted, and with more if `pricing` allows. The
 * result stays only if `keep`, but plan->victims lists them either way. */
static bool attempt(Plan *plan, const GPtrArray *given, Pricing pricing, bool keep)
{
    Trail *trail = &plan->engine->trail;
    size_t lead = 0;
    for (int orders = 1;; orders++) {
        TrailMark mark = trail_begin(trail);
        g_clear_pointer(&plan->victims, g_ptr_array_unref);
        plan->ready_at = plan->engine->now;
        plan->worth_lost = 0;
        for (size_t i = 0; given && i < given->len; i++)
            victims_lift(plan, g_ptr_array_index(given, i));
        size_t led = lead;
        bool placed = get_within_limits(plan, pricing) && has_enough(plan) &&
                      unlent_could_stay_idle(plan, pricing) &&
                      place_replicas(plan, pricing, &lead) && unlent_leave_idle(plan, pricing);
        trail_end(trail, mark, placed && keep);
        /* A member of a gang may have lost its only place to one that had a choice. */
        if (placed || lead == led || orders == MOST_ORDERS)
            return placed;
    }
}

/* Drops those of victims[from, to) that the job doesn't need, the dearest first. Trying whole
 * ranges makes that quick where it needs few of many. */
static void spare(Plan *plan, GPtrArray *victims, guint from, guint to)
{
    if (from == to)
        return;
    g_autoptr(GPtrArray) others = g_ptr_array_copy(victims, NULL, NULL);
    if (attempt(plan, g_ptr_array_remove_range(others, from, to - from), NO_NEW_VICTIMS, false)) {
        g_ptr_array_remove_range(victims, from, to - from);
    } else if (to - from > 1) {
        spare(plan, victims, (from + to) / 2, to);
        spare(plan, victims, from, (from + to) / 2);
    }
}

static GPtrArray *trim_victims(Plan *plan)
{
    GPtrArray *victims = plan->victims ? g_steal_pointer(&plan->victims) : g_ptr_array_new();
    victims_sort(plan, victims);
    spare(plan, victims, 0, victims->len);
    return victims;
}

/* The victims that this pricing leads to, less those that can be spared; NULL if it fails. */
static GPtrArray *fewest_victims(Plan *plan, Pricing pricing)
{
    return attempt(plan, NULL, pricing, false) ? trim_victims(plan) : NULL;
}

/* A borrower can be in an owner's way without having its GPUs: by a port, or by an anti-affinity.
 * Only the filter knows which, so all are lifted, and then spared. */
static bool clear_constraints(Plan *plan)
{
    bool is_constrained = false;
    for (size_t i = 0; i < plan->job->spec.set_count; i++)
        is_constrained |= plan->job->spec.sets[i].constraint != 0;
    if (!is_constrained || plan->tier != TIER_GUARANTEED ||
        plan->refusal.code != REASON_PLACE_NOT_AVAILABLE)
        return false;
    g_autoptr(GPtrArray) all = victims_list_all(plan);
    if (!all->len || !attempt(plan, all, NO_NEW_VICTIMS, false))
        return false;
    g_autoptr(GPtrArray) victims = trim_victims(plan);
    return attempt(plan, victims, NO_NEW_VICTIMS, true);
}

static bool make_room(Plan *plan)
{
    g_autoptr(GPtrArray) victims = fewest_victims(plan, FULL_PRICE);
    if (!victims)
        return clear_constraints(plan);
    if (plan->job->replica_count > 1 && victims->len) {
        g_autoptr(GPtrArray) others = fewest_victims(plan, SHARED_PRICE);
        Cost full = victims_total_cost(plan, victims);
        Cost shared = victims_total_cost(plan, others);
        if (others && cost_compare(&shared, &full) < 0 &&
            attempt(plan, others, NO_NEW_VICTIMS, true))
            return true;
    }
    /* With all victims lifted at once, a gang of unlike members may be packed worse than before. */
    return attempt(plan, victims, NO_NEW_VICTIMS, true) || attempt(plan, NULL, FULL_PRICE, true);
}

static bool is_in_the_way(const Plan *plan, Job *victim)
{
    Engine *engine = plan->engine;
    TrailMark mark = trail_begin(&engine->trail);
    usage_put_back(engine, victim);
    Breach breach;
    bool is_needed = space_is_overdrawn(plan->job, SOON) || unlent_is_taken(plan) ||
                     usage_find_breach(engine, plan->job, plan->pool, AT_PRESENT, &breach) ||
                     !filter_allows_claim(engine, plan->job, plan->pool, false);
    trail_end(&engine->trail, mark, false);
    return is_needed;
}

/* Trimming places a gang anew for each victim, and greed can miss the place that spares it. So the
 * victims are judged once more, the dearest first, by the place that the job has in the end. */
static void spare_bystanders(Plan *plan)
{
    if (!plan->victims)
        return;
    g_autoptr(GPtrArray) victims = g_ptr_array_copy(plan->victims, NULL, NULL);
    victims_sort(plan, victims);
    for (guint i = victims->len; i-- > 0;)
        if (!is_in_the_way(plan, g_ptr_array_index(victims, i)))
            victims_put_back(plan, g_ptr_array_index(victims, i));
}

static bool find_place(Plan *plan)
{
    if (plan->means == MEANS_FREE)
        return attempt(plan, NULL, NO_NEW_VICTIMS, true);
    if (!make_room(plan))
        return false;
    spare_bystanders(plan);
    return true;
}

static bool price_domain(Plan *plan, int32_t domain, Cost *cost)
{
    TrailMark mark = trail_begin(&plan->engine->trail);
    plan->domain = domain;
    bool found = find_place(plan);
    trail_end(&plan->engine->trail, mark, false);
    *cost = victims_total_cost(plan, plan->victims);
    return found;
}

/* The first that costs no more than `anywhere` or, if it must be one, the cheapest; or NO_ID. */
static int32_t choose_domain(Plan *plan, Togetherness need, const Cost *anywhere)
{
    g_autoptr(GArray) domains = topology_list_domains(plan->engine, plan->job, plan->pool);
    int32_t best = NO_ID;
    Cost least = {0};
    for (guint i = 0; i < domains->len; i++) {
        const Domain *domain = &g_array_index(domains, Domain, i);
        int64_t most_milli = plan->means == MEANS_FREE ? domain->idle_milli : domain->gpu_milli;
        Cost cost;
        if (most_milli < plan->job->gpu_milli || !price_domain(plan, domain->id, &cost))
            continue;
        if (cost_compare(&cost, anywhere) <= 0)
            return domain->id;
        if (need == TOGETHER_REQUIRED && (best == NO_ID || cost_compare(&cost, &least) < 0)) {
            best = domain->id;
            least = cost;
        }
    }
    return best;
}

static bool find_place_together(Plan *plan)
{
    Topology topology = topology_of(plan->engine, plan->job);
    if (topology.need == TOGETHER_ANYWHERE)
        return find_place(plan);
    plan->level = topology.level;
    Cost anywhere;
    if (!price_domain(plan, NO_ID, &anywhere))
        return false;
    plan->domain = choose_domain(plan, topology.need, &anywhere);
    if (plan->domain != NO_ID || topology.need == TOGETHER_PREFERRED)
        return find_place(plan);
    ReasonCode code = plan->tier == TIER_GUARANTEED ? REASON_PLACE_NOT_AVAILABLE : REASON_TOPOLOGY;
    refuse(plan, job_reason(plan->job, code, plan->pool));
    plan->refusal.level = topology.level;
    return false;
}

/* GPUs that are kept for a claim whose victims have had no notice may be used until then. */
static bool may_fill(const Plan *plan, const Job *claim)
{
    const JobSpec *spec = &plan->job->spec;
    bool ends_in_time =
        claim->ready_at < NEVER && plan->engine->now + spec->time_limit <= claim->ready_at;
    return claim->counted && claim->pool == plan->pool &&
           (ends_in_time ||
            (spec->class == CLASS_OPPORTUNISTIC && claim->spec.class != CLASS_OPPORTUNISTIC));
}

bool plan_may_fill_claims(const Engine *engine, const Job *job)
{
    return (job->spec.class == CLASS_OPPORTUNISTIC || job->spec.time_limit < NEVER) &&
           g_tree_nnodes(engine->loose_claims);
}

static GPtrArray *lift_fillable_claims(const Plan *plan)
{
    if (plan->tier == TIER_GUARANTEED || plan->means != MEANS_FREE)
        return NULL;
    GPtrArray *lifted = NULL;
    Job *claim;
    EACH_JOB(claim, plan->engine->loose_claims) {
        if (!may_fill(plan, claim))
            continue;
        lifted = lifted ? lifted : g_ptr_array_new();
        g_ptr_array_add(lifted, claim);
        usage_lift(plan->engine, claim);
    }
    return lifted;
}

bool plan_make(Plan *plan)
{
    Engine *engine = plan->engine;
    Trail *trail = &engine->trail;
    Job *job = plan->job;
    Reason restraint = restraint_on(engine, job, plan->tier);
    if (restraint.code)
        return refuse(plan, restraint);
    TrailMark mark = trail_begin(trail);
    if (job->counted) {
        cells_leave(engine, job);
        usage_lift(engine, job);
    }
    g_autoptr(GPtrArray) filled = lift_fillable_claims(plan);

    if (!find_place_together(plan))
        return trail_end(trail, mark, false);
    if (job_is_keeper(job))
        plan->ready_at = MAX(plan->ready_at, bookings_notice_at(engine, job, plan->victims));

    for (size_t i = 0; filled && i < filled->len; i++)
        usage_put_back(engine, g_ptr_array_index(filled, i));
    TRAIL_SET(trail, job->pool, plan->pool);
    TRAIL_SET(trail, job->tier, plan->tier);
    TRAIL_SET(trail, job->means, plan->means);
    TRAIL_SET(trail, job->counted, true);
    usage_charge(engine, job, 1);
    return trail_end(trail, mark, true);
}

bool plan_try(Engine *engine, Job *job, Pool *pool, Tier tier, Means means, Reason *refusal)
{
    g_auto(Plan) plan = plan_create(engine, job, pool, tier, means);
    bool made = plan_make(&plan);
    if (made)
        plan_carry_out(&plan);
    else if (refusal)
        *refusal = plan.refusal;
    return made;
}
