#include "local/hardware.h"

#include <inttypes.h>
#include <string.h>

#include "ledger/audit.h"
#include "local/gpus_list.h"
#include "local/gpus_track.h"
#include "local/strangers.h"
#include "service/clock.h"
#include "service/log.h"

#define TOPIC "driver"

struct Hardware {
    HardwareSpec spec; /* with the GPUs as they are now */
    ProbeTiming timing;
    void (*look_again)(void *);
    void *context;
    Strangers *strangers;
    GHashTable *runs;      /* the ids of the jobs that had GPUs at the last turn */
    int64_t wanted_us;     /* a report from after this is awaited; or 0 */
    struct event *overdue; /* when the driver counts as silent */
    bool is_silent;
};

static InventoryNode *node_of(const Hardware *hardware)
{
    return inventory_node(scheduler_inventory(service_scheduler(hardware->spec.service)), 0);
}

void hardware_add_gpus(InventoryNode *node, const GArray *gpus)
{
    for (guint i = 0; i < gpus->len; i++) {
        const Gpu *gpu = &g_array_index(gpus, Gpu, i);
        InventoryGpu entry = {gpu->index, gpu->uuid, gpu->model, gpu->memory_mib, gpu->fault};
        memcpy(entry.islands, gpu->islands, sizeof entry.islands);
        inventory_node_add_gpu(node, &entry);
    }
}

/* ---- The inventory ---- */

static bool schedules_alike(const InventoryNode *a, const InventoryNode *b)
{
    if (!inventory_node_same_gpus(a, b))
        return false;
    for (guint i = 0; i < a->gpus->len; i++) {
        const InventoryGpu *first = &g_array_index(a->gpus, InventoryGpu, i);
        const InventoryGpu *second = &g_array_index(b->gpus, InventoryGpu, i);
        if (first->index != second->index || g_strcmp0(first->fault, second->fault) != 0 ||
            !first->taken != !second->taken ||
            memcmp(first->islands, second->islands, sizeof first->islands) != 0)
            return false;
    }
    return true;
}

/* Takes the node over. The engine hears only of what concerns it, as a change drops its claims. */
static void publish(const Hardware *hardware, InventoryNode *node)
{
    InventoryNode *live = node_of(hardware);
    if (!schedules_alike(live, node)) {
        g_autoptr(GPtrArray) nodes = g_ptr_array_new();
        g_ptr_array_add(nodes, node);
        service_set_nodes(hardware->spec.service, nodes);
        return;
    }
    for (guint i = 0; i < live->gpus->len; i++)
        g_array_index(node->gpus, InventoryGpu, i).pool =
            g_array_index(live->gpus, InventoryGpu, i).pool;
    GArray *former = live->gpus;
    live->gpus = node->gpus;
    node->gpus = former;
    inventory_node_destroy(node);
}

static InventoryNode *draft_node(const Hardware *hardware)
{
    InventoryNode *node = inventory_node_create_like(node_of(hardware));
    hardware_add_gpus(node, hardware->spec.gpus);
    return node;
}

/* ---- Health ---- */

static void tell_holders(Service *service, const Gpu *gpu)
{
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(service));
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        if (!record_holds_gpu(record, gpu->uuid))
            continue;
        g_autofree char *message =
            g_strdup_printf("job %" PRId64 " is left running, but its GPU %d has failed: %s",
                            record->id, gpu->index, gpu->fault);
        service_note(service, record->id,
                     &(Event){clock_now(), "gpu-failed", .for_job = NO_ID, .message = message});
    }
}

static void tell_health(Service *service, const Gpu *gpu)
{
    g_autofree char *message =
        gpu->fault ? g_strdup_printf("GPU %d is taken out of use: %s", gpu->index, gpu->fault)
                   : g_strdup_printf("GPU %d is well again, and back in use", gpu->index);
    log_line("%s%s", gpu->fault ? "warning: " : "", message);
    audit_append(
        service_ledger(service),
        (AuditRecord){clock_now(), gpu->fault ? "gpu.failed" : "gpu.recovered", .message = message},
        json_pack("{si so}", "index", gpu->index, "uuid", json_text(gpu->uuid)));
    if (gpu->fault)
        tell_holders(service, gpu);
}

static void follow_gpus(Hardware *hardware, const GArray *report)
{
    HardwareSpec *spec = &hardware->spec;
    g_autoptr(GArray) known = spec->gpus;
    spec->gpus = gpus_track(known, report, hardware->timing.xid_rest, clock_now());
    bool is_refitted = known->len != spec->gpus->len;
    for (guint i = 0; i < spec->gpus->len; i++) {
        const Gpu *gpu = &g_array_index(spec->gpus, Gpu, i);
        const Gpu *before = gpus_list_find(known, gpu->uuid);
        is_refitted |=
            !before || before->index != gpu->index || before->files.minor != gpu->files.minor;
        if (!gpu->fault != !(before && before->fault))
            tell_health(spec->service, gpu);
    }
    if (is_refitted) {
        enforcer_set_gpus(spec->enforcer, spec->gpus);
        gpus_remember(spec->state_path, spec->gpus);
    }
}

/* ---- Reports ---- */

void hardware_miss_report(Hardware *hardware, const char *cause)
{
    g_autofree char *warning = g_strconcat(
        "running jobs go on, but no GPU is given out until the driver answers: ", cause, NULL);
    service_set_warning(hardware->spec.service, TOPIC, warning);
    clock_set_timer(hardware->overdue, NEVER);
    if (hardware->is_silent)
        return;
    hardware->is_silent = true;
    InventoryNode *node = draft_node(hardware);
    for (guint i = 0; i < node->gpus->len; i++)
        g_array_index(node->gpus, InventoryGpu, i).taken = g_strdup("the driver doesn't answer");
    publish(hardware, node);
    service_ask_for_turn(hardware->spec.service);
}

static void on_overdue(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *hardware)
{
    hardware_miss_report(hardware, "its next report is late");
}

void hardware_take_report(Hardware *hardware, const GArray *report, int64_t began_us)
{
    Service *service = hardware->spec.service;
    follow_gpus(hardware, report);
    if (began_us < hardware->wanted_us)
        return;
    if (hardware->is_silent)
        log_line("the NVIDIA driver answers again");
    if (hardware->wanted_us)
        service_ask_for_turn(service);
    hardware->wanted_us = 0;
    hardware->is_silent = false;
    service_set_warning(service, TOPIC, NULL);
    clock_set_timer(hardware->overdue, clock_now() + hardware->timing.interval + PROBE_PATIENCE_MS);
    InventoryNode *node = draft_node(hardware);
    strangers_review(hardware->strangers, hardware->spec.gpus, node);
    publish(hardware, node);
}

const GArray *hardware_gpus(const Hardware *hardware)
{
    return hardware->spec.gpus;
}

/* ---- Handing GPUs on ---- */

static void await_report(Hardware *hardware)
{
    if (!hardware->wanted_us && !hardware->is_silent)
        clock_set_timer(hardware->overdue, clock_now() + PROBE_PATIENCE_MS);
    hardware->wanted_us = g_get_monotonic_time();
    hardware->look_again(hardware->context);
}

static gboolean is_over(void *id, void *value G_GNUC_UNUSED, void *service)
{
    const Record *record = service_job(service, (JobId)GPOINTER_TO_SIZE(id));
    return !record || !record_has_gpus(record);
}

static bool before_turn(void *context)
{
    Hardware *hardware = context;
    if (g_hash_table_foreach_remove(hardware->runs, is_over, hardware->spec.service))
        await_report(hardware);
    return !hardware->wanted_us || hardware->is_silent;
}

static void on_change(void *context, const Record *record)
{
    Hardware *hardware = context;
    if (record_has_gpus(record) && record->gpu_milli)
        g_hash_table_add(hardware->runs, GSIZE_TO_POINTER(record->id));
}

Hardware *hardware_create(HardwareSpec spec, ProbeTiming timing, void (*look_again)(void *),
                          void *context)
{
    Hardware *hardware = g_new(Hardware, 1);
    *hardware = (Hardware){
        .spec = spec,
        .timing = timing,
        .look_again = look_again,
        .context = context,
        .strangers = strangers_create(spec.service),
        .runs = g_hash_table_new(NULL, NULL),
        .overdue = evtimer_new(spec.loop, on_overdue, hardware),
    };
    g_array_ref(spec.gpus);
    gpus_remember(spec.state_path, spec.gpus);
    service_observe(
        spec.service,
        (ServiceObserver){.on_change = on_change, .context = hardware, .before_turn = before_turn});
    await_report(hardware);
    return hardware;
}

void hardware_destroy(Hardware *hardware)
{
    if (!hardware)
        return;
    event_free(hardware->overdue);
    g_hash_table_unref(hardware->runs);
    strangers_destroy(hardware->strangers);
    g_array_unref(hardware->spec.gpus);
    g_free(hardware);
}
