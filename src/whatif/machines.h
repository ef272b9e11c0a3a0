/* A team's private cluster as machines of its own, on which jobs are placed by best fit. */
#pragma once

#include "sim/simulation.h"

typedef struct Machines Machines;

/* `engine` is the scenario's, with nothing running. NULL if the team owns nothing. */
Machines *machines_create(const Scenario *scenario, Engine *engine, TeamId team);
void machines_destroy(Machines *machines);

int64_t machines_gpus(const Machines *machines, PoolId pool);

/* The room that a job has taken. */
typedef struct Lodging Lodging;

/* NULL, with nothing changed, unless all the replicas fit. NO_ID is any pool. */
Lodging *machines_lodge(Machines *machines, PoolId pool, const PodSet *replicas);
/* Gives the room back, and frees the lodging. */
void machines_vacate(Lodging *lodging);

int64_t lodging_gpu_milli(const Lodging *lodging);
