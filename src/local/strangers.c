#include "local/strangers.h"

#include <inttypes.h>

#include "local/handle.h"
#include "local/process_job.h"
#include "local/stranger_case.h"

enum {
    /* A small process that keeps its GPU busy is no leftover. One reading proves little. */
    WORKING_PERCENT = 20,
    WORKING_AFTER_REPORTS = 3,
    WORKING_FOR_REPORTS = 60,
};

/* What is remembered of a pid while any GPU lists it. The numbers are those of reports. */
typedef struct {
    ProcessId id;
    int64_t listed_in;
    int64_t busy_from;
    int64_t busy_in;
    int64_t works_until;
    int64_t offends_in;
    bool was_of_job;
    StrangerCase file;
} Sighting;

struct Strangers {
    Service *service;
    GHashTable *sightings; /* by pid */
    int64_t report;
};

static Sighting *sight(Strangers *strangers, const GpuProcess *process)
{
    void *pid = GINT_TO_POINTER(process->id.pid);
    Sighting *sighting = g_hash_table_lookup(strangers->sightings, pid);
    /* The driver may go on listing one that has ended, until it has freed its memory. */
    if (!sighting || (process->user && !process_same(sighting->id, process->id))) {
        sighting = g_new(Sighting, 1);
        *sighting = (Sighting){.id = process->id, .busy_in = -1, .file = stranger_case_open()};
        g_hash_table_insert(strangers->sightings, pid, sighting);
    }
    sighting->listed_in = strangers->report;
    return sighting;
}

static bool is_in_container_of(const GpuProcess *process, const Record *record)
{
    g_autoptr(GArray) supervisors = handle_supervisors(record->handle);
    for (guint i = 0; i < supervisors->len; i++)
        if (process_same(g_array_index(supervisors, ProcessId, i), process->run))
            return true;
    return false;
}

static bool is_holders(const Service *service, const GpuProcess *process, const GPtrArray *holders)
{
    for (guint i = 0; i < holders->len; i++) {
        const Record *holder = holders->pdata[i];
        if (!process->user || process->uid == handle_from_text(holder->handle).uid ||
            is_in_container_of(process, holder))
            return true;
    }
    const Record *job =
        holders->len ? service_job(service, process_job_find(service, process->id.pid)) : NULL;
    return job && g_ptr_array_find((GPtrArray *)holders, job, NULL);
}

static bool is_working(const Strangers *strangers, Sighting *sighting, bool gpu_is_busy)
{
    if (gpu_is_busy) {
        if (sighting->busy_in < strangers->report - 1)
            sighting->busy_from = strangers->report;
        sighting->busy_in = strangers->report;
        if (strangers->report - sighting->busy_from + 1 >= WORKING_AFTER_REPORTS)
            sighting->works_until = strangers->report + WORKING_FOR_REPORTS;
    }
    return strangers->report < sighting->works_until;
}

/* Of one user's together, so that many small processes are no way round. */
static int64_t sum_users_memory(const GPtrArray *processes, uid_t uid)
{
    int64_t mib = 0;
    for (guint i = 0; i < processes->len; i++) {
        const GpuProcess *process = processes->pdata[i];
        if (process->user && process->uid == uid && !process->only_draws)
            mib += MAX(process->memory_mib, 0);
    }
    return mib;
}

static void show(InventoryGpu *entry, const GpuProcess *process, const Sighting *sighting)
{
    inventory_gpu_add_stranger(entry, &(InventoryStranger){
                                          .pid = process->id.pid,
                                          .user = process->user,
                                          .name = process->name,
                                          .memory_mib = process->memory_mib,
                                          .started_at = process->user ? process->started_at : NEVER,
                                          .ends_at = sighting->file.ends_at,
                                      });
}

static GPtrArray *list_strangers(Strangers *strangers, const Gpu *gpu, const GPtrArray *holders)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < gpu->processes->len; i++) {
        GpuProcess *process = &g_array_index(gpu->processes, GpuProcess, i);
        Sighting *sighting = sight(strangers, process);
        if (is_holders(strangers->service, process, holders))
            sighting->was_of_job |= process->user != NULL;
        else
            g_ptr_array_add(found, process);
    }
    return found;
}

/* Returns why the GPU can't be given out, or NULL. */
static char *review_gpu(Strangers *strangers, const Gpu *gpu, const GPtrArray *holders,
                        InventoryGpu *entry)
{
    int64_t leftover_mib = service_policy(strangers->service)->strangers.leftover_mib;
    bool is_busy = !holders->len && gpu->utilisation >= WORKING_PERCENT;
    g_autoptr(GPtrArray) found = list_strangers(strangers, gpu, holders);
    const char *cause = gpu->doubt;
    int64_t mib = 0;
    for (guint i = 0; i < found->len; i++) {
        const GpuProcess *process = found->pdata[i];
        Sighting *sighting = sight(strangers, process);
        bool works = !process->only_draws && is_working(strangers, sighting, is_busy);
        if (process->user && !process->only_draws &&
            (works || sum_users_memory(found, process->uid) > leftover_mib)) {
            sighting->offends_in = strangers->report;
            stranger_case_pursue(&sighting->file, strangers->service, process, gpu);
        }
        if (sighting->was_of_job && (!process->user || process->run.pid))
            cause = "the last job's processes are still on it";
        else if (works || (process->memory_mib == UNKNOWN_MIB && !process->only_draws))
            cause = "a process outside any job uses it";
        mib += MAX(process->memory_mib, 0);
        show(entry, process, sighting);
    }
    mib = holders->len ? mib : MAX(mib, gpu->used_mib);
    if (!cause && mib > leftover_mib)
        return g_strdup_printf("%" PRId64 " MiB of it are used outside any job", mib);
    return g_strdup(cause);
}

static gboolean close_or_forget(void *pid G_GNUC_UNUSED, void *value, void *context)
{
    const Strangers *strangers = context;
    Sighting *sighting = value;
    if (sighting->offends_in != strangers->report)
        stranger_case_drop(&sighting->file);
    return sighting->listed_in != strangers->report;
}

void strangers_review(Strangers *strangers, const GArray *gpus, InventoryNode *node)
{
    strangers->report++;
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(strangers->service));
    for (guint i = 0; i < gpus->len; i++) {
        const Gpu *gpu = &g_array_index(gpus, Gpu, i);
        g_autoptr(GPtrArray) holders = g_ptr_array_new();
        for (guint j = 0; j < records->len; j++)
            if (record_holds_gpu(records->pdata[j], gpu->uuid))
                g_ptr_array_add(holders, records->pdata[j]);
        InventoryGpu *entry = &g_array_index(node->gpus, InventoryGpu, i);
        entry->taken = review_gpu(strangers, gpu, holders, entry);
    }
    g_hash_table_foreach_remove(strangers->sightings, close_or_forget, strangers);
}

Strangers *strangers_create(Service *service)
{
    Strangers *strangers = g_new(Strangers, 1);
    *strangers = (Strangers){service, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return strangers;
}

void strangers_destroy(Strangers *strangers)
{
    if (!strangers)
        return;
    g_hash_table_unref(strangers->sightings);
    g_free(strangers);
}
