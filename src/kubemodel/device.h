/* The devices that drivers publish in ResourceSlices. Strings are interned. */
#pragma once

#include "kubemodel/cel.h"
#include "kubemodel/field.h"

typedef struct {
    const char *id; /* "driver/pool/name" */
    const char *pool;
    const char *name;
    const char *node; /* "" unless it belongs to one node */
    CelDevice facts;

    /* For a GPU. Those of one kind are interchangeable to the engine. */
    const char *kind; /* "gpu.nvidia.com/Tesla-T4/15360Mi"; NULL for any other device */
    const char *model;
    int64_t memory_mib;

    const char *unsupported; /* the field for which we never give it out, or NULL; a constant */
    bool is_tainted;
    bool is_in_flux;      /* its pool is being rewritten */
    GHashTable *verdicts; /* of the selectors that it has met, by their text */
} Device;

typedef struct {
    const char *name;
    const char *pool; /* "driver/pool" */
    int64_t generation;
    int64_t slice_count; /* that the pool has in this generation */
    GArray *devices;     /* a list of Device */
} Slice;

Slice *slice_read(const json_t *object);
void slice_destroy(Slice *slice);

/* Interned. NULL if a part is. */
const char *device_id(const char *driver, const char *pool, const char *name);

/* Its name starts with "gpu.", as gpu.nvidia.com and gpu.amd.com do. */
bool driver_is_for_gpus(const char *driver);
/* Whether a device plugin's resource comes from the same vendor: nvidia.com/gpu, say. `driver` may
 * go on, as a kind or an id does. Either may be NULL. */
bool driver_is_rival_of(const char *driver, const char *resource);

typedef struct {
    const char *text;
    Cel *cel;
} DeviceSelector;

/* Whether it passes a whole list of DeviceSelector. The error says which failed, and how. */
bool device_passes(Device *device, const GArray *selectors, GError **error);
