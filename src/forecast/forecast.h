/* Start estimates: the median of several futures, in which jobs run as long as those like them have
 * or until their time limits. It has no clock or I/O. docs/estimates.md has the method. */
#pragma once

#include "engine/outlook.h"
#include "forecast/durations.h"
#include "forecast/estimate.h"
#include "policy/catalog.h"

/* What the engine doesn't know of a job. */
typedef struct {
    JobKind kind;
    bool returns; /* to the queue, after it is preempted or has stopped */
} JobTraits;

typedef JobTraits (*JobDescriber)(const void *context, const JobSpec *spec);

typedef struct {
    Engine *engine;
    const Catalog *catalog;
    NodeSurvey survey; /* needed if the engine has a NodeFilter */
    void *survey_context;
    size_t node_count;
    JobDescriber describe;
    const void *context;
    Millis now;
} Present;

typedef struct Forecast Forecast;

/* Copies all that it needs, so the rest may be called on another thread. `newcomer`, if not NULL,
 * is submitted to the copy; it must pass engine_check(), and have an id that no job has. */
Forecast *forecast_create(const Present *present, const JobSpec *newcomer);
void forecast_destroy(Forecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecast, forecast_destroy)

/* The slow part, done once: for one waiting job, or for all if `only` is NO_ID. */
void forecast_run(Forecast *forecast, const Durations *durations, JobId only);

/* From any thread: makes a run end soon, with estimates that are of no use. */
void forecast_abandon(Forecast *forecast);

/* Whether the queue was so long that it knows only the front of some lines. */
bool forecast_is_abridged(const Forecast *forecast);

/* NULL unless the job was waiting, within such a front, and the run was for it. */
const Estimate *forecast_estimate(const Forecast *forecast, JobId id);
