/* Stands in for NVIDIA's libnvidia-ml.so.1. Variables steer it.
 *
 * NVML_STANDIN_GPUS lists the cards in NVML's order, with ';' between them:
 *     NAME,MEMORY_MIB,PCI_DOMAIN:PCI_BUS[,CALL=RESULT...][,mig][,load=PERCENT][,hang][,crash]
 * The address is in hex. CALL (open, uuid, name, pci, memory, mode or rates) fails with that
 * number. It hangs or crashes when asked for the load.
 *
 * NVML_STANDIN_FILE names a file with such a list, which is read whenever the cards are counted.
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
    INSUFFICIENT_SIZE = 7,
    MOST_DEVICES = 32,
};

struct NvmlDevice {
    const char *name;
    unsigned long long memory_mib;
    unsigned domain;
    unsigned bus;
    const char *quirks;
};

static char *cards;
static NvmlDevice devices[MOST_DEVICES];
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

static void follow_file(void)
{
    char list[4096];
    FILE *file = fopen(setting("NVML_STANDIN_FILE"), "r");
    if (!file)
        return;
    set_cards(fgets(list, sizeof list, file) ? list : "");
    fclose(file);
}

static NvmlResult result_of(const NvmlDevice *device, const char *call)
{
    const char *quirk = strstr(device->quirks, call);
    return quirk ? (NvmlResult)strtol(quirk + strlen(call), NULL, 10) : NVML_SUCCESS;
}

static NvmlResult give_text(NvmlResult result, const char *text, char *out, unsigned size)
{
    if (result != NVML_SUCCESS)
        return result;
    bool fits = (unsigned)snprintf(out, size, "%s", text) < size;
    return fits ? NVML_SUCCESS : (NvmlResult)INSUFFICIENT_SIZE;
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
    if (cards)
        follow_file();
    *count = device_count;
    return cards ? NVML_SUCCESS : (NvmlResult)UNINITIALIZED;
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
    snprintf(text, sizeof text, "GPU-%08x-%04x-0000-0000-000000000000", device->domain,
             device->bus);
    return give_text(result_of(device, "uuid="), text, uuid, size);
}

NvmlResult nvmlDeviceGetName(NvmlDevice *device, char *name, unsigned size)
{
    return give_text(result_of(device, "name="), device->name, name, size);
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
    *rates = (NvmlRates){.gpu_percent = (unsigned)result_of(device, "load=")};
    return result_of(device, "rates=");
}

NvmlResult nvmlDeviceGetMigMode(NvmlDevice *device, unsigned *current, unsigned *pending)
{
    *current = *pending = strstr(device->quirks, "mig") ? NVML_MIG_ENABLED : 0;
    return result_of(device, "mode=");
}
