/* The inside of a Mirror, for the files that keep it and question it. */
#pragma once

#include "kubemodel/mirror.h"
#include "kubemodel/needs.h"

/* A pod, and where it counts. */
typedef struct {
    KubePod *pod;
    JobId job;
    NodeId assumed;      /* or NO_ID */
    NodeId node;         /* where it is bound or assumed; NO_ID if neither, or once it has ended */
    int32_t gpu;         /* see mirror_choose_gpus() */
    bool was_taken_back; /* from where it was assumed, so what it was given there is to be released
                          */
    bool has_count;
    int64_t count; /* see mirror_choose_count() */
} Resident;

/* A node's name, and what is there. Pods may name a node that doesn't exist. */
typedef struct {
    NodeId id;
    const char *name;     /* interned */
    const KubeNode *node; /* or NULL */
    bool is_ours;         /* it exists, and we are not confined to others */
    GPtrArray *residents;
    Resources load;
    bool inventory_changed;
    bool load_changed;
} Host;

struct Mirror {
    GHashTable *objects[KUBE_KIND_COUNT]; /* by key */
    Selector *confinement;

    GPtrArray *hosts; /* by NodeId */
    GHashTable *hosts_by_name;
    GHashTable *repellers;   /* the Residents on a node that have anti-affinity */
    GHashTable *claim_users; /* by claim key, a GPtrArray of the Residents on a node */

    struct Constraints *constraints;
    struct Dra *dra;
    GArray *holds;            /* a list of Hold: see volumes.h */
    GPtrArray *spare_volumes; /* worked out when needed; NULL until then */

    /* Rises with every change to what is where, so that what was worked out can be reused. */
    uint64_t generation;
    MirrorChanges changes; /* only its flags */
    GArray *changed_hosts; /* of Host pointers */
    GArray *inventories;   /* as last returned */
    GArray *loads;
};

/* A Resident, KubeNode, Labels, Claim, Volume, StorageClass, list of attach limits, Budget, Slice,
 * DeviceClaim or DeviceClass. NULL if there is none, or `key` is NULL. */
void *mirror_find(const Mirror *mirror, KubeKind kind, const char *key);

/* All of one kind, in no order. The caller frees the array. */
GPtrArray *mirror_all(const Mirror *mirror, KubeKind kind);

static inline Host *mirror_host(const Mirror *mirror, NodeId id)
{
    return g_ptr_array_index(mirror->hosts, id);
}

/* The filter's answers may have changed. */
static inline void mirror_touch(Mirror *mirror)
{
    mirror->generation++;
    mirror->changes.filter = true;
}
