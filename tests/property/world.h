/* A random cluster with its policy and jobs, and the test's own record of what runs where. The
 * record is kept from the engine's decisions alone, and shares no code with the engine. */
#pragma once

#include "engine/engine.h"

enum {
    POOLS = 2,
    NODES = 10,
    GPUS = 8,
    TEAMS = 5,
    JOBS = 70,
    SETS = 2,
    BOOKINGS = 2,
    REPLICAS = 6
};

typedef enum {
    UNBORN,
    WAITING,
    RUNNING,
    STOPPING,
    GONE
} Stage;

typedef struct {
    JobSpec spec;
    PodSet sets[SETS];
    PoolId pools[POOLS];
    Millis duration;
    Millis stop_delay;
    Millis checkpoint_every;
    Millis cancel_at;

    Stage stage;
    Tier tier;
    PoolId pool;
    size_t replica_count;
    NodeId nodes[REPLICAS];
    int32_t gpus[REPLICAS][GPUS];
    Millis queued_at;
    Millis started_at;
    Millis saved_at;
    Millis noticed_at;
    Millis deadline;
    Millis must_start_by; /* set when others are preempted for it */
    int notices;
    Millis lost_ms;
    ReasonCode told;
    bool told_of_a_place; /* it has had a claim, so its turn came earlier than its start */
} Work;

typedef struct {
    NodeSpec spec;
    GpuSpec gpus[GPUS];
    Millis trouble_at;
    Millis mended_at;
    Drain drain;
    int32_t rack;
} Machine;

typedef struct {
    Guarantee guarantees[POOLS];
    Limit limit;
    Limit user_limit;
    Restraint restraint;
    Millis restrained_from;
    Millis restrained_until;
} Terms;

typedef struct {
    uint32_t seed;
    EngineConfig config;
    TeamSpec teams[TEAMS];
    Terms terms[TEAMS];
    PoolSpec pools[POOLS];
    Booking bookings[BOOKINGS];
    Machine machines[NODES];
    size_t machine_count;
    Work jobs[JOBS];
    Millis restart_at;
    Millis reconfigure_at;
    Millis copy_at;

    bool is_uniform; /* all nodes are alike */

    Millis now;
    bool had_trouble;   /* a node or a GPU has been out of use, or is to be drained */
    bool had_straggler; /* a victim outlives its deadline */
} World;

void world_generate(World *world, uint32_t seed);
Engine *world_create_engine(World *world);
bool world_allows(int32_t constraint, NodeId node);

Resources work_replica(const Work *job, size_t replica);
int64_t work_gpu_milli(const Work *job);

/* NULL unless the job is an extra. */
const Work *work_core(const World *world, const Work *job);
Millis work_grace(const World *world, const Work *job);
bool world_is_under(const World *world, TeamId team, TeamId head);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument */
#define EACH_WORK(job, world) \
    for (const Work *job = (world)->jobs; job < (world)->jobs + JOBS; job++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Says what was broken, and ends the process. */
G_NORETURN void world_fail(const World *world, const Work *job, const char *what);

#define REQUIRE(world, job, holds, what) ((holds) ? (void)0 : world_fail(world, job, what))

/* Judges each decision and records it, then judges the state that they leave. */
void check_decisions(World *world, Engine *engine, Decisions decisions);

/* Once an instant has settled. */
void check_owners_have_started(const World *world);

/* On a copy: empties one team, asks for all of its private cluster, and sees that it is given. */
void check_private_cluster(const World *world, Engine *engine, TeamId team);

/* ---- The policy's further controls ---- */

/* The GPUs that bookings add to what the team owns, at present. */
int64_t controls_booked_gpus(const World *world, TeamId team, PoolId pool);
/* Whether it or a descendant has a booking, whose jobs may take it over its limit. */
bool controls_have_booked(const World *world, TeamId head);
bool controls_are_restrained(const World *world, TeamId team, Tier tier);
/* Whether a booking may be keeping GPUs empty. */
bool controls_keep_free(const World *world);

void check_controls_on_start(const World *world, const Work *job);
/* After each pass. */
void check_controls(const World *world, Engine *engine);
