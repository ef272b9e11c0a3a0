/* The keys by which the engine asks about pods.
 *
 * The engine queues jobs with equal keys together, so the fewer keys the better. Nearly every pod
 * has labels of its own, but a label matters only if some pod's affinity or spread selects by it.
 * So those label keys are watched, and the others are left out of a constraint. */
#pragma once

#include "kubemodel/state.h"

typedef struct {
    int32_t key;
    size_t references;
    char *signature;
    KubePod *pod;          /* any one of those that have it */
    Labels *labels;        /* the watched ones; the pod's others are not to be read */
    struct Census *census; /* see census.h */
} Constraint;

typedef struct Constraints Constraints;

Constraints *constraints_create(void);
void constraints_destroy(Constraints *constraints);

/* NULL if there is none. */
Constraint *constraints_find(const Constraints *constraints, int32_t key);

/* The Constraints that have anti-affinity. */
const GPtrArray *constraints_repelling(const Constraints *constraints);

/* Counts the label keys that the pod selects by, with a `change` of +1 or -1. */
void constraints_watch(Constraints *constraints, const KubePod *pod, int change);

/* Whether a label key has come to be watched since the last call. */
bool constraints_take_stale(Constraints *constraints);

/* Whether any has affinity or a spread, which another pod's coming may satisfy. */
bool constraints_any_sociable(const Constraints *constraints);
