/* Claims, volumes, their classes and nodes' attach limits, as far as scheduling cares. Strings are
 * interned. Each reader takes an object that has a name. */
#pragma once

#include "kubemodel/node.h"
#include "kubemodel/selector.h"

#define SELECTED_NODE_ANNOTATION "volume.kubernetes.io/selected-node"

typedef enum {
    ACCESS_ONE_NODE = 1 << 0,
    ACCESS_READ_MANY = 1 << 1,
    ACCESS_WRITE_MANY = 1 << 2,
    ACCESS_ONE_POD = 1 << 3,
} AccessMode;

/* What a claim asks for, or a volume offers. */
typedef struct {
    const char *class;
    const char *attributes_class;
    int64_t bytes;
    unsigned access_modes;
    bool is_block;
} VolumeTraits;

typedef struct {
    const char *namespace;
    const char *name;
    const char *uid;
    const char *owner_uid;
    VolumeTraits traits;
    Selector *selector;
    const char *volume;
    const char *selected_node; /* where it is being provisioned */
    bool is_bound;
    bool is_deleted;
} Claim;

typedef struct {
    const char *name;
    const char *resource_version;
    Labels *labels;
    VolumeTraits traits;
    const char *driver;    /* of CSI */
    GArray *node_affinity; /* see node_terms.h */
    const char *claim_key; /* the claim that it is meant for: "namespace/name" */
    const char *claim_uid;
    bool is_available;
} Volume;

typedef struct {
    const char *provisioner; /* NULL if its volumes are made by hand */
    bool waits_for_pod;
    GArray *topologies; /* see node_terms.h */
} StorageClass;

Claim *claim_read(const json_t *object);
void claim_destroy(Claim *claim);

Volume *volume_read(const json_t *object);
void volume_destroy(Volume *volume);

StorageClass *storage_class_read(const json_t *object);
void storage_class_destroy(StorageClass *class);

/* From a CSINode, a list of Amount: the most volumes for each driver that has a limit. */
GArray *attach_limits_read(const json_t *object);

bool volume_suits(const Volume *volume, const Claim *claim);

/* By its node affinity and its zone and region labels. */
bool volume_reaches(const Volume *volume, const KubeNode *node);
