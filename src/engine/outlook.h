/* What a forecast asks of the engine. */
#pragma once

#include "engine/engine.h"

typedef enum {
    ACCESS_NEVER,
    ACCESS_DEPENDS, /* on what runs there or elsewhere, or on something that may pass */
    ACCESS_ALWAYS,
} NodeAccess;

/* What a NodeFilter may come to say of a constraint on a node. */
typedef NodeAccess (*NodeSurvey)(void *context, int32_t constraint, NodeId node);

typedef struct {
    const JobSpec *spec; /* valid while the engine has the job */
    JobState state;
    Millis started_at; /* unless it waits */
    Millis deadline;   /* if it is stopping */
    bool ends_front;   /* as in engine_copy_front() */
} JobOutline;

/* Every job, by id. The caller frees the array. */
GArray *engine_list_jobs(const Engine *engine);

/* When a waiting job will have started, whatever other teams submit and however long jobs run
 * within their time limits; NEVER if that isn't certain. Call it after a pass at `now`.
 *
 * It assumes that nodes, policy, pause and restraints stay as they are, that the team submits
 * nothing that ranks before the job, that jobs are gone within grace and teardown of their notice
 * or time limit, and that the NodeFilter's answer for the job doesn't depend on what runs. */
Millis engine_latest_start(Engine *engine, JobId id, Millis now);
