/* What the files of an explanation share: why_waiting.c and why_running.c tell it, and why.c puts
 * the answer together. */
#pragma once

#include "base/quantity.h"
#include "service/access.h"
#include "service/service.h"

typedef struct {
    const Service *service;
    const Caller *caller;
    const Record *record;
    Millis now;
    bool is_dry_run;
    const Scheduler *scheduler;
    Engine *engine; /* for a dry run, a copy that has the job */
    JobId id;       /* by which that knows it */
    json_t *view;
} Story;

void story_tell_wait(const Story *story);
void story_tell_run(const Story *story);
void story_tell_end(const Story *story);
bool story_tell_preemptions(const Story *story, GError **error);

/* ---- Words ---- */

/* Adds a line to the explanation. */
void story_say(const Story *story, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Takes the value over. */
void story_set(const Story *story, const char *key, json_t *value);

/* It is opportunistic only because its GPUs were idle. */
bool story_is_demoted(const Story *story);

const char *story_pool_name(const Story *story, PoolId pool);

/* The caller frees what these return. */
/* To begin a sentence: "train-42 (job 7)", "Job 7", or in a dry run "It". */
char *story_title(const Story *story);
/* "8 × H100", or with no model "8 GPUs". */
char *story_gpus(int64_t gpu_milli, const char *model);
/* As words_reason(), but naming only the jobs that the caller may see. */
char *story_reason(const Story *story, const Reason *reason);

/* As exact as a person cares to know, and rounded down. */
QuantityText story_span(Millis span);
/* The same until a moment, and rounded up. */
QuantityText story_span_until(const Story *story, Millis moment);
