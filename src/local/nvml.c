#include "local/nvml.h"

#include <dlfcn.h>

#include "local/gpus_list.h"
#include "local/nvml_api.h"

#define FAKE_ADVICE "to try without GPUs, use 'gpuaas serve --fake-gpus 8xH100'"

enum {
    UNKNOWN_ADDRESS = -1,
    BYTES_PER_MIB = 1 << 20,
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
    __typeof__(nvmlDeviceGetMigMode) *get_mig_mode; /* NULL in drivers older than MIG */
};

typedef struct {
    Gpu gpu;
    int64_t pci_address;
    bool denied;
} Card;

/* ---- The library ---- */

static void *require(void *library, const char *name, const char **missing)
{
    void *function = dlsym(library, name);
    if (!function)
        *missing = name;
    return function;
}

/* The library stays loaded until the process ends, as threads of its own may be running. */
static bool load(Nvml *nvml, GError **error)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library) {
        error_set(error, ERROR_FAILED, "found no NVIDIA driver (%s); " FAKE_ADVICE, dlerror());
        return false;
    }
    const char *missing = NULL;
    *nvml = (Nvml){
        .init = require(library, "nvmlInit_v2", &missing),
        .shutdown = require(library, "nvmlShutdown", &missing),
        .describe = require(library, "nvmlErrorString", &missing),
        .get_count = require(library, "nvmlDeviceGetCount_v2", &missing),
        .get_device = require(library, "nvmlDeviceGetHandleByIndex_v2", &missing),
        .get_uuid = require(library, "nvmlDeviceGetUUID", &missing),
        .get_name = require(library, "nvmlDeviceGetName", &missing),
        .get_pci = require(library, "nvmlDeviceGetPciInfo_v3", &missing),
        .get_memory = require(library, "nvmlDeviceGetMemoryInfo", &missing),
        .get_rates = require(library, "nvmlDeviceGetUtilizationRates", &missing),
        .get_mig_mode = dlsym(library, "nvmlDeviceGetMigMode"),
    };
    if (missing)
        error_set(error, ERROR_FAILED, "the NVIDIA driver lacks %s; upgrade it", missing);
    return !missing;
}

static const char *driver_advice(NvmlResult result)
{
    switch (result) {
    case NVML_ERROR_LIB_RM_VERSION_MISMATCH:
        return "it was upgraded while in use, so reload it or reboot";
    case NVML_ERROR_NO_PERMISSION:
        return "give this user access to /dev/nvidia*";
    default:
        return "see what 'nvidia-smi' and 'dmesg' say";
    }
}

static bool check_driver(const Nvml *nvml, NvmlResult result, GError **error)
{
    /* In our own words: the CUDA toolkit's stub library describes this one with a whole banner. */
    if (result == NVML_ERROR_DRIVER_NOT_LOADED)
        return error_set(error, ERROR_FAILED,
                         "the NVIDIA driver is not loaded; run 'modprobe nvidia' or, " FAKE_ADVICE);
    return result == NVML_SUCCESS ||
           error_set(error, ERROR_FAILED, "cannot use the NVIDIA driver (%s); %s",
                     nvml->describe(result), driver_advice(result));
}

/* ---- One card ---- */

/* For an answer without which the card can't be used. The first fault is the one kept. */
static bool got_essential(const Nvml *nvml, NvmlResult result, Gpu *gpu)
{
    if (result != NVML_SUCCESS && !gpu->fault)
        gpu->fault = g_strdup_printf("the driver reports: %s", nvml->describe(result));
    return result == NVML_SUCCESS;
}

/* For an answer that sound cards also refuse, such as the size of memory shared with the CPU. */
static bool got_optional(const Nvml *nvml, NvmlResult result, Gpu *gpu)
{
    bool broken = result == NVML_ERROR_GPU_IS_LOST || result == NVML_ERROR_RESET_REQUIRED ||
                  result == NVML_ERROR_INSUFFICIENT_POWER || result == NVML_ERROR_IRQ_ISSUE;
    return broken ? got_essential(nvml, result, gpu) : result == NVML_SUCCESS;
}

static void read_identity(const Nvml *nvml, NvmlDevice *device, Gpu *gpu)
{
    char text[NVML_TEXT_SIZE] = "";
    if (got_essential(nvml, nvml->get_uuid(device, text, sizeof text), gpu))
        gpu->uuid = g_strndup(text, sizeof text);
    if (got_essential(nvml, nvml->get_name(device, text, sizeof text), gpu))
        gpu->model = g_strndup(text, sizeof text);
}

static void read_memory(const Nvml *nvml, NvmlDevice *device, Gpu *gpu)
{
    NvmlMemory memory = {0};
    if (got_optional(nvml, nvml->get_memory(device, &memory), gpu))
        gpu->memory_mib = (int64_t)(memory.total_bytes / BYTES_PER_MIB);
}

static void refuse_mig(const Nvml *nvml, NvmlDevice *device, Gpu *gpu)
{
    unsigned current = 0;
    unsigned pending = 0;
    if (gpu->fault || !nvml->get_mig_mode)
        return;
    if (got_optional(nvml, nvml->get_mig_mode(device, &current, &pending), gpu) &&
        current == NVML_MIG_ENABLED)
        gpu->fault = g_strdup("MIG is enabled on it, and MIG is not supported yet");
}

/* Under MIG, which is a fault, what the driver says of it means nothing. */
static void read_utilisation(const Nvml *nvml, NvmlDevice *device, Gpu *gpu)
{
    NvmlRates rates = {0};
    gpu->is_measured = !gpu->fault && got_optional(nvml, nvml->get_rates(device, &rates), gpu) &&
                       rates.gpu_percent <= 100;
    gpu->utilisation = gpu->is_measured ? (int)rates.gpu_percent : 0;
}

static Card read_card(const Nvml *nvml, unsigned position)
{
    NvmlDevice *device = NULL;
    NvmlResult opened = nvml->get_device(position, &device);
    Card card = {.pci_address = UNKNOWN_ADDRESS, .denied = opened == NVML_ERROR_NO_PERMISSION};
    if (!got_essential(nvml, opened, &card.gpu))
        return card;
    NvmlPci pci = {0};
    if (got_optional(nvml, nvml->get_pci(device, &pci), &card.gpu))
        card.pci_address = (int64_t)pci.domain << 16 | pci.bus << 8 | pci.slot;
    read_identity(nvml, device, &card.gpu);
    read_memory(nvml, device, &card.gpu);
    refuse_mig(nvml, device, &card.gpu);
    read_utilisation(nvml, device, &card.gpu);
    return card;
}

/* ---- All cards, numbered as CUDA numbers them ---- */

/* NVML promises no order. A card that can't tell its address keeps its place in NVML's. */
static void sort_by_address(Card *cards, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = i + 1; j < count; j++) {
            if (cards[j].pci_address != UNKNOWN_ADDRESS &&
                cards[j].pci_address < cards[i].pci_address) {
                Card earlier = cards[j];
                cards[j] = cards[i];
                cards[i] = earlier;
            }
        }
    }
}

static void append(GArray *gpus, Gpu gpu)
{
    gpu.index = (int)gpus->len;
    if (!gpu.uuid)
        gpu.uuid = g_strdup_printf("UNKNOWN-GPU-%d", gpu.index);
    g_array_append_val(gpus, gpu);
}

GArray *nvml_read_gpus(const Nvml *nvml, GError **error)
{
    unsigned count = 0;
    if (!check_driver(nvml, nvml->get_count(&count), error))
        return NULL;
    if (count == 0) {
        error_set(error, ERROR_FAILED, "the NVIDIA driver found no GPU; " FAKE_ADVICE);
        return NULL;
    }
    g_autofree Card *cards = g_new(Card, count);
    for (unsigned i = 0; i < count; i++)
        cards[i] = read_card(nvml, i);
    sort_by_address(cards, count);

    /* CUDA doesn't count the cards that it may not open, so those come last. */
    GArray *gpus = gpus_list_create();
    for (unsigned i = 0; i < count; i++)
        if (!cards[i].denied)
            append(gpus, cards[i].gpu);
    for (unsigned i = 0; i < count; i++)
        if (cards[i].denied)
            append(gpus, cards[i].gpu);
    return gpus;
}

Nvml *nvml_open(GError **error)
{
    Nvml nvml;
    if (!load(&nvml, error) || !check_driver(&nvml, nvml.init(), error))
        return NULL;
    return g_memdup2(&nvml, sizeof nvml);
}

void nvml_close(Nvml *nvml)
{
    if (nvml)
        nvml->shutdown();
    g_free(nvml);
}
