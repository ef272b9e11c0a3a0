/* One version of a Pod, as far as scheduling cares. It never changes, and is reference-counted.
 * Text that is absent or empty is NULL, and a time that is absent is NEVER. */
#pragma once

#include <glib.h>

#include "base/units.h"
#include "kubemodel/labels.h"

typedef enum {
    POD_PENDING,
    POD_RUNNING, /* or Unknown */
    POD_SUCCEEDED,
    POD_FAILED,
} PodPhase;

/* The owner that is its controller. All NULL for a bare pod. */
typedef struct {
    const char *api_version;
    const char *kind;
    const char *name;
    const char *uid;
} PodOwner;

typedef struct {
    const char *reason;
    const char *message;
    Millis since;
} PodCondition;

typedef struct PodNeeds PodNeeds;
typedef struct DeviceAsk DeviceAsk;
typedef struct KubePod KubePod;

/* The `problem_code` of a pod that new hardware would help. */
#define NO_SUCH_DEVICE "no-such-device"

struct KubePod {
    const char *uid; /* these three are never NULL */
    const char *namespace;
    const char *name;
    const char *resource_version;
    Labels *labels;
    Labels *annotations; /* only those that pod.c lists */
    PodOwner owner;
    const char **finalizers; /* ends with NULL; NULL if there are none */
    Millis created_at;
    Millis deleted_at; /* when its termination period ends; NEVER unless it is terminating */

    const char *scheduler_name;
    const char *service_account;
    const char *node_name;
    const char *gate; /* the first of its scheduling gates */
    int32_t priority;
    bool never_preempts;

    int64_t cpu_milli;
    int64_t memory_mib;       /* rounded up */
    const char *gpu_resource; /* as in KubeGpus; of several kinds, the first in order of name */
    int64_t gpus;
    bool ranks_gpus; /* by its claims, `gpu_resource` is a list as in Demand, and best first */

    PodPhase phase;
    Millis started_at;
    int exit_code; /* the first that isn't 0 among its containers that have ended, else 0 */
    const char *nominated_node;
    const char *status_reason;
    const char *status_message;
    PodCondition scheduled; /* PodScheduled */
    bool ready;

    /* Why we can't place this unbound pod, naming the field; it must stay pending. */
    const char *problem;
    const char *problem_code; /* as Demand.hold_code */
    PodNeeds *needs;

    /* Both are NULL unless it has device claims and is a Mirror's: see dra.h. */
    DeviceAsk *devices;
    KubePod *as_written; /* whose other fields it shares */
};

/* NULL if it lacks a uid, a namespace or a name. */
KubePod *kube_pod_read(const json_t *object);
KubePod *kube_pod_ref(const KubePod *pod);
void kube_pod_unref(KubePod *pod);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KubePod, kube_pod_unref)

/* What a pod's device claims come to. */
typedef struct {
    DeviceAsk *ask;
    int64_t gpus;
    const char *resource;
    bool is_ranked;
    const char *problem;
    const char *problem_code;
} PodClaims;

/* A version that has those too. It takes the ask over. */
KubePod *kube_pod_with_claims(const KubePod *written, const PodClaims *claims);
void device_ask_destroy(DeviceAsk *ask);

/* A strict order, since pods are often made in the same second. */
bool kube_pod_is_older(const KubePod *a, const KubePod *b);

bool kube_pod_has_finalizer(const KubePod *pod, const char *finalizer);

/* Succeeded or Failed, and so holding nothing. */
bool kube_pod_has_ended(const KubePod *pod);
