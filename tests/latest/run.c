/* No "at the latest" is ever missed. The random worlds of tests/property are played without what a
 * bound assumes away, and with jobs that end anywhere from at once to the last allowed moment.
 * Every waiting job is asked for its bound after every pass, and is held to the earliest that it
 * got.
 *
 * GPUAAS_SEED=N plays from that world on, and GPUAAS_WORLDS=N so many. */
#include "../property/world.h"
#include "../unit/unit.h"
#include "engine/outlook.h"

#include <stdlib.h>

enum {
    DEFAULT_WORLDS = 300,
    WORLD_WHERE_A_CLAIM_MOVES = 1237,
};

typedef struct {
    World world;
    Engine *engine;
    GRand *random;
    Millis due[JOBS]; /* of those that have GPUs */
    Millis latest[JOBS];
} Game;

typedef struct {
    int kept;
    int kept_narrowly; /* with less to spare than one handover */
} Tally;

static Millis often_longest(Game *game, Millis longest)
{
    return g_rand_boolean(game->random) ? longest
                                        : g_rand_int_range(game->random, 1, (int32_t)longest + 1);
}

static Millis time_to_go(const World *world, const Work *job)
{
    return work_grace(world, job) + world->config.rules.teardown;
}

static void end(Game *game, Work *job)
{
    if (job->stage != UNBORN && job->stage != GONE)
        engine_remove(game->engine, job->spec.id, game->world.now);
    job->stage = GONE;
    game->latest[job->spec.id] = NEVER;
}

static void submit(Game *game, Work *job)
{
    job->stage = engine_submit(game->engine, &job->spec, game->world.now).code ? GONE : WAITING;
    EACH_WORK(other, &game->world) {
        bool goes_first = job->spec.is_heir || job->spec.priority > other->spec.priority;
        if (other->spec.team == job->spec.team && goes_first && !job->spec.is_extra)
            game->latest[other->spec.id] = NEVER;
    }
}

static void advance(Game *game, Work *job)
{
    Millis now = game->world.now;
    const Work *core = work_core(&game->world, job);
    bool is_due = game->due[job->spec.id] <= now;
    if ((core && core->stage == GONE) || job->cancel_at <= now ||
        (job->stage == RUNNING && is_due)) {
        end(game, job);
    } else if (job->stage == STOPPING && is_due) {
        job->stage = WAITING;
        engine_requeue(game->engine, job->spec.id, now);
    } else if (job->stage == UNBORN && job->spec.submitted_at <= now) {
        submit(game, job);
    }
}

static void follow(Game *game, const Decision *decision, Tally *tally)
{
    World *world = &game->world;
    if (decision->kind != DECISION_START && decision->kind != DECISION_PREEMPT)
        return;
    Work *job = &world->jobs[decision->job];
    Millis *due = &game->due[decision->job];
    if (decision->kind == DECISION_PREEMPT) {
        job->stage = STOPPING;
        *due = MIN(*due, world->now + often_longest(game, time_to_go(world, job)));
        return;
    }
    Millis *latest = &game->latest[decision->job];
    tally->kept += *latest < NEVER;
    tally->kept_narrowly += *latest - world->now < time_to_go(world, job);
    *latest = NEVER;
    job->stage = RUNNING;
    *due = world->now +
           often_longest(game, MIN(job->spec.time_limit + time_to_go(world, job), DAY_MS));
}

static Millis next_moment(const Game *game)
{
    Millis next = engine_next_timer(game->engine);
    EACH_WORK(job, &game->world) {
        if (job->stage == UNBORN)
            next = MIN(next, job->spec.submitted_at);
        if (job->stage == RUNNING || job->stage == STOPPING)
            next = MIN(next, game->due[job->spec.id]);
        if (job->stage != GONE)
            next = MIN(next, job->cancel_at);
    }
    return next;
}

static void check_bounds(Game *game, Millis next)
{
    EACH_WORK(job, &game->world) {
        if (job->stage != WAITING)
            continue;
        Millis *latest = &game->latest[job->spec.id];
        Millis bound = engine_latest_start(game->engine, job->spec.id, game->world.now);
        *latest = MIN(*latest, bound);
        REQUIRE(&game->world, job, *latest >= next, "still waits at its latest start");
    }
}

static void play(uint32_t seed, Tally *tally)
{
    g_autofree Game *game = g_new0(Game, 1);
    g_autoptr(GRand) random = game->random = g_rand_new_with_seed(seed);
    World *world = &game->world;
    world_generate(world, seed);
    for (Work *job = world->jobs; job < world->jobs + JOBS; job++) {
        game->latest[job->spec.id] = NEVER;
        if (seed % 4)
            job->spec.time_limit = MIN(job->duration, 2 * HOUR_MS);
    }
    g_autoptr(Engine) engine = game->engine = world_create_engine(world);
    while (world->now < NEVER) {
        for (Work *job = world->jobs; job < world->jobs + JOBS; job++)
            advance(game, job);
        Decisions decisions = engine_schedule(engine, world->now);
        for (size_t i = 0; i < decisions.count; i++)
            follow(game, &decisions.items[i], tally);
        Millis next = next_moment(game);
        check_bounds(game, next);
        world->now = next;
    }
}

TEST(no_latest_start_is_missed_in_random_worlds)
{
    const char *first = getenv("GPUAAS_SEED");
    const char *count = getenv("GPUAAS_WORLDS");
    uint32_t from = first ? (uint32_t)strtoul(first, NULL, 10) : 1;
    uint32_t worlds = count ? (uint32_t)strtoul(count, NULL, 10) : DEFAULT_WORLDS;
    Tally tally = {0};
    play(WORLD_WHERE_A_CLAIM_MOVES, &tally);
    for (uint32_t seed = from; seed < from + worlds; seed++)
        play(seed, &tally);
    print_message("%d bounds kept, %d of them narrowly\n", tally.kept, tally.kept_narrowly);
    assert_true(worlds < DEFAULT_WORLDS || (tally.kept > (int)worlds && tally.kept_narrowly > 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_latest_start_is_missed_in_random_worlds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
