#include "fuzz/sample_service.h"

#include <unistd.h>

#include "fuzz/fuzz.h"

enum {
    GPUS = 8
};

/* In place of the C library's, also for SQLite: nothing here has to be durable. */
int fsync(G_GNUC_UNUSED int fd)
{
    return 0;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

Service *sample_service_create(struct event_base *loop, const char *ledger_path, GError **error)
{
    InventoryNode *node = inventory_node_create("h1");
    for (int i = 0; i < GPUS; i++) {
        g_autofree char *uuid = g_strdup_printf("GPU-%d", i);
        inventory_node_add_gpu(node, &(InventoryGpu){i, uuid, "H100", 81920});
    }
    Inventory *inventory = inventory_create(true);
    inventory_put_node(inventory, node);
    return service_create(loop, ledger_path, fuzz_policy(), inventory, error);
}

static void note_done(void *is_done)
{
    *(bool *)is_done = true;
}

/* It also lets a moment pass, so that each run has a length. */
static void settle(Service *service, struct event_base *loop)
{
    bool is_done = false;
    service_settle(service, note_done, &is_done);
    while (!is_done)
        event_base_loop(loop, EVLOOP_ONCE);
    g_usleep(2 * G_TIME_SPAN_MILLISECOND);
}

static JobId add_job(Service *service, struct event_base *loop, int64_t gpus)
{
    Record *record = record_create();
    record->name = g_strdup("train");
    record->team = g_strdup("vision");
    record->user = g_strdup("ana");
    record->gpu_milli = gpus * MILLI;
    JobId id = service_submit(service, record, "{}", NULL);
    g_assert(id != NO_ID);
    service_set_handle(service, id, "{\"pods\": [\"u1\"]}");
    settle(service, loop);
    return id;
}

void sample_service_add_jobs(Service *service, struct event_base *loop)
{
    JobId ended = add_job(service, loop, 2);
    JobId running = add_job(service, loop, 2);
    service_end_run(service, ended, (Ending){.at = g_get_real_time() / 1000});
    JobId waiting = add_job(service, loop, GPUS);
    g_assert(!service_job(service, ended) && record_has_gpus(service_job(service, running)) &&
             !record_has_gpus(service_job(service, waiting)));
}
