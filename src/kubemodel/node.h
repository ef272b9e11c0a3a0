/* A Node, as far as scheduling cares. Its strings are interned. */
#pragma once

#include <glib.h>

#include "base/units.h"
#include "kubemodel/labels.h"

/* The GPUs that a node offers under one resource name. Each of a node's groups has a model of its
 * own, but two nodes may offer one model under different names: the node filter sees to that. */
typedef struct {
    const char *resource; /* "nvidia.com/gpu", "nvidia.com/mig-1g.10gb", "amd.com/gpu" */
    const char *model;    /* never NULL: "Tesla-T4", "Tesla-T4-SHARED", or "NVIDIA-GPU" */
    int64_t memory_mib;   /* of each; 0: unknown */
    int64_t capacity;     /* at least `allocatable`; a node's sum is at most MOST_GPUS_PER_NODE */
    int64_t allocatable;  /* the healthy ones */
    const char *kind;    /* as in Device, if claims can get them; `resource` too if only they can */
    bool plugin_is_down; /* so that for now only claims can */
} KubeGpus;

typedef struct {
    const char *name;
    const char *uid;
    Labels *labels;
    bool cordoned; /* or being deleted */
    bool ready;
    int64_t cpu_milli; /* allocatable, as are the rest */
    int64_t memory_mib;
    int64_t most_pods;
    GArray *plugin_gpus; /* of KubeGpus, in order of resource; none has a capacity of 0 */
    GArray *gpus;        /* the same, to which a Mirror adds those of its ResourceSlices */
    GArray *allocatable; /* a list of Amount: every resource */
    GArray *taints;      /* a list of Taint: those that keep pods away */
} KubeNode;

/* NULL if it has no name. Anything else that is missing or malformed counts as absent. */
KubeNode *kube_node_read(const json_t *object);
void kube_node_destroy(KubeNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KubeNode, kube_node_destroy)

/* Whether the engine would be told the same of both. */
bool kube_node_same_inventory(const KubeNode *a, const KubeNode *b);
