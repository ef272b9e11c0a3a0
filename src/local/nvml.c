#include "local/nvml.h"

#include <dlfcn.h>
#include <inttypes.h>

#include "local/gpus_list.h"
#include "local/nvml_state.h"
#include "policy/model.h"

#define FAKE_ADVICE "to try without GPUs, use 'gpuaas serve --fake-gpus 8xH100'"

enum {
    UNKNOWN_ADDRESS = -1
};

/* ---- The library ---- */

static void *require(void *library, const char *name, const char **missing)
{
    void *function = dlsym(library, name);
    if (!function)
        *missing = name;
    return function;
}

static void *either(void *library, const char *newer, const char *older)
{
    void *function = dlsym(library, newer);
    return function ? function : dlsym(library, older);
}

/* The library stays loaded until the process ends, as threads of its own may be running. */
static bool load(Nvml *nvml, GError **error)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library) {
        error_set(error, ERROR_FAILED, "found no NVIDIA driver (%s); install it or, " FAKE_ADVICE,
                  dlerror());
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
        .get_minor = require(library, "nvmlDeviceGetMinorNumber", &missing),
        .get_peer_status = require(library, "nvmlDeviceGetP2PStatus", &missing),
        .get_ancestor = require(library, "nvmlDeviceGetTopologyCommonAncestor", &missing),
        .get_ecc_errors = require(library, "nvmlDeviceGetTotalEccErrors", &missing),
        .get_remapped_rows = require(library, "nvmlDeviceGetRemappedRows", &missing),
        .create_events = require(library, "nvmlEventSetCreate", &missing),
        .free_events = require(library, "nvmlEventSetFree", &missing),
        .register_events = require(library, "nvmlDeviceRegisterEvents", &missing),
        .take_event = require(library, "nvmlEventSetWait_v2", &missing),
        .get_mig_mode = require(library, "nvmlDeviceGetMigMode", &missing),
        .get_most_instances = require(library, "nvmlDeviceGetMaxMigDeviceCount", &missing),
        .get_instance = require(library, "nvmlDeviceGetMigDeviceHandleByIndex", &missing),
        .get_gpu_instance = require(library, "nvmlDeviceGetGpuInstanceId", &missing),
        .get_compute_instance = require(library, "nvmlDeviceGetComputeInstanceId", &missing),
        .get_memory_use = dlsym(library, "nvmlDeviceGetMemoryInfo_v2"),
        .list_processes = {either(library, "nvmlDeviceGetComputeRunningProcesses_v3",
                                  "nvmlDeviceGetComputeRunningProcesses_v2"),
                           either(library, "nvmlDeviceGetGraphicsRunningProcesses_v3",
                                  "nvmlDeviceGetGraphicsRunningProcesses_v2")},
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

bool nvml_got(const Nvml *nvml, NvmlResult result, Gpu *gpu)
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
    if (nvml_got(nvml, nvml->get_memory(device, &memory), gpu))
        gpu->memory_mib = (int64_t)(memory.total_bytes / BYTES_PER_MIB);
    NvmlMemoryUse use = {.version = NVML_MEMORY_USE_VERSION};
    if (nvml->get_memory_use && nvml_got(nvml, nvml->get_memory_use(device, &use), gpu))
        gpu->used_mib = (int64_t)(use.used_bytes / BYTES_PER_MIB);
}

static int read_number(const Nvml *nvml, NvmlResult (*get)(NvmlDevice *, unsigned *),
                       NvmlDevice *device, Gpu *gpu)
{
    unsigned number = 0;
    return nvml_got(nvml, get(device, &number), gpu) ? (int)number : NO_ID;
}

static bool is_partitioned(const Nvml *nvml, NvmlDevice *device, Gpu *gpu)
{
    unsigned current = 0;
    unsigned pending = 0;
    return nvml_got(nvml, nvml->get_mig_mode(device, &current, &pending), gpu) &&
           current == NVML_MIG_ENABLED;
}

static void read_utilisation(const Nvml *nvml, NvmlDevice *device, Gpu *gpu)
{
    NvmlRates rates = {0};
    gpu->is_measured = !gpu->fault && nvml_got(nvml, nvml->get_rates(device, &rates), gpu) &&
                       rates.gpu_percent <= 100;
    gpu->utilisation = gpu->is_measured ? (int)rates.gpu_percent : 0;
}

static Card read_card(Nvml *nvml, unsigned position)
{
    NvmlDevice *device = NULL;
    NvmlResult opened = nvml->get_device(position, &device);
    Card card = {gpus_list_blank(), .pci_address = UNKNOWN_ADDRESS,
                 .denied = opened == NVML_ERROR_NO_PERMISSION};
    if (!got_essential(nvml, opened, &card.gpu))
        return card;
    card.device = device;
    NvmlPci pci = {0};
    if (nvml_got(nvml, nvml->get_pci(device, &pci), &card.gpu))
        card.pci_address = (int64_t)pci.domain << 16 | pci.bus << 8 | pci.slot;
    read_identity(nvml, device, &card.gpu);
    card.gpu.card = g_strdup(card.gpu.uuid);
    card.gpu.files.minor = read_number(nvml, nvml->get_minor, device, &card.gpu);
    card.gpu.files.is_known = card.gpu.files.minor != NO_ID;
    read_memory(nvml, device, &card.gpu);
    card.is_partitioned = is_partitioned(nvml, device, &card.gpu);
    nvml_read_health(nvml, &card);
    /* Under MIG, what the driver says of the load means nothing. */
    if (!card.is_partitioned) {
        read_utilisation(nvml, device, &card.gpu);
        nvml_read_processes(nvml, device, &card.gpu);
    }
    return card;
}

/* ---- MIG ---- */

/* Some drivers give an instance its card's name, and each size needs a pool of its own. */
static void name_instance(Gpu *instance)
{
    if (!instance->model || model_is_slice(instance->model))
        return;
    g_autofree char *card = instance->model;
    instance->model =
        g_strdup_printf("%s MIG %" PRId64 "gb", card, (instance->memory_mib + 1023) / 1024);
}

static Gpu read_instance(const Nvml *nvml, NvmlDevice *device, const Gpu *card)
{
    Gpu gpu = gpus_list_blank();
    gpu.card = g_strdup(card->card);
    gpu.files = card->files;
    gpu.files.is_instance = true;
    gpu.fault = g_strdup(card->fault);
    gpu.xid = card->xid;
    read_identity(nvml, device, &gpu);
    read_memory(nvml, device, &gpu);
    name_instance(&gpu);
    gpu.files.gpu_instance = read_number(nvml, nvml->get_gpu_instance, device, &gpu);
    gpu.files.compute_instance = read_number(nvml, nvml->get_compute_instance, device, &gpu);
    nvml_read_processes(nvml, device, &gpu);
    return gpu;
}

/* The first takes the card's place, so that whole cards keep the numbers of nvidia-smi. */
static void split_card(const Nvml *nvml, Card *card, GArray *further)
{
    guint first = further->len;
    int most = read_number(nvml, nvml->get_most_instances, card->device, &card->gpu);
    for (int i = 0; i < most; i++) {
        NvmlDevice *device = NULL;
        NvmlResult result = nvml->get_instance(card->device, (unsigned)i, &device);
        if (result != NVML_ERROR_NOT_FOUND && got_essential(nvml, result, &card->gpu)) {
            Gpu instance = read_instance(nvml, device, &card->gpu);
            g_array_append_val(further, instance);
        }
    }
    if (further->len > first) {
        gpus_list_clear_gpu(&card->gpu);
        card->gpu = g_array_index(further, Gpu, first);
        g_array_remove_index(further, first);
    } else if (!card->gpu.fault) {
        card->gpu.fault = g_strdup("MIG is enabled on it, and it has no instances; create some "
                                   "with 'nvidia-smi mig', or disable MIG");
    }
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

GArray *nvml_read_gpus(Nvml *nvml, GError **error)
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
    nvml_read_xids(nvml, cards, count);
    nvml_read_links(nvml, cards, count);
    g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(Gpu));
    for (unsigned i = 0; i < count; i++)
        if (cards[i].is_partitioned)
            split_card(nvml, &cards[i], instances);

    /* CUDA doesn't count the cards that it may not open, so those come last. */
    GArray *gpus = gpus_list_create();
    for (unsigned i = 0; i < count; i++)
        if (!cards[i].denied)
            append(gpus, cards[i].gpu);
    for (unsigned i = 0; i < count; i++)
        if (cards[i].denied)
            append(gpus, cards[i].gpu);
    for (unsigned i = 0; i < instances->len; i++)
        append(gpus, g_array_index(instances, Gpu, i));
    return gpus;
}

Nvml *nvml_open(GError **error)
{
    Nvml nvml;
    if (!load(&nvml, error) || !check_driver(&nvml, nvml.init(), error))
        return NULL;
    if (nvml.create_events(&nvml.events) != NVML_SUCCESS)
        nvml.events = NULL;
    nvml.watched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    nvml.links = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return g_memdup2(&nvml, sizeof nvml);
}

void nvml_close(Nvml *nvml)
{
    if (!nvml)
        return;
    if (nvml->events)
        nvml->free_events(nvml->events);
    nvml->shutdown();
    g_hash_table_unref(nvml->watched);
    g_hash_table_unref(nvml->links);
    g_free(nvml);
}
