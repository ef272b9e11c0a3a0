/* The promises of docs/scheduling.md, judged from outside. */
#include "world.h"

/* ---- The test's own arithmetic ---- */

typedef struct {
    int64_t cpu_milli;
    int64_t memory_mib;
    int residents;
    int loners;
    int64_t gpu_milli[GPUS];
} Free;

static size_t card_count(Resources need)
{
    return (size_t)((need.gpu_milli + MILLI - 1) / MILLI);
}

static void add_job(Free *left, const Work *job, NodeId node, int sign)
{
    for (size_t replica = 0; replica < job->replica_count; replica++) {
        Resources each = work_replica(job, replica);
        if (job->nodes[replica] != node)
            continue;
        left->cpu_milli += sign * each.cpu_milli;
        left->memory_mib += sign * each.memory_mib;
        left->residents -= sign;
        left->loners -= sign * each.alone;
        for (size_t i = 0; i < card_count(each); i++)
            left->gpu_milli[job->gpus[replica][i]] += sign * MIN(each.gpu_milli, MILLI);
    }
}

static Free free_on(const World *world, NodeId node, bool once_stopped)
{
    const NodeSpec *spec = &world->machines[node].spec;
    Free left = {spec->cpu_milli, spec->memory_mib};
    for (size_t i = 0; i < spec->gpu_count; i++)
        left.gpu_milli[i] = MILLI;
    EACH_WORK(job, world)
        if (job->stage == RUNNING || (job->stage == STOPPING && !once_stopped))
            add_job(&left, job, node, -1);
    return left;
}

static bool is_overfull(const Free *left)
{
    bool overfull =
        left->cpu_milli < 0 || left->memory_mib < 0 || (left->loners && left->residents > 1);
    for (size_t i = 0; i < GPUS; i++)
        overfull |= left->gpu_milli[i] < 0;
    return overfull;
}

static bool accepts(const Work *job, PoolId pool)
{
    return !job->spec.pool_count || job->pools[0] == pool ||
           (job->spec.pool_count > 1 && job->pools[1] == pool);
}

static bool is_usable(const World *world, NodeId node, int32_t gpu)
{
    const Machine *machine = &world->machines[node];
    Drain drain = machine->drain;
    bool drained = machine->spec.drain_count && drain.from <= world->now &&
                   world->now < drain.until && (drain.gpu == NO_ID || drain.gpu == gpu);
    return !drained && !machine->gpus[gpu].failed;
}

static bool fits(const World *world, const Work *job, NodeId node, PoolId pool, const Free *left)
{
    const NodeSpec *spec = &world->machines[node].spec;
    Resources need = job->sets[0].each;
    size_t cards = 0;
    for (size_t i = 0; i < spec->gpu_count; i++)
        cards += spec->gpus[i].pool == pool && is_usable(world, node, (int32_t)i) &&
                 left->gpu_milli[i] >= MIN(need.gpu_milli, MILLI);
    TeamId only = world->pools[pool].dedicated_to;
    if ((need.alone ? left->residents : left->loners) ||
        (only != NO_ID && !world_is_under(world, job->spec.team, only)))
        return false;
    return !spec->closed && world_allows(job->sets[0].constraint, node) && cards &&
           cards >= card_count(need) && need.cpu_milli <= left->cpu_milli &&
           need.memory_mib <= left->memory_mib;
}

static int64_t own_gpus(const World *world, TeamId team, PoolId pool)
{
    int64_t gpus = world->terms[team].guarantees[pool].gpus;
    for (size_t child = 0; child < world->config.team_count; child++)
        gpus -= world->teams[child].parent == team ? world->terms[child].guarantees[pool].gpus : 0;
    return gpus;
}

static bool ranks_before(const World *world, const Work *a, const Work *b)
{
    if (a->spec.is_heir != b->spec.is_heir)
        return a->spec.is_heir;
    if (a->spec.priority != b->spec.priority)
        return a->spec.priority > b->spec.priority;
    if (world->teams[a->spec.team].least_served_first && a->spec.user != b->spec.user)
        return false; /* the scenarios judge that order */
    return a->spec.submitted_at != b->spec.submitted_at
               ? a->spec.submitted_at < b->spec.submitted_at
               : a < b;
}

static bool has_a_place(ReasonCode code)
{
    return code == REASON_VICTIMS_STOPPING || code == REASON_MIN_RUNTIME || code == REASON_HOLDING;
}

/* fits() doesn't know what more these ask of a place. */
static bool is_particular(const Work *job)
{
    return job->sets[0].each.alone || job->spec.topology.need == TOGETHER_REQUIRED;
}

static size_t count_claims(const World *world, Engine *engine)
{
    size_t count = 0;
    EACH_WORK(job, world)
        count += job->stage == WAITING && has_a_place(engine_job(engine, job->spec.id).reason.code);
    return count;
}

static bool has_limits(const World *world)
{
    for (size_t team = 0; team < world->config.team_count; team++) {
        const Guarantee *owned = world->terms[team].guarantees;
        if (world->teams[team].limit_count || world->teams[team].user_limit_count ||
            owned[0].lend_limit_milli < UNLIMITED ||
            (world->config.pool_count > 1 && owned[1].lend_limit_milli < UNLIMITED))
            return true;
    }
    return false;
}

/* ---- Each decision ---- */

static void set_tier(const World *world, Work *job, Tier tier)
{
    JobClass barred = tier == TIER_GUARANTEED ? CLASS_OPPORTUNISTIC : CLASS_PROTECTED;
    REQUIRE(world, job, job->spec.class != barred || job->spec.is_extra,
            "runs in a tier that its class rules out");
    job->tier = tier;
}

static void record_replica(World *world, Work *job, size_t replica, Placement placement)
{
    const NodeSpec *node = &world->machines[placement.node].spec;
    int32_t constraint = job->sets[replica >= (size_t)job->sets[0].count].constraint;
    REQUIRE(world, job, !node->closed && world_allows(constraint, placement.node),
            "starts on a node that it may not use");
    Resources *each = &job->sets[replica >= (size_t)job->sets[0].count].each;
    if (each->alone && each->gpu_milli) {
        int64_t all_milli = 0;
        for (size_t i = 0; i < node->gpu_count; i++)
            all_milli += node->gpus[i].pool == node->gpus[placement.gpus[0]].pool ? MILLI : 0;
        each->gpu_milli = MAX(each->gpu_milli, all_milli);
    }
    REQUIRE(world, job, placement.gpu_count == card_count(work_replica(job, replica)),
            "gets another number of GPUs than it asked for");
    job->nodes[replica] = placement.node;
    for (size_t i = 0; i < placement.gpu_count; i++) {
        GpuSpec gpu = node->gpus[placement.gpus[i]];
        REQUIRE(world, job,
                is_usable(world, placement.node, placement.gpus[i]) && accepts(job, gpu.pool),
                "gets a GPU that it can't use");
        REQUIRE(world, job, job->pool == NO_ID || job->pool == gpu.pool, "spans pools");
        job->pool = gpu.pool;
        job->gpus[replica][i] = placement.gpus[i];
    }
}

static void on_start(World *world, Engine *engine, Work *job, const Decision *decision)
{
    REQUIRE(world, job, job->stage == WAITING, "starts while not waiting");
    job->pool = NO_ID;
    for (size_t i = 0; i < job->replica_count; i++)
        record_replica(world, job, i, engine_job_replica(engine, job->spec.id, i));
    set_tier(world, job, decision->tier);
    REQUIRE(world, job, (job->tier == TIER_BORROWED) == (decision->ownership.code != REASON_NONE),
            "isn't told why it borrows");
    job->stage = RUNNING;
    job->started_at = job->saved_at = world->now;
    job->must_start_by = NEVER;
    job->told = REASON_NONE;
    check_controls_on_start(world, job);
    for (size_t replica = 0; replica < job->replica_count; replica++) {
        Free left = free_on(world, job->nodes[replica], false);
        REQUIRE(world, job, !is_overfull(&left), "is given what another job has");
    }
}

static bool outranks_in_team(const Work *claimant, const Work *job)
{
    return claimant->spec.team == job->spec.team && claimant->spec.priority > job->spec.priority;
}

static void on_tier(World *world, Work *job, const Decision *decision)
{
    REQUIRE(world, job, job->stage == RUNNING && job->tier != decision->tier, "changes no tier");
    const Work *core = work_core(world, job);
    bool had_booking = false;
    for (size_t i = 0; i < world->config.booking_count; i++)
        had_booking |= world->bookings[i].team == job->spec.team &&
                       world->bookings[i].pool == job->pool && world->bookings[i].from < world->now;
    if (decision->reason.code == REASON_CORE_BORROWS)
        REQUIRE(world, job, core && (core->stage != RUNNING || core->tier == TIER_BORROWED),
                "is demoted for a core that is guaranteed");
    else if (decision->tier == TIER_BORROWED && decision->reason.job == NO_ID)
        REQUIRE(world, job, had_booking, "loses its guarantee for no cause (rule 3)");
    else if (decision->tier == TIER_BORROWED)
        REQUIRE(world, job,
                !job->spec.is_heir && outranks_in_team(&world->jobs[decision->reason.job], job),
                "loses its guarantee to no higher priority of its team (rules 3, 4)");
    set_tier(world, job, decision->tier);
}

static void check_right_to_preempt(const World *world, const Work *job, const Work *claimant,
                                   ReasonCode code)
{
    const Rules *rules = &world->config.rules;
    REQUIRE(world, job, job->tier == TIER_BORROWED || outranks_in_team(claimant, job),
            "is guaranteed, yet preempted (rule 3)");
    REQUIRE(world, job,
            claimant->spec.class != CLASS_OPPORTUNISTIC || job->spec.class == CLASS_OPPORTUNISTIC ||
                (claimant->spec.is_extra && claimant->spec.team != job->spec.team &&
                 code == REASON_RECLAIM),
            "is preempted for an opportunistic job");
    bool owns = own_gpus(world, claimant->spec.team, 0) ||
                own_gpus(world, claimant->spec.team, 1) ||
                controls_booked_gpus(world, claimant->spec.team, NO_ID);
    bool may_rebalance = claimant->spec.team != job->spec.team &&
                         world->now >= claimant->queued_at + rules->rebalance_after &&
                         world->now - job->saved_at <= rules->max_loss;
    REQUIRE(world, job,
            (code == REASON_RECLAIM && owns) ||
                (code == REASON_PRIORITY && outranks_in_team(claimant, job)) ||
                (code == REASON_YIELD && job->spec.class == CLASS_OPPORTUNISTIC) ||
                (code == REASON_REBALANCE && may_rebalance),
            "is preempted under a rule that doesn't apply");
}

static bool follows_its_core(const World *world, const Work *job)
{
    const Work *core = work_core(world, job);
    return core && core->stage == STOPPING && core->noticed_at == world->now;
}

static void on_preempt(World *world, Work *job, const Decision *decision)
{
    REQUIRE(world, job, job->stage == RUNNING, "is preempted twice (rule 14)");
    REQUIRE(world, job, job->spec.class != CLASS_PROTECTED, "is protected, yet preempted");
    REQUIRE(world, job, decision->reason.until == world->now + work_grace(world, job),
            "gets the wrong deadline (rule 13)");
    REQUIRE(world, job,
            job->spec.class != CLASS_STANDARD ||
                world->now >= job->started_at + world->config.rules.min_runtime,
            "is preempted before min_runtime (rule 13)");
    if (decision->reason.code == REASON_BOOKING) {
        REQUIRE(world, job,
                (job->tier == TIER_BORROWED || follows_its_core(world, job)) &&
                    controls_keep_free(world),
                "is preempted for a booking that has no right to");
    } else if (!follows_its_core(world, job)) {
        Work *claimant = &world->jobs[decision->reason.job];
        REQUIRE(world, job, claimant->stage == WAITING,
                "is preempted for a job that isn't waiting (rule 11)");
        check_right_to_preempt(world, job, claimant, decision->reason.code);
        if (decision->reason.code == REASON_RECLAIM)
            claimant->must_start_by = world->now + world->config.rules.max_grace;
    }
    job->stage = STOPPING;
    job->noticed_at = world->now;
    job->deadline = decision->reason.until;
    job->notices++;
    job->lost_ms += world->now - job->saved_at;
    world->had_straggler |= job->stop_delay > world->config.rules.grace;
}

/* ---- The pass as a whole ---- */

/* Whether the claimant's place would be overfull once the victims have gone, but for `spared`. */
static bool place_is_overfull(const World *world, Engine *engine, Work claimant, const Work *spared)
{
    for (size_t replica = 0; replica < claimant.replica_count; replica++) {
        Placement place = engine_job_replica(engine, claimant.spec.id, replica);
        claimant.nodes[replica] = place.node;
        for (size_t i = 0; i < place.gpu_count; i++)
            claimant.gpus[replica][i] = place.gpus[i];
    }
    bool overfull = false;
    for (size_t replica = 0; replica < claimant.replica_count; replica++) {
        Free left = free_on(world, claimant.nodes[replica], true);
        add_job(&left, &claimant, claimant.nodes[replica], -1);
        if (spared)
            add_job(&left, spared, claimant.nodes[replica], -1);
        overfull |= is_overfull(&left);
    }
    return overfull;
}

/* Judged where one job claims alone and no limit has a say. */
static void check_no_victim_is_needless(const World *world, Engine *engine, Decisions decisions)
{
    for (size_t i = 0; i < decisions.count; i++)
        if (decisions.items[i].kind == DECISION_START)
            return;
    if (has_limits(world) || world->had_trouble || world->had_straggler ||
        controls_keep_free(world) || count_claims(world, engine) != 1)
        return;
    /* A core is chosen for its own GPUs, and its extras go with it. */
    for (size_t i = 0; i < decisions.count; i++)
        if (decisions.items[i].kind == DECISION_PREEMPT &&
            follows_its_core(world, &world->jobs[decisions.items[i].job]))
            return;
    for (const Decision *at = decisions.items; at != decisions.items + decisions.count; at++) {
        if (at->kind != DECISION_PREEMPT)
            continue;
        const Work *victim = &world->jobs[at->job];
        const Work *claimant = &world->jobs[at->reason.job];
        if (!engine_job(engine, at->reason.job).has_place || claimant->sets[0].each.alone ||
            claimant->sets[1].each.alone)
            continue;
        REQUIRE(world, victim, !place_is_overfull(world, engine, *claimant, NULL),
                "is preempted for an incomplete plan (rule 11)");
        REQUIRE(world, victim, place_is_overfull(world, engine, *claimant, victim),
                "isn't in its claimant's way (rule 12)");
        if (claimant->replica_count > 1 || work_gpu_milli(claimant) < MILLI)
            continue;
        NodeId node = engine_job_replica(engine, at->reason.job, 0).node;
        Free left = free_on(world, node, true);
        add_job(&left, victim, node, -1);
        REQUIRE(world, victim, !fits(world, claimant, node, at->reason.pool, &left),
                "could have been spared (rule 12)");
    }
}

static void check_quotas(const World *world, const Work *job)
{
    int64_t guaranteed = 0;
    int64_t of_user = 0;
    int64_t of_family[TEAMS] = {0};
    TeamId team = job->spec.team;
    EACH_WORK(other, world) {
        int64_t milli = other->stage == RUNNING ? work_gpu_milli(other) : 0;
        if (other->spec.team == team && other->pool == job->pool && other->tier == TIER_GUARANTEED)
            guaranteed += milli;
        of_user += other->spec.team == team && other->spec.user == job->spec.user ? milli : 0;
        for (TeamId head = 0; head < TEAMS; head++)
            of_family[head] += world_is_under(world, other->spec.team, head) ? milli : 0;
    }
    REQUIRE(world, job,
            job->pool == NO_ID || guaranteed <= (own_gpus(world, team, job->pool) +
                                                 controls_booked_gpus(world, team, job->pool)) *
                                                    MILLI,
            "its team has more guaranteed than it owns (rule 2)");
    REQUIRE(world, job,
            !world->teams[team].user_limit_count || job->spec.user == NO_ID ||
                of_user <= world->terms[team].user_limit.gpu_milli,
            "its user is over the limit (rule 7)");
    for (; team != NO_ID; team = world->teams[team].parent)
        REQUIRE(world, job,
                !world->teams[team].limit_count || controls_have_booked(world, team) ||
                    of_family[team] <= world->terms[team].limit.gpu_milli,
                "its team is over the limit (rule 7)");
}

static void check_is_not_idly_waiting(const World *world, Engine *engine, const Work *job)
{
    ReasonCode code = engine_job(engine, job->spec.id).reason.code;
    REQUIRE(world, job, code != REASON_NONE && job->told != REASON_NONE, "waits with no reason");
    bool names_a_limit =
        code == REASON_TEAM_LIMIT || code == REASON_USER_LIMIT || code == REASON_LEND_LIMIT;
    REQUIRE(world, job, !names_a_limit || has_limits(world), "is told of a limit that nobody has");
    REQUIRE(world, job,
            code != REASON_LOST_TOO_MUCH ||
                (job->notices > 1 && job->lost_ms >= world->config.rules.stop_borrowing_after),
            "is kept from borrowing, though it has lost little");
    if (job->replica_count > 1 || job->spec.class == CLASS_PROTECTED ||
        code == REASON_LOST_TOO_MUCH || count_claims(world, engine) || is_particular(job))
        return;
    const Work *core = work_core(world, job);
    REQUIRE(world, job, (code == REASON_CORE_WAITS) == (core && core->stage != RUNNING),
            "is told wrongly whether its core runs");
    REQUIRE(world, job, code != REASON_BOOKED || controls_keep_free(world),
            "is told of a booking that keeps nothing free");
    REQUIRE(world, job,
            code != REASON_BUDGET_SPENT ||
                controls_are_restrained(world, job->spec.team, TIER_BORROWED),
            "is told of a budget that isn't spent");
    /* It is not told of a booking in a pool that a limit shuts it out of anyway. */
    bool may_be_shut_out =
        has_limits(world) && controls_keep_free(world) && accepts(job, 0) && accepts(job, 1);
    if (code == REASON_CORE_WAITS || code == REASON_BOOKED || code == REASON_BUDGET_SPENT ||
        (may_be_shut_out && world->config.pool_count > 1))
        return;
    for (NodeId node = 0; node < (NodeId)world->machine_count; node++) {
        Free left = free_on(world, node, false);
        for (PoolId pool = 0; pool < (PoolId)world->config.pool_count; pool++)
            REQUIRE(world, job,
                    names_a_limit || !accepts(job, pool) || (core && core->pool != pool) ||
                        !fits(world, job, node, pool, &left),
                    "waits beside GPUs that it could use (rule 7)");
    }
}

/* A job that asks for nothing but whole GPUs, no more than its team's largest piece. */
static bool plainly_fits_alone(const World *world, Engine *engine, const Work *job, PoolId pool)
{
    const PodSet *set = &job->sets[0];
    if (job->replica_count > 1 || set->constraint || is_particular(job) || set->each.cpu_milli ||
        set->each.memory_mib || set->each.gpu_milli < MILLI ||
        job->spec.class == CLASS_OPPORTUNISTIC || !accepts(job, pool) || world->had_trouble ||
        world->had_straggler || has_limits(world))
        return false;
    g_autoptr(GArray) holdings = engine_private_cluster(engine, job->spec.team, pool);
    return holdings->len && set->each.gpu_milli <= g_array_index(holdings, Holding, 0).gpus * MILLI;
}

static void check_nobody_is_overtaken(const World *world, Engine *engine, const Work *job)
{
    EACH_WORK(earlier, world) {
        if (earlier->stage != WAITING || earlier->spec.team != job->spec.team ||
            !ranks_before(world, earlier, job) || earlier->queued_at > job->queued_at ||
            !plainly_fits_alone(world, engine, earlier, job->pool))
            continue;
        if (earlier->spec.class == CLASS_PROTECTED && job->spec.class != CLASS_PROTECTED &&
            controls_booked_gpus(world, job->spec.team, job->pool))
            continue; /* it waits for no booked GPUs */
        REQUIRE(world, job, job->told_of_a_place || earlier->told_of_a_place,
                "takes the guarantee ahead of an earlier job (rule 5)");
    }
}

void check_decisions(World *world, Engine *engine, Decisions decisions)
{
    const Decision *end = decisions.items + decisions.count;
    for (const Decision *at = decisions.items; at != end; at++) {
        if (at->kind == DECISION_SHORTFALL) {
            REQUIRE(world, NULL, world->had_trouble, "a shortfall with all GPUs healthy (rule 6)");
            continue;
        }
        Work *job = &world->jobs[at->job];
        if (at->kind == DECISION_START)
            on_start(world, engine, job, at);
        else if (at->kind == DECISION_TIER)
            on_tier(world, job, at);
        else if (at->kind == DECISION_PREEMPT)
            on_preempt(world, job, at);
        else
            job->told = at->reason.code;
        if (at->kind == DECISION_WAIT)
            job->told_of_a_place |= has_a_place(at->reason.code);
    }
    check_no_victim_is_needless(world, engine, decisions);
    for (const Decision *at = decisions.items; at != end; at++)
        if (at->kind == DECISION_START && at->tier == TIER_GUARANTEED)
            check_nobody_is_overtaken(world, engine, &world->jobs[at->job]);
    EACH_WORK(job, world) {
        if (job->stage == RUNNING)
            check_quotas(world, job);
        if (job->stage == WAITING)
            check_is_not_idly_waiting(world, engine, job);
    }
}

void check_owners_have_started(const World *world)
{
    EACH_WORK(job, world) {
        bool excused = world->had_trouble || world->had_straggler || world->restart_at < NEVER ||
                       world->reconfigure_at < NEVER || world->config.booking_count ||
                       job->spec.is_extra;
        EACH_WORK(other, world)
            excused |= outranks_in_team(other, job) ||
                       (other->spec.is_heir && other->spec.team == job->spec.team);
        REQUIRE(world, job, job->stage != WAITING || world->now < job->must_start_by || excused,
                "still waits for the GPUs that were freed for it (rules 11, 14)");
    }
}

/* ---- Sharing safety ---- */

static void note_deadlines(Decisions decisions, Millis deadlines[JOBS])
{
    for (size_t i = 0; i < decisions.count; i++)
        if (decisions.items[i].kind == DECISION_PREEMPT)
            deadlines[decisions.items[i].job] = decisions.items[i].reason.until;
}

void check_private_cluster(const World *world, Engine *engine, TeamId team)
{
    PoolId pool = (PoolId)(world->now / MINUTE_MS % (Millis)world->config.pool_count);
    g_autoptr(GArray) holdings = engine_private_cluster(engine, team, pool);
    g_autofree PodSet *sets = g_new0(PodSet, holdings->len + 1);
    int64_t gpus = 0;
    for (size_t i = 0; i < holdings->len; i++) {
        sets[i] = (PodSet){1, {g_array_index(holdings, Holding, i).gpus * MILLI}};
        gpus += g_array_index(holdings, Holding, i).gpus;
    }
    REQUIRE(world, NULL, gpus == own_gpus(world, team, pool),
            "a private cluster has the wrong size");
    if (!gpus || world->had_trouble || controls_are_restrained(world, team, TIER_GUARANTEED))
        return;

    g_autoptr(Engine) copy = engine_copy(engine);
    Millis deadlines[JOBS];
    EACH_WORK(job, world) {
        deadlines[job->spec.id] = job->stage == STOPPING ? world->now : NEVER;
        if (job->stage == WAITING || (job->stage == RUNNING && job->spec.team == team))
            engine_remove(copy, job->spec.id, world->now);
    }
    JobSpec all = {JOBS,  team, NO_ID, CLASS_PROTECTED, 0, world->now, NEVER,
                   &pool, 1,    sets,  holdings->len};
    REQUIRE(world, NULL, !engine_submit(copy, &all, world->now).code,
            "an owner is refused its own");
    Millis latest = world->now + world->config.rules.min_runtime + world->config.rules.max_grace;
    for (Millis now = world->now; engine_job(copy, JOBS).state != JOB_RUNNING;) {
        REQUIRE(world, NULL, now <= latest, "an owner can't get its private cluster (rules 1, 2)");
        for (JobId id = 0; id < JOBS; id++) {
            if (deadlines[id] <= now) {
                engine_remove(copy, id, now);
                deadlines[id] = NEVER;
            }
        }
        note_deadlines(engine_schedule(copy, now), deadlines);
        now = engine_next_timer(copy);
        for (JobId id = 0; id < JOBS; id++)
            now = MIN(now, deadlines[id]);
    }
}
