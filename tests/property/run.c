/* Plays random worlds through the engine, with the checker after every step.
 *
 * GPUAAS_SEED=N replays one world and prints its decisions; GPUAAS_WORLDS=N plays more of them. */
#include "../unit/unit.h"
#include "world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEFAULT_WORLDS = 400,
    MOST_STEPS = 20000,
    HANG_SECONDS = 120
};

typedef struct {
    World world;
    Engine *engine;
    Engine *twin; /* a copy that gets the same events, once made */
    bool verbose;
} Play;

#define TELL_BOTH(play, event, ...) \
    (event((play)->engine, __VA_ARGS__), \
     (play)->twin ? (void)event((play)->twin, __VA_ARGS__) : (void)0)

static Millis finishes_at(const Work *job)
{
    return job->started_at + job->duration;
}

static void requeue(Play *play, Work *job)
{
    job->stage = WAITING;
    job->queued_at = play->world.now;
    job->told_of_a_place = false;
    TELL_BOTH(play, engine_requeue, job->spec.id, play->world.now);
}

static void advance_job(Play *play, Work *job)
{
    Millis now = play->world.now;
    bool present = job->stage != UNBORN && job->stage != GONE;
    const Work *core = work_core(&play->world, job);
    bool orphaned = core && core->stage == GONE;
    bool stops = (job->stage == STOPPING && job->noticed_at + job->stop_delay <= now) ||
                 (job->stage == RUNNING && core && core->stage == WAITING);
    if (orphaned && !present) {
        job->stage = GONE;
    } else if ((job->stage == RUNNING && finishes_at(job) <= now) ||
               (present && job->cancel_at <= now) || orphaned) {
        job->stage = GONE;
        TELL_BOTH(play, engine_remove, job->spec.id, now);
    } else if (stops) {
        requeue(play, job);
    } else if (job->stage == RUNNING && job->saved_at + job->checkpoint_every <= now) {
        job->saved_at = now;
        TELL_BOTH(play, engine_checkpoint, job->spec.id, now);
    } else if (job->stage == UNBORN && job->spec.submitted_at <= now) {
        job->stage = engine_check(play->engine, &job->spec).code ? GONE : WAITING;
        job->queued_at = now;
        TELL_BOTH(play, engine_submit, &job->spec, now);
    }
}

static Millis next_for_job(const Work *job)
{
    switch (job->stage) {
    case UNBORN:
        return job->spec.submitted_at;
    case WAITING:
        return MIN(job->cancel_at, job->must_start_by);
    case RUNNING:
        return MIN(job->cancel_at, MIN(finishes_at(job), job->saved_at + job->checkpoint_every));
    case STOPPING:
        return MIN(job->cancel_at, job->noticed_at + job->stop_delay);
    default:
        return NEVER;
    }
}

/* By turns the node dies, is cordoned, or loses a GPU. */
static void advance_machine(Play *play, NodeId node)
{
    World *world = &play->world;
    Machine *machine = &world->machines[node];
    world->had_trouble |= machine->spec.drain_count;
    bool breaks = machine->trouble_at <= world->now;
    if (!breaks && machine->mended_at > world->now)
        return;
    *(breaks ? &machine->trouble_at : &machine->mended_at) = NEVER;
    world->had_trouble = true;
    *(node % 3 == 2 ? &machine->gpus[0].failed : &machine->spec.closed) = breaks;
    TELL_BOTH(play, engine_set_node, node, &machine->spec);
    for (Work *job = world->jobs; breaks && node % 3 == 0 && job < world->jobs + JOBS; job++)
        for (size_t i = 0; i < job->replica_count; i++)
            if ((job->stage == RUNNING || job->stage == STOPPING) && job->nodes[i] == node)
                requeue(play, job);
}

static void restore(Engine *engine, const Work *job)
{
    Placement placement[REPLICAS];
    for (size_t i = 0; i < job->replica_count; i++) {
        size_t cards = (size_t)((work_replica(job, i).gpu_milli + MILLI - 1) / MILLI);
        placement[i] = (Placement){job->nodes[i], job->gpus[i], cards};
    }
    Millis deadline = job->stage == STOPPING ? job->deadline : NEVER;
    engine_restore(engine, &job->spec,
                   &(Run){job->tier, placement, job->started_at, job->saved_at, deadline});
}

static void restart(Play *play)
{
    World *world = &play->world;
    g_clear_pointer(&play->twin, engine_destroy);
    engine_destroy(play->engine);
    play->engine = world_create_engine(world);
    for (Work *job = world->jobs; job < world->jobs + JOBS; job++)
        if (job->stage == RUNNING || job->stage == STOPPING)
            restore(play->engine, job);
    for (Work *job = world->jobs; job < world->jobs + JOBS; job++)
        if (job->stage == WAITING && engine_submit(play->engine, &job->spec, job->queued_at).code)
            job->stage = GONE;
    for (Work *job = world->jobs; job < world->jobs + JOBS; job++)
        advance_job(play, job);
}

static bool comes_now(const World *world, Millis moment, Millis previous)
{
    return previous < moment && moment <= world->now;
}

static bool same_reason(const Reason *a, const Reason *b)
{
    return a->code == b->code && a->job == b->job && a->until == b->until &&
           a->available == b->available;
}

static void check_twin_agrees(const Play *play, Decisions decisions)
{
    Decisions others = engine_schedule(play->twin, play->world.now);
    bool same = others.count == decisions.count;
    for (size_t i = 0; same && i < decisions.count; i++) {
        const Decision *a = &decisions.items[i];
        const Decision *b = &others.items[i];
        same = a->kind == b->kind && a->job == b->job && a->tier == b->tier &&
               same_reason(&a->reason, &b->reason);
        if (same && a->kind == DECISION_START)
            same = engine_job_replica(play->engine, a->job, 0).node ==
                   engine_job_replica(play->twin, a->job, 0).node;
    }
    REQUIRE(&play->world, NULL, same, "a copy decides differently");
}

static void print_decisions(const Play *play, Decisions decisions)
{
    static const char *const KINDS[] = {"start", "wait", "preempt", "tier", "shortfall"};
    for (const Decision *at = decisions.items; at != decisions.items + decisions.count; at++) {
        fprintf(stderr, "%6g min: %-7s job %2d tier %d reason %d for %d",
                (double)play->world.now / MINUTE_MS, KINDS[at->kind], (int)at->job, at->tier,
                at->reason.code, (int)at->reason.job);
        const Work *job = &play->world.jobs[MAX(at->job, 0)];
        fprintf(stderr, "; team %d class %d priority %d:", job->spec.team, job->spec.class,
                job->spec.priority);
        for (size_t i = 0; i < job->replica_count; i++)
            fprintf(stderr, " %g@%d", (double)work_replica(job, i).gpu_milli / MILLI,
                    at->kind == DECISION_START ? engine_job_replica(play->engine, at->job, i).node
                                               : NO_ID);
        fputc('\n', stderr);
    }
}

static void print_world(const World *world)
{
    fprintf(stderr, "restart at %g min, new policy at %g\n", (double)world->restart_at / MINUTE_MS,
            (double)world->reconfigure_at / MINUTE_MS);
    for (const Machine *at = world->machines; at != world->machines + world->machine_count; at++)
        fprintf(stderr, "node %td: %zu GPUs of pool %d\n", at - world->machines, at->spec.gpu_count,
                at->gpus[0].pool);
    for (size_t team = 0; team < world->config.team_count; team++)
        fprintf(stderr, "team %zu under %d owns %d + %d, in pieces of %d\n", team,
                world->teams[team].parent, (int)world->terms[team].guarantees[0].gpus,
                (int)world->terms[team].guarantees[1].gpus,
                world->terms[team].guarantees[0].shape.gpus);
    for (const Booking *at = world->bookings; at != world->bookings + world->config.booking_count;
         at++)
        fprintf(stderr, "team %d books %d of pool %d from %d to %d min\n", at->team, (int)at->gpus,
                at->pool, (int)(at->from / MINUTE_MS), (int)(at->until / MINUTE_MS));
}

static void step(Play *play, Millis previous)
{
    World *world = &play->world;
    for (NodeId node = 0; node < (NodeId)world->machine_count; node++)
        advance_machine(play, node);
    for (Work *job = world->jobs; job < world->jobs + JOBS; job++)
        advance_job(play, job);
    if (comes_now(world, world->reconfigure_at, previous))
        TELL_BOTH(play, engine_configure, &world->config);
    if (comes_now(world, world->restart_at, previous))
        restart(play);
    for (TeamId team = 0; team < (TeamId)world->config.team_count; team++)
        if (world->terms[team].restrained_from <= world->now)
            TELL_BOTH(play, engine_restrain, team, world->terms[team].restraint,
                      world->terms[team].restrained_until);
    if (comes_now(world, world->copy_at, previous))
        play->twin = engine_copy(play->engine);

    Decisions decisions = engine_schedule(play->engine, world->now);
    if (play->verbose)
        print_decisions(play, decisions);
    if (play->twin)
        check_twin_agrees(play, decisions);
    check_decisions(world, play->engine, decisions);
    check_controls(world, play->engine);
    REQUIRE(world, NULL, engine_next_timer(play->engine) > world->now, "a timer is left due");
}

static Millis next_event(Play *play)
{
    World *world = &play->world;
    Millis next = engine_next_timer(play->engine);
    for (size_t node = 0; node < world->machine_count; node++)
        next = MIN(next, MIN(world->machines[node].trouble_at, world->machines[node].mended_at));
    for (const Work *job = world->jobs; job < world->jobs + JOBS; job++)
        if (job->stage != WAITING || next_for_job(job) > world->now)
            next = MIN(next, next_for_job(job));
    for (size_t team = 0; team < world->config.team_count; team++)
        if (world->terms[team].restrained_from > world->now)
            next = MIN(next, world->terms[team].restrained_from);
    return next;
}

/* Admission judges a gang's sets one by one, and a private cluster by its shape alone. */
static bool may_never_fit(const Work *job)
{
    bool is_choosy = job->sets[0].constraint || job->sets[0].each.alone ||
                     job->spec.topology.need == TOGETHER_REQUIRED;
    return job->spec.set_count > 1 || job->spec.is_extra ||
           (job->spec.class == CLASS_PROTECTED && is_choosy);
}

static void play_world(uint32_t seed, bool verbose)
{
    g_autofree Play *play = g_new0(Play, 1);
    World *world = &play->world;
    world_generate(world, seed);
    play->engine = world_create_engine(world);
    play->verbose = verbose;
    if (verbose)
        print_world(world);
    Millis previous = -1;
    for (int steps = 0; world->now < NEVER; steps++) {
        REQUIRE(world, NULL, steps < MOST_STEPS, "jobs take turns for ever (rule 15)");
        step(play, previous);
        previous = world->now;
        Millis next = next_event(play);
        if (next > world->now)
            check_owners_have_started(world);
        if (steps % 4 == 0)
            check_private_cluster(world, play->engine,
                                  (TeamId)(steps / 4 % world->config.team_count));
        world->now = next;
    }
    EACH_WORK(job, world)
        REQUIRE(world, job, job->stage == GONE || may_never_fit(job),
                "is neither refused nor ever run (rules 10, 18)");
    engine_destroy(play->engine);
    engine_destroy(play->twin);
}

static uint32_t setting(const char *name, uint32_t otherwise)
{
    const char *text = getenv(name);
    return text ? (uint32_t)strtoul(text, NULL, 10) : otherwise;
}

/* The worlds are played in a child, so that the seed is known after a crash or a hang too. */
static void play_worlds(uint32_t first, uint32_t count, bool verbose)
{
    uint32_t *seed =
        mmap(NULL, sizeof *seed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(seed, MAP_FAILED);
    *seed = first;
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        for (; *seed < first + count; ++*seed) {
            alarm(HANG_SECONDS);
            play_world(*seed, verbose);
        }
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (status != 0)
        fail_msg("replay this with GPUAAS_SEED=%u", *seed);
}

TEST(promises_hold_in_random_worlds)
{
    uint32_t count = setting("GPUAAS_WORLDS", getenv("GPUAAS_SEED") ? 1 : DEFAULT_WORLDS);
    play_worlds(setting("GPUAAS_SEED", 1), count, count == 1);
}

/* Each has a coincidence that the first thousands of worlds lack. */
TEST(promises_hold_as_bookings_open_and_end)
{
    static const uint32_t SEEDS[] = {2855, 6552,  7299,  8525,  8865,
                                     9503, 11262, 16566, 35188, 46813};
    for (size_t i = 0; i < G_N_ELEMENTS(SEEDS); i++)
        play_worlds(SEEDS[i], 1, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(promises_hold_in_random_worlds),
                                       cmocka_unit_test(promises_hold_as_bookings_open_and_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
