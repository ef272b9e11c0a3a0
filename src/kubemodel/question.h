/* One question to the filter: may this pod run on this node, among those that will be there? */
#pragma once

#include "kubemodel/constraints.h"

typedef struct {
    Mirror *mirror;
    Constraint *constraint;
    const Host *host;   /* one that is ours */
    const Trial *trial; /* NULL: as things stand */
    bool ever;          /* whatever runs anywhere, and whatever the node's condition */
} Question;

typedef enum {
    CAUSE_NONE,
    CAUSE_NO_GPUS,
    CAUSE_CORDON,
    CAUSE_NOT_READY,
    CAUSE_NODE_SELECTOR,
    CAUSE_NODE_AFFINITY,
    CAUSE_TAINT,
    CAUSE_POD_COUNT,
    CAUSE_RESOURCE,
    CAUSE_PORT,
    CAUSE_TOPOLOGY_KEY,
    CAUSE_AFFINITY,
    CAUSE_ANTI_AFFINITY,
    CAUSE_REPELLED,
    CAUSE_SPREAD,
    CAUSE_VOLUME_ELSEWHERE,
    CAUSE_NO_VOLUME,
    CAUSE_ATTACH_LIMIT,
    CAUSE_TOO_FEW_DEVICES,
    CAUSE_DEVICES_ELSEWHERE,
    CAUSE_GPUS_BY_PLUGIN,
    CAUSE_GPUS_BY_CLAIM,
    /* These are the same on every node. */
    CAUSE_CLAIM_MISSING,
    CAUSE_CLAIM_DELETED,
    CAUSE_CLAIM_FOREIGN,
    CAUSE_CLAIM_UNBOUND,
    CAUSE_CLAIM_LOST,
    CAUSE_CLAIM_IN_USE,
    CAUSE_CLAIM_HAS_ELDER,
} Cause;

/* Why not, or CAUSE_NONE. */
typedef struct {
    Cause cause;
    const char *subject; /* the taint, resource, label, claim or driver; interned */
    int port;
} Objection;

#define NO_OBJECTION ((Objection){CAUSE_NONE})

Objection question_answer(const Question *question);

/* A pod that is on a node, or that the trial puts there. */
typedef struct {
    const KubePod *pod; /* for its namespace and needs */
    const Labels *labels;
    NodeId node;
} Neighbour;

/* Whether the trial has it still there when the pod starts. */
bool question_stays(const Question *question, const Resident *resident);
size_t question_count_staying(const Question *question, const GPtrArray *residents, size_t enough);

/* Each returns a list of Neighbour: the trial's arrivals on a node (NO_ID: on all), and everyone
 * who will be on the node in question. */
GArray *question_arrivals(const Question *question, NodeId node);
GArray *question_neighbours(const Question *question);

size_t question_count_arrivals(const Question *question);
