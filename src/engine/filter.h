/* Asks the caller's NodeFilter. */
#pragma once

#include "engine/state.h"

struct Trial {
    const Engine *engine;
    const Job *job;
    bool starts_now;          /* so nothing counts as leaving */
    const GPtrArray *victims; /* besides those that are lifted; may be NULL */
    const Pool *pool;         /* NULL for a job with no GPU */
};

/* The job's other replicas count as arrivals if they are `placed`. */
bool filter_allows(const Trial *trial, const Node *node, const PodSet *set);

bool filter_ever_allows(const Engine *engine, const Node *node, const PodSet *set);

/* Whether each replica of a claim is still allowed where it is. */
bool filter_allows_claim(Engine *engine, Job *job, const Pool *pool, bool starts_now);
