/* Each world switches features on at random, so that they are met alone and in every mix. */
#include "world.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    GRand *random;
    bool mixed_sizes, cpus, fractions, gangs, priorities, classes, constraints, limits, lending,
        tree, trouble, slow_victims, graces, loners, racks, elastic, heirs, shapes, budgets,
        bookings, dedicated;
} Dice;

static int roll(const Dice *dice, int least, int most)
{
    return g_rand_int_range(dice->random, least, most + 1);
}

static bool one_in(const Dice *dice, int chances)
{
    return roll(dice, 1, chances) == 1;
}

static Millis minutes(const Dice *dice, int least, int most)
{
    return roll(dice, least, most) * MINUTE_MS;
}

static void generate_machine(const World *world, const Dice *dice, Machine *machine, bool first)
{
    size_t count = dice->mixed_sizes ? (size_t)roll(dice, first, 4) * 2 : GPUS;
    PoolId pool = roll(dice, 0, (int)world->config.pool_count - 1);
    bool two_models = dice->mixed_sizes && !dice->dedicated && one_in(dice, 4);
    for (size_t i = 0; i < count; i++)
        machine->gpus[i].pool = two_models ? (PoolId)(i % world->config.pool_count) : pool;
    int64_t cpus = dice->mixed_sizes ? roll(dice, 2, 4) * 16 : 64;
    machine->spec = (NodeSpec){dice->cpus ? cpus * MILLI : UNLIMITED,
                               dice->cpus ? cpus * 1024 : UNLIMITED, machine->gpus, count};
    machine->trouble_at = dice->trouble && one_in(dice, 3) ? minutes(dice, 0, 200) : NEVER;
    machine->mended_at = machine->trouble_at + minutes(dice, 1, 100);
    machine->drain = (Drain){roll(dice, NO_ID, 1), minutes(dice, 0, 200)};
    machine->drain.until = machine->drain.from + minutes(dice, 1, 100);
    machine->spec.drains = &machine->drain;
    machine->spec.drain_count = dice->trouble && one_in(dice, 4);
    machine->rack = roll(dice, one_in(dice, 5) ? NO_ID : 0, 2);
    machine->spec.domains = &machine->rack;
    machine->spec.level_count = 1;
}

/* They may overlap as far as the GPUs that nobody owns allow. */
static void generate_bookings(World *world, const Dice *dice, PoolId pool, int unowned)
{
    for (Millis from = minutes(dice, 40, 150); unowned && world->config.booking_count < BOOKINGS;) {
        Booking booking = {roll(dice, 0, (int)world->config.team_count - 1), pool,
                           roll(dice, 1, unowned), from, from + minutes(dice, 35, 90)};
        world->bookings[world->config.booking_count++] = booking;
        bool overlaps = one_in(dice, 2);
        unowned -= overlaps ? (int)booking.gpus : 0;
        from = overlaps ? from + minutes(dice, 0, 20) : booking.until + minutes(dice, 0, 1);
    }
}

static void generate_guarantees(World *world, const Dice *dice, PoolId pool)
{
    int left = 0;
    for (size_t node = 0; node < world->machine_count; node++)
        for (size_t i = 0; i < world->machines[node].spec.gpu_count; i++)
            left += world->machines[node].gpus[i].pool == pool;
    bool whole_nodes = one_in(dice, 3);
    for (TeamId team = (TeamId)world->config.team_count - 1; team >= 0; team--) {
        int gpus = team == 0 && one_in(dice, 2) ? left : roll(dice, 0, MIN(left, 20));
        gpus -= whole_nodes ? gpus % GPUS : 0;
        if (world->pools[pool].dedicated_to != NO_ID)
            gpus = team == world->pools[pool].dedicated_to ? left : 0;
        left -= gpus;
        Guarantee *own = &world->terms[team].guarantees[pool];
        own->pool = pool;
        if (dice->shapes && one_in(dice, 2))
            own->shape.gpus = 1 << roll(dice, 1, 3);
        own->shape.count = own->shape.gpus ? gpus / own->shape.gpus : 0;
        own->lend_limit_milli =
            dice->lending && one_in(dice, 2) ? roll(dice, 0, 6) * MILLI : UNLIMITED;
        for (TeamId above = team; above != NO_ID; above = world->teams[above].parent)
            world->terms[above].guarantees[pool].gpus += gpus;
    }
    if (dice->bookings)
        generate_bookings(world, dice, pool, left);
}

static void generate_teams(World *world, const Dice *dice)
{
    for (size_t team = 0; team < world->config.team_count; team++)
        world->teams[team] =
            (TeamSpec){.parent = dice->tree ? roll(dice, NO_ID, (int)team - 1) : NO_ID,
                       .weight_milli = roll(dice, 1, 3) * MILLI,
                       .guarantees = world->terms[team].guarantees,
                       .guarantee_count = world->config.pool_count,
                       .limits = &world->terms[team].limit,
                       .limit_count = dice->limits && one_in(dice, 2),
                       .user_limits = &world->terms[team].user_limit,
                       .user_limit_count = dice->limits && one_in(dice, 3),
                       .least_served_first = one_in(dice, 4)};
    for (size_t pool = 0; pool < world->config.pool_count; pool++)
        generate_guarantees(world, dice, (PoolId)pool);
    for (size_t team = 0; team < world->config.team_count; team++) {
        Terms *terms = &world->terms[team];
        int64_t owned = terms->guarantees[0].gpus + terms->guarantees[1].gpus;
        terms->limit.gpu_milli = (owned + roll(dice, 0, 8)) * MILLI;
        terms->user_limit.gpu_milli = roll(dice, 2, 12) * MILLI;
        terms->restraint = dice->budgets ? roll(dice, 0, 2) : RESTRAINT_NONE;
        terms->restrained_from = terms->restraint ? minutes(dice, 0, 200) : NEVER;
        terms->restrained_until = terms->restrained_from + minutes(dice, 1, 100);
    }
}

static PodSet generate_set(const Dice *dice)
{
    static const int SIZES[] = {1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 8, 0};
    PodSet set = {.count = dice->gangs && one_in(dice, 4) ? roll(dice, 2, REPLICAS / SETS) : 1};
    set.each.gpu_milli = SIZES[roll(dice, 0, G_N_ELEMENTS(SIZES) - 1)] * MILLI;
    if (dice->fractions && one_in(dice, 3))
        set.each.gpu_milli = (int64_t)roll(dice, 1, 9) * 100;
    if (dice->cpus) {
        set.each.cpu_milli = roll(dice, 0, 10) * MAX(set.each.gpu_milli, MILLI);
        set.each.memory_mib = roll(dice, 0, 10) * MAX(set.each.gpu_milli, MILLI);
    }
    set.constraint = dice->constraints && one_in(dice, 4) ? roll(dice, 2, 3) : 0;
    set.each.alone = dice->loners && one_in(dice, 6);
    return set;
}

static void generate_job(const World *world, const Dice *dice, Work *job, JobId id)
{
    job->duration = minutes(dice, 1, 120);
    job->spec =
        (JobSpec){.id = id,
                  .team = roll(dice, 0, (int)world->config.team_count - 1),
                  .user = roll(dice, NO_ID, 1),
                  .class = dice->classes && one_in(dice, 2) ? roll(dice, 1, 2) : CLASS_STANDARD,
                  .priority = dice->priorities ? roll(dice, -1, 2) : 0,
                  .submitted_at = minutes(dice, 0, 240),
                  .time_limit = one_in(dice, 2) ? job->duration + minutes(dice, 0, 9) : NEVER,
                  .pools = job->pools,
                  .pool_count = roll(dice, 0, (int)world->config.pool_count),
                  .sets = job->sets,
                  .set_count = dice->gangs && one_in(dice, 6) ? SETS : 1};
    job->spec.grace = dice->graces && one_in(dice, 3) ? minutes(dice, 1, 8) : 0;
    job->spec.topology.need = dice->racks ? roll(dice, 0, 2) : TOGETHER_ANYWHERE;
    job->spec.is_heir = dice->heirs && one_in(dice, 10);
    job->pools[0] = roll(dice, 0, (int)world->config.pool_count - 1);
    job->pools[1] = 1 - job->pools[0];
    for (size_t set = 0; set < job->spec.set_count; set++) {
        job->sets[set] = generate_set(dice);
        job->replica_count += job->sets[set].count;
    }
    /* A slow victim may outlive its deadline. */
    job->stop_delay = dice->slow_victims ? MIN(minutes(dice, 0, 3), world->config.rules.grace) : 0;
    job->stop_delay += dice->slow_victims && dice->trouble && one_in(dice, 10) ? 9 * MINUTE_MS : 0;
    job->checkpoint_every = one_in(dice, 3) ? minutes(dice, 5, 30) : NEVER;
    job->cancel_at = one_in(dice, 15) ? job->spec.submitted_at + minutes(dice, 1, 40) : NEVER;
    job->must_start_by = NEVER;
}

/* One more replica for the job before it, or for that one's core. */
static void generate_extra(const World *world, Work *job, JobId id)
{
    *job = world->jobs[id - 1];
    job->spec.core = job->spec.is_extra ? job->spec.core : id - 1;
    job->spec.id = id;
    job->spec.is_extra = true;
    job->spec.is_heir = false;
    job->spec.class = CLASS_OPPORTUNISTIC;
    job->spec.priority = INT32_MIN;
    job->spec.pools = job->pools;
    job->spec.sets = job->sets;
    job->spec.set_count = job->replica_count = 1;
    job->sets[0].count = 1;
}

/* A team that only books shows best whether its GPUs are free in time. */
static void leave_without_jobs(World *world, TeamId team)
{
    for (Work *job = world->jobs; job < world->jobs + JOBS; job++)
        if (job->spec.team == team)
            job->spec.team = (team + 1) % (TeamId)world->config.team_count;
}

void world_generate(World *world, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Dice dice = {random};
    bool *features[] = {&dice.mixed_sizes, &dice.cpus,    &dice.fractions,   &dice.gangs,
                        &dice.priorities,  &dice.classes, &dice.constraints, &dice.limits,
                        &dice.lending,     &dice.tree,    &dice.trouble,     &dice.slow_victims,
                        &dice.graces,      &dice.loners,  &dice.racks,       &dice.elastic,
                        &dice.heirs,       &dice.shapes,  &dice.budgets,     &dice.bookings,
                        &dice.dedicated};
    int rarity = roll(&dice, 2, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        *features[i] = one_in(&dice, rarity);

    *world = (World){
        .seed = seed, .machine_count = roll(&dice, 1, NODES), .is_uniform = !dice.mixed_sizes};
    Rules rules = {.grace = 2 * MINUTE_MS, .teardown = 30 * SECOND_MS, .half_life = HOUR_MS};
    rules.min_runtime = one_in(&dice, 3) ? minutes(&dice, 1, 20) : 0;
    rules.rebalance_after = one_in(&dice, 2) ? minutes(&dice, 0, 40) : NEVER;
    rules.max_loss = minutes(&dice, 5, 90);
    rules.hold_after = one_in(&dice, 2) ? minutes(&dice, 0, 60) : NEVER;
    rules.stop_borrowing_after = one_in(&dice, 3) ? minutes(&dice, 0, 60) : NEVER;
    rules.max_grace = dice.graces ? 6 * MINUTE_MS : rules.grace;
    rules.keep_booked_free = minutes(&dice, 1, 20);
    world->pools[0] = (PoolSpec){MILLI, NO_ID};
    world->pools[1] = (PoolSpec){roll(&dice, 1, 20) * MILLI / 10, NO_ID};
    world->config =
        (EngineConfig){rules,        roll(&dice, 1, POOLS), world->teams, roll(&dice, 1, TEAMS),
                       world->pools, world->bookings};
    if (dice.dedicated)
        world->pools[1].dedicated_to = roll(&dice, 0, (int)world->config.team_count - 1);
    for (size_t node = 0; node < world->machine_count; node++)
        generate_machine(world, &dice, &world->machines[node], node == 0);
    generate_teams(world, &dice);
    for (JobId id = 0; id < JOBS; id++) {
        if (id && dice.elastic && one_in(&dice, 3))
            generate_extra(world, &world->jobs[id], id);
        else
            generate_job(world, &dice, &world->jobs[id], id);
    }
    if (world->config.booking_count && one_in(&dice, 2))
        leave_without_jobs(world, world->bookings[0].team);
    world->restart_at = one_in(&dice, 3) ? minutes(&dice, 0, 300) : NEVER;
    world->reconfigure_at = one_in(&dice, 3) ? minutes(&dice, 0, 300) : NEVER;
    world->copy_at = minutes(&dice, 0, 300);
}

bool world_allows(int32_t constraint, NodeId node)
{
    return !constraint || node % constraint == 0;
}

static bool filter(void *context G_GNUC_UNUSED, int32_t constraint, NodeId node,
                   const Trial *trial G_GNUC_UNUSED)
{
    return world_allows(constraint, node);
}

Engine *world_create_engine(World *world)
{
    Engine *engine = engine_create(&world->config);
    engine_set_node_filter(engine, filter, NULL);
    for (size_t node = 0; node < world->machine_count; node++)
        engine_set_node(engine, (NodeId)node, &world->machines[node].spec);
    return engine;
}

Resources work_replica(const Work *job, size_t replica)
{
    return job->sets[replica >= (size_t)job->sets[0].count].each;
}

int64_t work_gpu_milli(const Work *job)
{
    int64_t milli = 0;
    for (size_t i = 0; i < job->replica_count; i++)
        milli += work_replica(job, i).gpu_milli;
    return milli;
}

const Work *work_core(const World *world, const Work *job)
{
    return job->spec.is_extra ? &world->jobs[job->spec.core] : NULL;
}

Millis work_grace(const World *world, const Work *job)
{
    return CLAMP(job->spec.grace, world->config.rules.grace, world->config.rules.max_grace);
}

bool world_is_under(const World *world, TeamId team, TeamId head)
{
    while (team != NO_ID && team != head)
        team = world->teams[team].parent;
    return team == head;
}

void world_fail(const World *world, const Work *job, const char *what)
{
    fprintf(stderr, "seed %u, at %g min, job %d: %s\n", world->seed, (double)world->now / MINUTE_MS,
            job ? (int)job->spec.id : NO_ID, what);
    _Exit(EXIT_FAILURE);
}
