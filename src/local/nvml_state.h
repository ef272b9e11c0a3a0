/* What the files that talk to the driver share: nvml.c has the library and the cards, and the
 * others one question each. */
#pragma once

#include "local/nvml.h"
#include "local/nvml_api.h"

enum {
    BYTES_PER_MIB = 1 << 20
};

struct Nvml {
    __typeof__(nvmlInit_v2) *init;
    __typeof__(nvmlShutdown) *shutdown;
    __typeof__(nvmlErrorString) *describe;
    __typeof__(nvmlDeviceGetCount_v2) *get_count;
    __typeof__(nvmlDeviceGetHandleByIndex_v2) *get_device;
    __typeof__(nvmlDeviceGetUUID) *get_uuid;
    __typeof__(nvmlDeviceGetName) *get_name;
    __typeof__(nvmlDeviceGetPciInfo_v3) *get_pci;
    __typeof__(nvmlDeviceGetMemoryInfo) *get_memory;
    __typeof__(nvmlDeviceGetUtilizationRates) *get_rates;
    __typeof__(nvmlDeviceGetMinorNumber) *get_minor;
    __typeof__(nvmlDeviceGetP2PStatus) *get_peer_status;
    __typeof__(nvmlDeviceGetTopologyCommonAncestor) *get_ancestor;
    __typeof__(nvmlDeviceGetTotalEccErrors) *get_ecc_errors;
    __typeof__(nvmlDeviceGetRemappedRows) *get_remapped_rows;
    __typeof__(nvmlEventSetCreate) *create_events;
    __typeof__(nvmlEventSetFree) *free_events;
    __typeof__(nvmlDeviceRegisterEvents) *register_events;
    __typeof__(nvmlEventSetWait_v2) *take_event;
    __typeof__(nvmlDeviceGetMigMode) *get_mig_mode;
    __typeof__(nvmlDeviceGetMaxMigDeviceCount) *get_most_instances;
    __typeof__(nvmlDeviceGetMigDeviceHandleByIndex) *get_instance;
    __typeof__(nvmlDeviceGetGpuInstanceId) *get_gpu_instance;
    __typeof__(nvmlDeviceGetComputeInstanceId) *get_compute_instance;
    /* These are NULL in older drivers. */
    __typeof__(nvmlDeviceGetMemoryInfo_v2) *get_memory_use;
    NvmlProcessLister *list_processes[2]; /* those that compute, and those that draw */

    NvmlEventSet *events; /* or NULL */
    GHashTable *watched;  /* the UUIDs of the cards that send those */
    GHashTable *links;    /* two UUIDs -> a bit for each LinkKind between them */
};

typedef struct {
    Gpu gpu;
    NvmlDevice *device; /* NULL if it can't be opened */
    int64_t pci_address;
    bool denied;
    bool is_partitioned;
} Card;

/* For an answer that sound cards also refuse, such as the size of memory shared with the CPU. Only
 * a result that says that the card is broken becomes its fault. */
bool nvml_got(const Nvml *nvml, NvmlResult result, Gpu *gpu);

void nvml_read_processes(const Nvml *nvml, NvmlDevice *device, Gpu *gpu);
void nvml_read_health(Nvml *nvml, Card *card);
void nvml_read_xids(const Nvml *nvml, Card *cards, unsigned count);
void nvml_read_links(Nvml *nvml, Card *cards, unsigned count);
