/* Faults of a card that still answers. */
#include "local/nvml_state.h"

enum {
    MOST_EVENTS = 1000 /* in one report, so that a flood of them holds up nothing */
};

/* Most others are the mistakes of programs, such as 13, 31 and 43. */
static bool is_fatal(unsigned long long xid)
{
    static const unsigned FATAL[] = {
        48,  /* double-bit ECC error */
        62,  /* a micro-controller has halted */
        64,  /* bad memory could not be retired */
        74,  /* NVLink error */
        79,  /* fallen off the bus */
        95,  /* uncontained ECC error */
        119, /* the GSP doesn't answer */
        120, /* GSP error */
        140, /* unrecovered ECC error */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FATAL); i++)
        if (xid == FATAL[i])
            return true;
    return false;
}

static void read_memory_faults(const Nvml *nvml, NvmlDevice *device, Gpu *gpu)
{
    unsigned long long errors = 0;
    NvmlResult result =
        nvml->get_ecc_errors(device, NVML_ERRORS_UNCORRECTED, NVML_SINCE_RESET, &errors);
    if (nvml_got(nvml, result, gpu) && errors && !gpu->fault)
        gpu->fault = g_strdup("its memory has had an uncorrectable ECC error; reset it");
    unsigned ignored = 0;
    unsigned has_failed = 0;
    result = nvml->get_remapped_rows(device, &ignored, &ignored, &ignored, &has_failed);
    if (nvml_got(nvml, result, gpu) && has_failed && !gpu->fault)
        gpu->fault = g_strdup("it has failed to retire bad memory; have it replaced");
}

void nvml_read_health(Nvml *nvml, Card *card)
{
    const char *uuid = card->gpu.card;
    read_memory_faults(nvml, card->device, &card->gpu);
    if (nvml->events && uuid && !g_hash_table_contains(nvml->watched, uuid) &&
        nvml->register_events(card->device, NVML_EVENT_XID, nvml->events) == NVML_SUCCESS)
        g_hash_table_add(nvml->watched, g_strdup(uuid));
}

void nvml_read_xids(const Nvml *nvml, Card *cards, unsigned count)
{
    for (int taken = 0; g_hash_table_size(nvml->watched) && taken < MOST_EVENTS; taken++) {
        NvmlEvent event = {0};
        if (nvml->take_event(nvml->events, &event, 0) != NVML_SUCCESS)
            return;
        for (unsigned i = 0; i < count; i++)
            if (cards[i].device == event.device && is_fatal(event.xid))
                cards[i].gpu.xid = (int)event.xid;
    }
}
