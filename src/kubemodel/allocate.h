/* Chooses devices on one node for the claims of some pods, all together. */
#pragma once

#include "kubemodel/device_claim.h"

enum {
    ANY_NUMBER = -1
};

typedef enum {
    DEVICE_FREE,
    DEVICE_SOON_FREE, /* chosen only if no free one will do */
    DEVICE_TAKEN,
} Availability;

typedef struct {
    const GPtrArray *devices;
    const Availability *availability; /* of each; NULL if all are free */
    const DeviceClass *(*find_class)(const void *context, const char *name);
    const void *context;
} Shelf;

/* A pod. */
typedef struct {
    const GPtrArray *specs; /* of ClaimSpec, none with a `problem` */
    const char *kind;       /* of all its GPUs; NULL if it is to have none */
    int64_t gpus;           /* or ANY_NUMBER */
} Applicant;

typedef struct {
    guint applicant;
    guint spec;
    const DeviceOption *option;
    guint rank; /* of the option in its request, from 0 */
    const DeviceClass *class;
    const Device *device;
} Pick;

/* An array of Pick in the order of the requests, each with its best option that leaves room for the
 * rest. NULL if there is no way, or none was found in a bounded number of steps. */
GArray *allocate(const Shelf *shelf, const Applicant *applicants, size_t count);

/* The status.allocation of one of an applicant's claims. */
json_t *allocation_write(const GArray *picks, guint applicant, guint index, const ClaimSpec *spec,
                         const char *node);
