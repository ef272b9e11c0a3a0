/* Dedicated nodes, racks, elastic jobs, shapes, budgets and bookings, judged from outside. */
#include "world.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument */
#define EACH_BOOKING(booking, world) \
    for (const Booking *booking = (world)->bookings; \
         booking < (world)->bookings + (world)->config.booking_count; booking++)
/* NOLINTEND(bugprone-macro-parentheses) */

int64_t controls_booked_gpus(const World *world, TeamId team, PoolId pool)
{
    int64_t gpus = 0;
    EACH_BOOKING(booking, world)
        if (booking->team == team && (booking->pool == pool || pool == NO_ID) &&
            booking->from <= world->now && world->now < booking->until)
            gpus += booking->gpus;
    return gpus;
}

bool controls_have_booked(const World *world, TeamId head)
{
    bool booked = false;
    EACH_BOOKING(booking, world)
        booked |= world_is_under(world, booking->team, head);
    return booked;
}

bool controls_are_restrained(const World *world, TeamId team, Tier tier)
{
    for (; team != NO_ID; team = world->teams[team].parent) {
        const Terms *terms = &world->terms[team];
        if (terms->restrained_from <= world->now && world->now < terms->restrained_until &&
            (tier == TIER_BORROWED || terms->restraint == RESTRAINT_NO_STARTING))
            return true;
    }
    return false;
}

bool controls_keep_free(const World *world)
{
    const Rules *rules = &world->config.rules;
    bool keep = false;
    EACH_BOOKING(booking, world)
        keep |=
            world->now + rules->min_runtime + rules->max_grace + rules->teardown >= booking->from &&
            world->now < booking->from + rules->keep_booked_free;
    return keep;
}

void check_controls_on_start(const World *world, const Work *job)
{
    const Work *core = work_core(world, job);
    REQUIRE(world, job, !core || core->stage == RUNNING, "starts without its core");
    REQUIRE(world, job,
            !core || job->pool == NO_ID || core->pool == NO_ID || job->pool == core->pool,
            "starts in another pool than its core");
    REQUIRE(world, job,
            job->pool == NO_ID || job->told_of_a_place ||
                !controls_are_restrained(world, job->spec.team, job->tier),
            "starts though its team's budget is spent");
    int32_t rack = world->machines[(core ? core : job)->nodes[0]].rack;
    for (size_t i = 0; i < job->replica_count; i++) {
        const Machine *machine = &world->machines[job->nodes[i]];
        REQUIRE(world, job,
                job->spec.topology.need != TOGETHER_REQUIRED ||
                    (rack != NO_ID && machine->rack == rack),
                "isn't in one rack");
        TeamId only =
            machine->spec.gpu_count ? world->pools[machine->gpus[0].pool].dedicated_to : NO_ID;
        REQUIRE(world, job, only == NO_ID || world_is_under(world, job->spec.team, only),
                "starts on another team's dedicated node");
    }
}

static void check_extras(const World *world)
{
    EACH_WORK(job, world) {
        const Work *core = work_core(world, job);
        if (!core || job->stage != RUNNING)
            continue;
        REQUIRE(world, job, core->stage == RUNNING, "runs on without its core");
        REQUIRE(world, job, job->tier == TIER_BORROWED || core->tier == TIER_GUARANTEED,
                "is guaranteed, and its core is not");
    }
}

static void check_shape(const World *world, Engine *engine, TeamId team, PoolId pool)
{
    Shape shape = world->terms[team].guarantees[pool].shape;
    g_autoptr(GArray) holdings = engine_private_cluster(engine, team, pool);
    for (guint i = 0; i < holdings->len; i++)
        shape.count -= g_array_index(holdings, Holding, i).gpus / MAX(shape.gpus, 1);
    REQUIRE(world, NULL, shape.count <= 0, "a private cluster lacks its shape");
}

static bool may_have_its_booking(const World *world, const Booking *booking)
{
    bool is_limited = false;
    for (TeamId team = booking->team; team != NO_ID; team = world->teams[team].parent)
        is_limited |= world->teams[team].limit_count || world->terms[team].restraint;
    bool has_jobs = false;
    EACH_WORK(job, world)
        has_jobs |= job->spec.team == booking->team;
    return !is_limited && !has_jobs && !world->had_trouble && !world->had_straggler;
}

static void check_booking_is_free(const World *world, Engine *engine, const Booking *booking)
{
    g_autoptr(Engine) copy = engine_copy(engine);
    PodSet set = {(int32_t)booking->gpus, {MILLI}};
    JobSpec spec = {JOBS,  booking->team,  NO_ID, CLASS_STANDARD, 0, world->now,
                    NEVER, &booking->pool, 1,     &set,           1};
    REQUIRE(world, NULL, !engine_submit(copy, &spec, world->now).code, "a booked job is refused");
    engine_schedule(copy, world->now);
    JobStatus status = engine_job(copy, JOBS);
    REQUIRE(world, NULL, status.state == JOB_RUNNING && status.tier == TIER_GUARANTEED,
            "booked GPUs aren't free on the minute");
}

void check_controls(const World *world, Engine *engine)
{
    check_extras(world);
    for (TeamId team = 0;
         !world->now && world->is_uniform && team < (TeamId)world->config.team_count; team++)
        check_shape(world, engine, team, 0);
    EACH_BOOKING(booking, world)
        if (booking->from == world->now && may_have_its_booking(world, booking))
            check_booking_is_free(world, engine, booking);
}
