/* The part of NVML's binary interface that we call, so that building needs no CUDA toolkit.
 * The functions are never linked: nvml.c looks them up, and the tests' stand-in defines them. */
#pragma once

/* There are more; these are the ones that we tell apart. */
typedef enum {
    NVML_SUCCESS = 0,
    NVML_ERROR_NO_PERMISSION = 4,
    NVML_ERROR_INSUFFICIENT_POWER = 8,
    NVML_ERROR_DRIVER_NOT_LOADED = 9,
    NVML_ERROR_IRQ_ISSUE = 11,
    NVML_ERROR_GPU_IS_LOST = 15,
    NVML_ERROR_RESET_REQUIRED = 16,
    NVML_ERROR_LIB_RM_VERSION_MISMATCH = 18,
} NvmlResult;

enum {
    NVML_TEXT_SIZE = 96, /* holds any name or UUID */
    NVML_MIG_ENABLED = 1,
};

typedef struct NvmlDevice NvmlDevice;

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
