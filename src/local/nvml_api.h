/* The part of NVML's binary interface that we call, so that building needs no CUDA toolkit.
 * The functions are never linked: nvml.c looks them up, and the tests' stand-in defines them. */
#pragma once

/* There are more; these are the ones that we tell apart. */
typedef enum {
    NVML_SUCCESS = 0,
    NVML_ERROR_NOT_SUPPORTED = 3,
    NVML_ERROR_NO_PERMISSION = 4,
    NVML_ERROR_NOT_FOUND = 6,
    NVML_ERROR_INSUFFICIENT_SIZE = 7,
    NVML_ERROR_INSUFFICIENT_POWER = 8,
    NVML_ERROR_DRIVER_NOT_LOADED = 9,
    NVML_ERROR_TIMEOUT = 10,
    NVML_ERROR_IRQ_ISSUE = 11,
    NVML_ERROR_GPU_IS_LOST = 15,
    NVML_ERROR_RESET_REQUIRED = 16,
    NVML_ERROR_LIB_RM_VERSION_MISMATCH = 18,
} NvmlResult;

enum {
    NVML_TEXT_SIZE = 96, /* holds any name or UUID */
    NVML_MIG_ENABLED = 1,
    NVML_ERRORS_UNCORRECTED = 1,
    NVML_SINCE_RESET = 0,
    NVML_EVENT_XID = 8,
    NVML_PEER_BY_NVLINK = 2,
    NVML_PEER_OK = 0,
    NVML_BELOW_HOST_BRIDGE = 20, /* a path that only crosses PCIe switches */
    NVML_WITHIN_NUMA_NODE = 40,
};

typedef struct NvmlDevice NvmlDevice;
typedef struct NvmlEventSet NvmlEventSet;

typedef struct {
    char short_address[16];
    unsigned domain;
    unsigned bus;
    unsigned slot;
    unsigned product_ids[2];
    char address[32];
} NvmlPci;

typedef struct {
    unsigned long long total_bytes;
    unsigned long long free_bytes;
    unsigned long long used_bytes;
} NvmlMemory;

typedef struct {
    unsigned gpu_percent;
    unsigned memory_percent;
} NvmlRates;

/* Unlike NvmlMemory, it doesn't count what the driver keeps for itself as used. */
typedef struct {
    unsigned version;
    unsigned long long total_bytes;
    unsigned long long reserved_bytes;
    unsigned long long free_bytes;
    unsigned long long used_bytes;
} NvmlMemoryUse;

#define NVML_MEMORY_USE_VERSION ((unsigned)sizeof(NvmlMemoryUse) | 2U << 24)
#define NVML_UNKNOWN_BYTES (~0ULL)

typedef struct {
    unsigned pid;
    unsigned long long used_bytes;
    unsigned gpu_instance;
    unsigned compute_instance;
} NvmlProcess;

typedef struct {
    NvmlDevice *device;
    unsigned long long type;
    unsigned long long xid;
    unsigned gpu_instance;
    unsigned compute_instance;
} NvmlEvent;

NvmlResult nvmlInit_v2(void);
NvmlResult nvmlShutdown(void);
const char *nvmlErrorString(NvmlResult result);
NvmlResult nvmlDeviceGetCount_v2(unsigned *count);
NvmlResult nvmlDeviceGetHandleByIndex_v2(unsigned index, NvmlDevice **device);
NvmlResult nvmlDeviceGetUUID(NvmlDevice *device, char *uuid, unsigned size);
NvmlResult nvmlDeviceGetName(NvmlDevice *device, char *name, unsigned size);
NvmlResult nvmlDeviceGetPciInfo_v3(NvmlDevice *device, NvmlPci *pci);
NvmlResult nvmlDeviceGetMemoryInfo(NvmlDevice *device, NvmlMemory *memory);
NvmlResult nvmlDeviceGetUtilizationRates(NvmlDevice *device, NvmlRates *rates);
NvmlResult nvmlDeviceGetMigMode(NvmlDevice *device, unsigned *current, unsigned *pending);
NvmlResult nvmlDeviceGetMinorNumber(NvmlDevice *device, unsigned *minor);
NvmlResult nvmlDeviceGetMemoryInfo_v2(NvmlDevice *device, NvmlMemoryUse *memory);

NvmlResult nvmlDeviceGetMaxMigDeviceCount(NvmlDevice *device, unsigned *count);
NvmlResult nvmlDeviceGetMigDeviceHandleByIndex(NvmlDevice *device, unsigned index,
                                               NvmlDevice **instance);
NvmlResult nvmlDeviceGetGpuInstanceId(NvmlDevice *device, unsigned *id);
NvmlResult nvmlDeviceGetComputeInstanceId(NvmlDevice *device, unsigned *id);

typedef NvmlResult NvmlProcessLister(NvmlDevice *device, unsigned *count, NvmlProcess *processes);
NvmlProcessLister nvmlDeviceGetComputeRunningProcesses_v2;
NvmlProcessLister nvmlDeviceGetComputeRunningProcesses_v3;
NvmlProcessLister nvmlDeviceGetGraphicsRunningProcesses_v2;
NvmlProcessLister nvmlDeviceGetGraphicsRunningProcesses_v3;

NvmlResult nvmlDeviceGetP2PStatus(NvmlDevice *a, NvmlDevice *b, unsigned by, unsigned *status);
NvmlResult nvmlDeviceGetTopologyCommonAncestor(NvmlDevice *a, NvmlDevice *b, unsigned *level);

NvmlResult nvmlDeviceGetTotalEccErrors(NvmlDevice *device, unsigned kind, unsigned since,
                                       unsigned long long *count);
NvmlResult nvmlDeviceGetRemappedRows(NvmlDevice *device, unsigned *corrected, unsigned *uncorrected,
                                     unsigned *is_pending, unsigned *has_failed);
NvmlResult nvmlEventSetCreate(NvmlEventSet **set);
NvmlResult nvmlEventSetFree(NvmlEventSet *set);
NvmlResult nvmlDeviceRegisterEvents(NvmlDevice *device, unsigned long long types,
                                    NvmlEventSet *set);
NvmlResult nvmlEventSetWait_v2(NvmlEventSet *set, NvmlEvent *event, unsigned timeout_ms);
