/* ResourceClaims and DeviceClasses. Arrays are lists (see field.h), and strings are interned. */
#pragma once

#include "kubemodel/device.h"

/* While a claim has it, the controller manager takes its allocation back after its last pod. */
#define CLAIM_FINALIZER "resource.kubernetes.io/delete-protection"

enum {
    ALL_DEVICES = 0,
    MOST_DEVICES_PER_CLAIM = 32, /* the API server stores no more */
};

/* One way to meet a request: its `exactly`, or one of its `firstAvailable`. */
typedef struct {
    const char *name; /* "request" or "request/subrequest" */
    const char *class;
    GArray *selectors;
    int64_t count; /* or ALL_DEVICES */
} DeviceOption;

typedef struct {
    const char *name;
    GArray *options; /* best first */
} DeviceRequest;

/* A matchAttribute: the devices of these requests, or of all if there are none, agree on it. */
typedef struct {
    GArray *requests;
    const char *domain;
    const char *name;
} DeviceMatch;

/* What a claim asks for. It is counted, and outlives the claim. */
typedef struct {
    GArray *requests;
    GArray *matches;
    json_t *config;
    const char *digest;
    bool count_varies; /* with the option or the node */
    char *problem;     /* the first thing in it that we can't evaluate, or NULL */
} ClaimSpec;

ClaimSpec *claim_spec_ref(const ClaimSpec *spec);
void claim_spec_unref(ClaimSpec *spec);

typedef struct {
    const char *namespace;
    const char *name;
    const char *uid;
    const char *owner_uid;
    const char *resource_version;
    GArray *finalizers;
    bool is_deleted;
    ClaimSpec *spec;

    bool is_allocated;
    GArray *devices;      /* the ids of those that it has to itself */
    GArray *nodes;        /* where they are: see node_terms.h */
    json_t *reserved_for; /* or NULL */
} DeviceClaim;

DeviceClaim *device_claim_read(const json_t *object);
void device_claim_destroy(DeviceClaim *claim);
bool device_claim_is_protected(const DeviceClaim *claim);
bool device_claim_is_reserved_for(const DeviceClaim *claim, const char *uid);

typedef struct {
    GArray *selectors;
    json_t *config;
    char *problem;
} DeviceClass;

DeviceClass *device_class_read(const json_t *object);
void device_class_destroy(DeviceClass *class);
