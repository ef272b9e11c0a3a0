/* Stands in for NVIDIA's libnvidia-ml.so.1. Variables steer it.
 *
 * NVML_STANDIN_GPUS lists the cards in NVML's order, with ';' between them:
 *     NAME,MEMORY_MIB,PCI_DOMAIN:PCI_BUS[,QUIRK...]
 * The address is in hex. The quirks are:
 *     CALL=RESULT          open, uuid, name, pci, memory, mode, rates or list fails with that
 *     load=PERCENT, used=MIB, minor=N
 *     hang, crash          when asked for the load
 *     mig, mig=N           MIG is on, with no instances or N; `plain` gives them the card's name
 *     process=PID:MIB[:I]  a process, on MIG instance I; `display=` is one that draws; -1: unknown
 *     long                 processes come in the longer entries of some drivers
 *     nvlink=N, switch=N, numa=N    cards with the same N have that between them
 *     ecc=N, unmapped      uncorrectable errors; memory that could not be retired
 *     xid=N                an event, sent once
 *
 * NVML_STANDIN_FILE names a file with such a list, which is read whenever the cards are counted.
 * If it holds only a number, counting fails with that.
 *
 * NVML_STANDIN_DRIVER says what starting the driver does: "hang", "crash", "chatter" (on stdout),
 * or a number to fail with. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "local/nvml_api.h"

enum {
    UNINITIALIZED = 1,
    INVALID_ARGUMENT = 2,
    MOST_DEVICES = 32,
    MOST_INSTANCES = 7,
    RESERVED_MIB = 500,
};

struct NvmlDevice {
    const char *name;
    unsigned long long memory_mib;
    unsigned domain;
    unsigned bus;
    const char *quirks;
    const NvmlDevice *card; /* of a MIG instance */
    unsigned instance;
};

struct NvmlEventSet {
    bool is_watched[MOST_DEVICES];
    long sent_xids[MOST_DEVICES];
};

static char *cards;
static NvmlDevice devices[MOST_DEVICES];
static NvmlDevice instances[MOST_DEVICES][MOST_INSTANCES];
static unsigned device_count;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static NvmlDevice parse_device(char *text)
{
    NvmlDevice device = {.name = strsep(&text, ",")};
    device.memory_mib = strtoull(text, &text, 10);
    device.domain = strtoul(text + 1, &text, 16);
    device.bus = strtoul(text + 1, &text, 16);
    device.quirks = text;
    return device;
}

static void set_cards(const char *list)
{
    free(cards);
    cards = strdup(list);
    device_count = 0;
    for (char *rest = cards; rest && *rest && device_count < MOST_DEVICES;)
        devices[device_count++] = parse_device(strsep(&rest, ";"));
}

static NvmlResult follow_file(void)
{
    char list[4096] = "";
    FILE *file = fopen(setting("NVML_STANDIN_FILE"), "r");
    if (!file)
        return NVML_SUCCESS;
    bool has_cards = fgets(list, sizeof list, file) && strchr(list, ',');
    fclose(file);
    set_cards(has_cards ? list : "");
    return has_cards ? NVML_SUCCESS : (NvmlResult)strtol(list, NULL, 10);
}

static long number_of(const NvmlDevice *device, const char *name)
{
    const char *quirk = strstr(device->quirks, name);
    return quirk ? strtol(quirk + strlen(name), NULL, 10) : 0;
}

static NvmlResult result_of(const NvmlDevice *device, const char *call)
{
    return (NvmlResult)number_of(device, call);
}

static NvmlResult give_text(NvmlResult result, const char *text, char *out, unsigned size)
{
    if (result != NVML_SUCCESS)
        return result;
    bool fits = (unsigned)snprintf(out, size, "%s", text) < size;
    return fits ? NVML_SUCCESS : NVML_ERROR_INSUFFICIENT_SIZE;
}

NvmlResult nvmlInit_v2(void)
{
    const char *driver = setting("NVML_STANDIN_DRIVER");
    while (strcmp(driver, "hang") == 0)
        pause();
    if (strcmp(driver, "crash") == 0)
        abort();
    if (strcmp(driver, "chatter") == 0)
        puts("WARNING from the driver");
    NvmlResult result = (NvmlResult)strtol(driver, NULL, 10);
    if (result != NVML_SUCCESS)
        return result;
    set_cards(setting("NVML_STANDIN_GPUS"));
    return NVML_SUCCESS;
}

NvmlResult nvmlShutdown(void)
{
    free(cards);
    cards = NULL;
    device_count = 0;
    return NVML_SUCCESS;
}

const char *nvmlErrorString(NvmlResult result)
{
    static char text[32];
    snprintf(text, sizeof text, "error %d", (int)result);
    return text;
}

NvmlResult nvmlDeviceGetCount_v2(unsigned *count)
{
    NvmlResult result = cards ? follow_file() : (NvmlResult)UNINITIALIZED;
    *count = device_count;
    return result;
}

NvmlResult nvmlDeviceGetHandleByIndex_v2(unsigned index, NvmlDevice **device)
{
    if (index >= device_count)
        return (NvmlResult)INVALID_ARGUMENT;
    NvmlResult result = result_of(&devices[index], "open=");
    if (result == NVML_SUCCESS)
        *device = &devices[index];
    return result;
}

NvmlResult nvmlDeviceGetUUID(NvmlDevice *device, char *uuid, unsigned size)
{
    char text[NVML_TEXT_SIZE];
    snprintf(text, sizeof text, "%s-%08x-%04x-%04x-0000-000000000000", device->card ? "MIG" : "GPU",
             device->domain, device->bus, device->instance);
    return give_text(result_of(device, "uuid="), text, uuid, size);
}

NvmlResult nvmlDeviceGetName(NvmlDevice *device, char *name, unsigned size)
{
    char text[NVML_TEXT_SIZE];
    bool has_profile = device->card && !strstr(device->quirks, "plain");
    snprintf(text, sizeof text, has_profile ? "%s MIG 1g.10gb" : "%s", device->name);
    return give_text(result_of(device, "name="), text, name, size);
}

/* The rest fill in their answer even when they fail, to catch a caller that believes it. */

NvmlResult nvmlDeviceGetPciInfo_v3(NvmlDevice *device, NvmlPci *pci)
{
    *pci = (NvmlPci){.domain = device->domain, .bus = device->bus};
    return result_of(device, "pci=");
}

NvmlResult nvmlDeviceGetMemoryInfo(NvmlDevice *device, NvmlMemory *memory)
{
    *memory = (NvmlMemory){.total_bytes = device->memory_mib << 20};
    return result_of(device, "memory=");
}

NvmlResult nvmlDeviceGetUtilizationRates(NvmlDevice *device, NvmlRates *rates)
{
    while (strstr(device->quirks, "hang"))
        pause();
    if (strstr(device->quirks, "crash"))
        abort();
    *rates = (NvmlRates){.gpu_percent = (unsigned)number_of(device, "load=")};
    return result_of(device, "rates=");
}

NvmlResult nvmlDeviceGetMigMode(NvmlDevice *device, unsigned *current, unsigned *pending)
{
    *current = *pending = strstr(device->quirks, "mig") ? NVML_MIG_ENABLED : 0;
    return result_of(device, "mode=");
}

NvmlResult nvmlDeviceGetMinorNumber(NvmlDevice *device, unsigned *minor)
{
    *minor = strstr(device->quirks, "minor=") ? number_of(device, "minor=") : device - devices;
    return NVML_SUCCESS;
}

NvmlResult nvmlDeviceGetMemoryInfo_v2(NvmlDevice *device, NvmlMemoryUse *memory)
{
    if (memory->version != NVML_MEMORY_USE_VERSION)
        return (NvmlResult)INVALID_ARGUMENT;
    memory->total_bytes = device->memory_mib << 20;
    memory->reserved_bytes = RESERVED_MIB << 20;
    memory->used_bytes = (unsigned long long)number_of(device, "used=") << 20;
    return result_of(device, "memory=");
}

/* ---- MIG ---- */

NvmlResult nvmlDeviceGetMaxMigDeviceCount(NvmlDevice *device, unsigned *count)
{
    *count = strstr(device->quirks, "mig") ? MOST_INSTANCES : 0;
    return NVML_SUCCESS;
}

NvmlResult nvmlDeviceGetMigDeviceHandleByIndex(NvmlDevice *device, unsigned index,
                                               NvmlDevice **instance)
{
    if (index >= MOST_INSTANCES || index >= number_of(device, "mig="))
        return NVML_ERROR_NOT_FOUND;
    *instance = &instances[device - devices][index];
    **instance = *device;
    (*instance)->memory_mib = 9728;
    (*instance)->card = device;
    (*instance)->instance = index;
    return NVML_SUCCESS;
}

NvmlResult nvmlDeviceGetGpuInstanceId(NvmlDevice *device, unsigned *id)
{
    *id = MOST_INSTANCES + device->instance;
    return device->card ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

NvmlResult nvmlDeviceGetComputeInstanceId(NvmlDevice *device, unsigned *id)
{
    *id = 0;
    return device->card ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

/* ---- Processes ---- */

static NvmlResult list(const NvmlDevice *device, const char *kind, unsigned *count, void *out)
{
    size_t stride = sizeof(NvmlProcess) + (strstr(device->quirks, "long") ? 8 : 0);
    unsigned room = *count;
    *count = 0;
    for (char *at = strstr(device->quirks, kind); at; at = strstr(at, kind)) {
        NvmlProcess process = {.pid = strtoul(at + strlen(kind), &at, 10)};
        long long mib = strtoll(at + 1, &at, 10);
        process.used_bytes = mib < 0 ? NVML_UNKNOWN_BYTES : (unsigned long long)mib << 20;
        if ((*at == ':' ? strtoul(at + 1, NULL, 10) : 0) != device->instance)
            continue;
        if (*count < room)
            memcpy(memset((char *)out + *count * stride, 0, stride), &process, sizeof process);
        ++*count;
    }
    return *count > room ? NVML_ERROR_INSUFFICIENT_SIZE : result_of(device, "list=");
}

NvmlResult nvmlDeviceGetComputeRunningProcesses_v3(NvmlDevice *device, unsigned *count,
                                                   NvmlProcess *processes)
{
    return list(device, "process=", count, processes);
}

NvmlResult nvmlDeviceGetGraphicsRunningProcesses_v3(NvmlDevice *device, unsigned *count,
                                                    NvmlProcess *processes)
{
    return list(device, "display=", count, processes);
}

/* ---- Links ---- */

static bool share(const NvmlDevice *a, const NvmlDevice *b, const char *link)
{
    return number_of(a, link) && number_of(a, link) == number_of(b, link);
}

NvmlResult nvmlDeviceGetP2PStatus(NvmlDevice *a, NvmlDevice *b, unsigned by, unsigned *status)
{
    *status = by != NVML_PEER_BY_NVLINK || share(a, b, "nvlink=") ? NVML_PEER_OK : 5;
    return NVML_SUCCESS;
}

NvmlResult nvmlDeviceGetTopologyCommonAncestor(NvmlDevice *a, NvmlDevice *b, unsigned *level)
{
    *level = share(a, b, "numa=") ? NVML_WITHIN_NUMA_NODE : 50;
    if (share(a, b, "switch="))
        *level = 10;
    return NVML_SUCCESS;
}

/* ---- Health ---- */

NvmlResult nvmlDeviceGetTotalEccErrors(NvmlDevice *device, unsigned kind, unsigned since,
                                       unsigned long long *count)
{
    /* A sound card has had corrected errors, and others before its last reset. */
    bool tells = kind == NVML_ERRORS_UNCORRECTED && since == NVML_SINCE_RESET;
    *count = tells ? number_of(device, "ecc=") : 3;
    return NVML_SUCCESS;
}

NvmlResult nvmlDeviceGetRemappedRows(NvmlDevice *device, unsigned *corrected, unsigned *uncorrected,
                                     unsigned *is_pending, unsigned *has_failed)
{
    *corrected = *uncorrected = *is_pending = 1;
    *has_failed = strstr(device->quirks, "unmapped") != NULL;
    return NVML_SUCCESS;
}

NvmlResult nvmlEventSetCreate(NvmlEventSet **set)
{
    *set = calloc(1, sizeof **set);
    return NVML_SUCCESS;
}

NvmlResult nvmlEventSetFree(NvmlEventSet *set)
{
    free(set);
    return NVML_SUCCESS;
}

NvmlResult nvmlDeviceRegisterEvents(NvmlDevice *device, unsigned long long types, NvmlEventSet *set)
{
    set->is_watched[device - devices] = types & NVML_EVENT_XID;
    return NVML_SUCCESS;
}

NvmlResult nvmlEventSetWait_v2(NvmlEventSet *set, NvmlEvent *event, unsigned timeout_ms)
{
    for (unsigned i = 0; i < device_count; i++) {
        long xid = number_of(&devices[i], "xid=");
        bool is_new = set->is_watched[i] && xid && xid != set->sent_xids[i];
        set->sent_xids[i] = xid;
        *event = (NvmlEvent){&devices[i], NVML_EVENT_XID, xid};
        if (is_new)
            return NVML_SUCCESS;
    }
    usleep(timeout_ms * 1000);
    return NVML_ERROR_TIMEOUT;
}
