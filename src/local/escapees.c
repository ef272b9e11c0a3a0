#include "local/escapees.h"

#include <signal.h>

#include "local/container.h"
#include "local/handle.h"
#include "local/process_tree.h"

struct Escapees {
    Service *service;
    Workers *workers; /* of our own, as reading any process's environment can hang */
    GHashTable *runs; /* JobId -> its supervisors */
};

static void kill_containers(void *context)
{
    const GArray *supervisors = context;
    for (guint i = 0; i < supervisors->len; i++)
        container_kill_run(g_array_index(supervisors, ProcessId, i));
}

static void kill_family(void *context)
{
    const ProcessId *process = context;
    process_signal(*process, SIGSTOP, 0);
    process_tree_signal(*process, SIGKILL);
    process_signal(*process, SIGKILL, 0);
}

/* Where the job has only lost track of it, the process goes on as it did before it was adopted. */
static void follow_adopted(const Escapees *escapees, const Record *record)
{
    Handle handle = handle_from_text(record->handle);
    if (!handle.adopted.pid || record_has_gpus(record))
        return;
    if (record->state == STATE_WAITING) {
        handle.adopted = (ProcessId){0};
        g_autofree char *text = handle_to_text(handle, NULL);
        service_set_handle(escapees->service, record->id, text);
        service_cancel(escapees->service, record->id,
                       "because the service stopped while adopting its process; adopt it again");
    } else if (g_strcmp0(record->reason, "exited") != 0 && g_strcmp0(record->reason, "lost") != 0) {
        workers_run(escapees->workers, kill_family, g_free,
                    g_memdup2(&handle.adopted, sizeof handle.adopted));
    }
}

static void note_run(const Escapees *escapees, const Record *record)
{
    g_autoptr(GArray) supervisors = handle_supervisors(record->handle);
    if (supervisors->len)
        g_hash_table_insert(escapees->runs, GSIZE_TO_POINTER(record->id),
                            g_steal_pointer(&supervisors));
}

static void on_change(void *context, const Record *record)
{
    Escapees *escapees = context;
    void *supervisors = NULL;
    if (record_has_gpus(record))
        note_run(escapees, record);
    else if (g_hash_table_steal_extended(escapees->runs, GSIZE_TO_POINTER(record->id), NULL,
                                         &supervisors))
        workers_run(escapees->workers, kill_containers, (GDestroyNotify)g_array_unref, supervisors);
    follow_adopted(escapees, record);
}

Escapees *escapees_create(struct event_base *loop, Service *service, GError **error)
{
    Workers *workers = workers_create(loop, error);
    if (!workers)
        return NULL;
    Escapees *escapees = g_new(Escapees, 1);
    *escapees = (Escapees){service, workers,
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(service));
    for (guint i = 0; i < records->len; i++)
        note_run(escapees, records->pdata[i]);
    service_observe(service, (ServiceObserver){.on_change = on_change, .context = escapees});
    return escapees;
}

void escapees_destroy(Escapees *escapees)
{
    if (!escapees)
        return;
    workers_destroy(escapees->workers);
    g_hash_table_unref(escapees->runs);
    g_free(escapees);
}
