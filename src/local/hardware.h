/* Keeps the service's inventory true to the driver's reports: which GPUs there are, which have
 * failed, and which may not be given out. docs/server-gpus.md has the rules.
 *
 * After a run has ended, nothing is decided until a report from after that moment has come. If none
 * comes, no GPU is given out until one does. No job is ever stopped from here. */
#pragma once

#include "local/enforcer.h"
#include "local/gpus.h"
#include "local/gpus_probe.h"
#include "service/service.h"

typedef struct Hardware Hardware;

typedef struct {
    struct event_base *loop;
    Service *service;
    Enforcer *enforcer;
    const char *state_path;
    GArray *gpus; /* those that the service has started with */
} HardwareSpec;

void hardware_add_gpus(InventoryNode *node, const GArray *gpus);

/* `look_again` asks for a report now. */
Hardware *hardware_create(HardwareSpec spec, ProbeTiming timing, void (*look_again)(void *),
                          void *context);
void hardware_destroy(Hardware *hardware);

/* `began_us` is on the monotonic clock. */
void hardware_take_report(Hardware *hardware, const GArray *report, int64_t began_us);
void hardware_miss_report(Hardware *hardware, const char *cause);

/* Of Gpu, until the next report. */
const GArray *hardware_gpus(const Hardware *hardware);
