/* What a pod asks of its place, besides CPUs, memory and GPUs. Arrays are lists (see field.h), and
 * strings are interned. */
#pragma once

#include "kubemodel/amounts.h"
#include "kubemodel/node.h"
#include "kubemodel/pod.h"
#include "kubemodel/selector.h"

typedef struct {
    int port;
    const char *protocol;
    const char *address; /* NULL: all of them */
} HostPort;

typedef struct {
    const char *key;       /* "namespace/name" */
    const char *owner_uid; /* the pod's, if the claim is made for it alone */
} ClaimUse;

/* One of spec.resourceClaims. */
typedef struct {
    const char *key;      /* "namespace/name"; NULL until a claim has been made from: */
    const char *template; /* or NULL */
} DeviceClaimUse;

/* Some pods, and the node label whose values are the domains to share with them or not. */
typedef struct {
    const char *topology_key;
    Selector *pods;
    GArray *namespaces;
    Selector *namespace_selector;
} PodTerm;

typedef struct {
    PodTerm term;
    int64_t max_skew;
    int64_t min_domains;
    bool honors_affinity;
    bool honors_taints;
} Spread;

struct PodNeeds {
    /* What other pods must allow for. */
    GArray *others; /* of Amount */
    GArray *ports;
    GArray *claims;
    GArray *anti_affinity; /* of PodTerm */
    GArray *device_claims;

    /* Kept only while the pod is unbound. */
    Selector *node_selector;
    GArray *node_affinity; /* see node_terms.h */
    GArray *tolerations;
    GArray *affinity; /* of PodTerm */
    GArray *spreads;
    const char *signature; /* equal for pods of one namespace that were written alike */
};

/* For a pod whose other fields have been read; takes `others` over. */
PodNeeds *needs_read(const json_t *object, const KubePod *pod, GArray *others);
void needs_destroy(PodNeeds *needs);

/* Whether the node suits both nodeSelector and the node affinity of an unbound pod. */
bool needs_select_node(const PodNeeds *needs, const KubeNode *node);
