/* How workloads that were written for other schedulers say what ours say under gpuaas.io/.
 * A key is a label or an annotation of a pod, of its PodGroup or of an owner; or, if it begins with
 * "spec.", a field of one of the last two. kubemodel/pod.c must keep a pod's annotations for these.
 */
#pragma once

#include "kube/kinds.h"

#define OUR_PREFIX "gpuaas.io/"

/* Settings beside those under our prefix. No label can have such a name. */
#define SAYS_QUEUE "(queue)"
#define SAYS_REQUIRED_LABEL "(required label)"
#define SAYS_PREFERRED_LABEL "(preferred label)"
#define SAYS_LEAST "(least)"             /* so many of its owner's pods are a gang */
#define SAYS_WHOLE "(admitted whole)"    /* a Job whose pods all run at once is a gang */
#define SAYS_UNSUPPORTED "(unsupported)" /* the value says why it can't run */

typedef struct {
    const char *key;
    const char *setting;
    const char *when;  /* the only value for which this holds, or NULL */
    const char *means; /* the setting's value, or NULL for the key's own */
    KindId classes[2]; /* where the value may name an object that has the number */
} Word;

/* An earlier one wins over a later. It ends with a NULL key. */
extern const Word DIALECT_WORDS[];

/* A pod names its group by `key`. The size is in another key, or in a PodGroup of that name. */
typedef struct {
    const char *key;
    const char *size_key;
    KindId pod_group;
} Grouping;

/* The first by which the pod names a group, or NULL. */
const Grouping *dialects_find_grouping(const KubePod *pod);

/* The pod's annotation, else its label; NULL if both are empty. */
const char *dialects_pod_says(const KubePod *pod, const char *key);

/* Whether a label or an annotation is ours or in these tables. */
bool dialects_have_key(const char *key);
