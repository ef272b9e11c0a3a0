/* The part of a Mirror that is about Dynamic Resource Allocation.
 *
 * A pod's spec doesn't say what its claims ask for, so the mirror shows a version of it that does
 * (asks.c). The engine then counts its GPUs as any others, the filter finds devices for it
 * (device_filter.c), and those are set aside until the claim says so itself (grants.c). */
#pragma once

#include "kubemodel/allocate.h"
#include "kubemodel/question.h"
#include "kubemodel/stock.h"

#define DRA_API "/apis/resource.k8s.io/v1/"

typedef enum {
    TIE_FIRST,  /* the pod is to have it allocated, and others wait for that */
    TIE_SECOND, /* another waiting pod is the first */
    TIE_PLACED, /* it has its devices, so the pod must go where they are */
} TieKind;

typedef struct {
    const char *key;
    TieKind kind;
} Tie;

/* What a waiting pod's claims come to. For any other pod it has only the `driver`. */
struct DeviceAsk {
    GPtrArray *specs; /* of ClaimSpec: the claims that are to be allocated for it */
    GArray *keys;     /* a list of theirs; not in the signature */
    int64_t gpus;     /* in those */
    GArray *counts;   /* a list of PodCount */
    GArray *ties;     /* a list of Tie */
    char *driver;     /* of the GPUs that it uses, whoever is charged for them; or NULL */
    const char *kind; /* of the GPUs that its claims have already, likewise; interned */
    char *signature;  /* equal for those that the filter can't tell apart */
};

/* Devices that are set aside for a claim. */
typedef struct {
    char *pod_uid;
    NodeId node;
    GArray *devices; /* a list of ids */
    json_t *allocation;
} Grant;

typedef struct Dra {
    Stock *stock;
    GHashTable *holders; /* bags (see field.h): by device id, the keys of its claims */
    GHashTable *users;   /* bags: by claim key, the Residents that name it */
    GHashTable *grants;  /* by claim key */
    GArray *unsettled;   /* a list of the uids of assumed pods that have yet to get theirs */

    GHashTable *claimants; /* the uids of all pods with claims */
    GHashTable *wavering;  /* of those whose number of GPUs depends on what is free */
    GHashTable *stale;     /* of those to be worked out again */
    bool all_are_stale;
    bool wavering_are_stale;
    GHashTable *offers[2]; /* by signature, for a number of GPUs that is fixed or wavers */
} Dra;

/* ---- dra.c: keeping it up to date. In each, `old` or its successor may be NULL. ---- */

Dra *dra_create(void);
void dra_destroy(Dra *dra);

/* Completes the node's GPUs, so it comes before the host hears of it. `differs` is whether its
 * labels, taints or resources do. */
void dra_replace_node(Mirror *mirror, const KubeNode *old, KubeNode *node, bool differs);
void dra_replace_slice(Mirror *mirror, const Slice *old, const Slice *slice);
void dra_replace_claim(Mirror *mirror, const char *key, const DeviceClaim *old,
                       const DeviceClaim *claim);
/* After hosts_replace_resident(). */
void dra_replace_resident(Mirror *mirror, Resident *old, Resident *resident);
void dra_note_assumed(Mirror *mirror, const Resident *resident);
/* There are other devices or classes. */
void dra_reconsider(Mirror *mirror);

/* Adds (+1) or removes (-1) a claim as a holder of each in a list of ids. */
void dra_hold(Dra *dra, const char *key, const GArray *devices, int change);

/* ---- tenancy.c: who has which device ---- */

/* The pod on a node that is charged for the claim's GPUs, or NULL. */
const Resident *tenancy_payer(const Mirror *mirror, const char *key);
/* Whether the pods that it is reserved for have all gone, so that it is about to be deallocated. */
bool tenancy_is_ending(const Mirror *mirror, const DeviceClaim *claim);
/* Whether it keeps its devices though no pod uses it or waits for it. */
bool tenancy_is_parked(const Mirror *mirror, const char *key);
/* Only the question's mirror, host and trial are read by these two. */
Availability tenancy_availability(const Question *question, const char *id);
GArray *tenancy_allocate(const Question *question, const Applicant *applicants, size_t count);

/* ---- offers.c: what the cluster has for some claims ---- */

typedef struct {
    int64_t gpus;
    GArray *kinds;  /* a list of those that would do, best first */
    bool is_ranked; /* or else one is as good as another */
    guint free_nodes;
} Lot;

typedef struct {
    GArray *lots;  /* a list of Lot, ordered as by mirror_pod_counts() */
    char *problem; /* or NULL */
    bool lacks_devices;
} Offer;

/* For a waiting pod's specs. It is good until the mirror changes. */
const Offer *offers_find(Mirror *mirror, const KubePod *pod, const GPtrArray *specs);
void offer_destroy(Offer *offer);

/* ---- asks.c ---- */

/* Replaces the resident's pod by a version that is up to date with its claims. `before` is the last
 * such version, or NULL. */
void asks_resolve(Mirror *mirror, Resident *resident, const KubePod *before);

/* ---- device_filter.c ---- */

Objection devices_check(const Question *question);
/* Whether a pod with a device plugin's GPUs is among the Neighbours, and may have the driver's. */
bool devices_have_rival(const GArray *neighbours, const char *driver);

/* ---- grants.c ---- */

/* Sets devices aside for the pods that have been assumed since the last call. */
void grants_settle(Mirror *mirror);
void grants_drop(Dra *dra, const char *key);
void grant_destroy(Grant *grant);
