/* What the API server has shown of the cluster, and what we have decided but not yet seen there.
 * Give it every node and every pod, ours or not. It has no I/O and no clock. */
#pragma once

#include "engine/outlook.h"
#include "engine/types.h"
#include "kubemodel/node.h"
#include "kubemodel/pod.h"
#include "kubemodel/selector.h"

typedef struct Mirror Mirror;

/* Takes over `nodes`, which confines our pods to the nodes that it selects; NULL doesn't. */
Mirror *mirror_create(Selector *nodes);
void mirror_destroy(Mirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mirror, mirror_destroy)

/* What the updates since the last call have changed. A heartbeat changes nothing. */
typedef struct {
    bool filter;  /* its answers: call engine_set_node_filter() again */
    bool keys;    /* take each waiting pod's constraint anew, and resubmit those that differ */
    bool budgets; /* mirror_may_disrupt(), for pods that haven't changed themselves */
    /* Of NodeId, in no order and each once; valid until the next call. */
    const GArray
        *inventories;    /* new, gone, or with other GPUs, size, health, labels or confinement */
    const GArray *loads; /* mirror_node_load() */
} MirrorChanges;

MirrorChanges mirror_take_changes(Mirror *mirror);

/* ---- Objects ---- */

typedef enum {
    KUBE_NODE,
    KUBE_POD,
    KUBE_NAMESPACE,
    KUBE_CLAIM,
    KUBE_VOLUME,
    KUBE_STORAGE_CLASS,
    KUBE_CSI_NODE,
    KUBE_BUDGET,
    KUBE_SLICE,
    KUBE_DEVICE_CLAIM,
    KUBE_DEVICE_CLASS,
    KUBE_KIND_COUNT,
} KubeKind;

/* Where to list and watch it, such as "/api/v1/nodes". */
const char *kube_kind_path(KubeKind kind);

/* Whether a cluster may lack it. */
bool kube_kind_is_optional(KubeKind kind);

/* What the mirror knows an object by: a pod's uid, otherwise "name" or "namespace/name". NULL if
 * it has none. The caller frees it. */
char *kube_object_key(KubeKind kind, const json_t *object);

/* Adds or replaces an object. One with no key is ignored. */
void mirror_put(Mirror *mirror, KubeKind kind, const json_t *object);
void mirror_remove(Mirror *mirror, KubeKind kind, const char *key);

/* The latest version, or NULL. Take a reference to keep it past the pod's next update. */
const KubePod *mirror_pod(const Mirror *mirror, const char *uid);

/* Of KubePod: the new versions of pods whose device claims, or what those could get, have changed
 * since the last call. The caller frees the array. */
GPtrArray *mirror_take_revised_pods(Mirror *mirror);

/* NULL if it has none, or is unknown. */
const Labels *mirror_namespace_labels(const Mirror *mirror, const char *name);

/* ---- Nodes. A name gets the next id when a node or a pod first shows it, and keeps it. ---- */

size_t mirror_node_count(const Mirror *mirror);
NodeId mirror_find_node(const Mirror *mirror, const char *name); /* or NO_ID */
const char *mirror_node_name(const Mirror *mirror, NodeId id);

/* NULL while there is no such Node, or it is not among those that we are confined to. */
const KubeNode *mirror_node(const Mirror *mirror, NodeId id);

/* The CPUs and memory of the node's pods that have no job, for engine_set_node_load(). */
Resources mirror_node_load(const Mirror *mirror, NodeId id);

/* The kind of the GPUs that a pod's claims have already, whoever is charged for them; or NULL. */
const char *mirror_pod_held_kind(const KubePod *pod);

/* How many of a node's devices of this kind are held by claims that no pod uses or waits for. If
 * any are, `claim` is set to the key of one. */
int64_t mirror_count_parked(const Mirror *mirror, NodeId id, const char *kind, const char **claim);

/* ---- Pods whose claims accept more than one number of GPUs ---- */

enum {
    MOST_POD_COUNTS = 8
};

typedef struct {
    int64_t gpus;
    const char *resource; /* as in Demand */
    guint free_nodes;     /* those that have the devices free */
} PodCount;

/* Of PodCount: those that are free, then the rest, each best first. NULL unless the pod waits and
 * has two or more. It asks for the first, until mirror_choose_count(). */
const GArray *mirror_pod_counts(const KubePod *pod);

/* Returns its new version; or NULL if it asks for that number already, or can't. */
const KubePod *mirror_choose_count(Mirror *mirror, const char *uid, int64_t gpus);

/* ---- What we have decided. Each ignores a uid that is unknown. ---- */

/* The engine's job that counts this pod, or NO_ID as at first. */
void mirror_set_job(Mirror *mirror, const char *uid, JobId job);

/* Before mirror_assume(): its claims are to get GPUs of the same kind as the one at this position
 * among the node's. */
void mirror_choose_gpus(Mirror *mirror, const char *uid, int32_t position);

/* Counts an unbound pod on a node, and sets volumes and devices aside for it, until it is seen
 * bound or is removed. Call it for each pod of a DECISION_START before the next pass. NO_ID takes
 * it back. */
void mirror_assume(Mirror *mirror, const char *uid, NodeId node);

/* ---- Constraints ---- */

/* A PodSet.constraint for an unbound pod with no `problem`: never 0, and equal for pods that the
 * filter can't tell apart. Release each one taken, once the engine no longer has the job. An
 * update of the pod may give it another. Releasing 0 does nothing. */
int32_t mirror_take_constraint(Mirror *mirror, const KubePod *pod);
void mirror_release_constraint(Mirror *mirror, int32_t key);

/* The NodeFilter, whose context is the Mirror. CPUs, memory and the number of GPUs are left to
 * the engine. */
bool mirror_filter(void *mirror, int32_t constraint, NodeId node, const Trial *trial);
NodeAccess mirror_survey(void *context, int32_t key, NodeId node);

typedef struct {
    size_t allowed; /* nodes that pass */
    char *text;     /* "3 nodes have the taint x, 1 doesn't match nodeSelector", or NULL; free it */
} Exclusions;

/* Why nodes are excluded as things stand, or if `ever`, whatever runs anywhere. For a pod that
 * asks for GPUs, nodes without that resource are mentioned only if no node has it. */
Exclusions mirror_explain(Mirror *mirror, int32_t constraint, bool ever);

/* ---- Before binding an assumed pod ---- */

typedef enum {
    VOLUMES_READY,   /* bind it */
    VOLUMES_PENDING, /* send mirror_volume_writes() once, and ask again later */
    VOLUMES_LOST,    /* a claim went, or went elsewhere: take the decision back */
} VolumeState;

VolumeState mirror_volume_state(const Mirror *mirror, const char *uid);

/* A JSON merge patch, which the API server refuses if someone else got there first. */
typedef struct {
    char *path;
    json_t *patch;
} VolumeWrite;

/* Of VolumeWrite: the node for each claim to provision on, and the claim for each volume that was
 * set aside. The array frees them. */
GPtrArray *mirror_volume_writes(const Mirror *mirror, const char *uid);

/* What a pod's device claims need next. If it says nothing, ask again when the pod is revised. */
typedef struct {
    bool is_ready;
    const char *lost; /* why the decision must be taken back; a constant */
    char *path;       /* where to send this JSON merge patch */
    json_t *patch;
    const char *version;   /* of the claim that the patch is for; good until the mirror changes */
    const char *finalizer; /* in place of a patch: add this as protobuf.h does */
} DeviceStep;

void device_step_clear(DeviceStep *step);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeviceStep, device_step_clear)

DeviceStep mirror_device_step(Mirror *mirror, const KubePod *pod);

/* For a pod that has no place: undoes what was written for one that it had. */
DeviceStep mirror_device_release(const Mirror *mirror, const KubePod *pod);

/* ---- Before evicting ---- */

/* A list (see field.h) of JobId: those that are charged for the GPUs which this pod shares. */
GArray *mirror_claim_payers(const Mirror *mirror, const KubePod *pod);

/* Whether the PodDisruptionBudgets that cover this pod would let it be evicted now. */
bool mirror_may_disrupt(const Mirror *mirror, const KubePod *pod);
