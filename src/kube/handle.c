#include "kube/handle.h"

#include "kube/kinship.h"
#include "kube/run.h"
#include "service/clock.h"

/* An incomplete gang is found again by its name, and would be rewritten for each new pod. */
static json_t *list_uids(const Workload *workload)
{
    bool is_placed = workload->placed->len > 0;
    const GPtrArray *members = is_placed ? workload->placed : workload->pending;
    guint count = workload->is_gang && !is_placed ? workload->chosen : members->len;
    json_t *uids = json_array();
    for (guint i = 0; i < count; i++)
        json_array_append_new(uids, json_text(member_pod_at(members, i)->uid));
    return uids;
}

char *handle_write(const Workload *workload)
{
    g_autoptr(json_t) handle = json_pack(
        "{so so sb sO* sb sb sb}", "pods", list_uids(workload), "line", json_text(workload->line),
        "gang", workload->is_gang, "owners", workload->owners, "stands_in", workload->stands_in,
        "broken", workload->losses.broken_at < NEVER, "outlasts_losses", workload->outlasts_losses);
    return json_dumps(handle, JSON_COMPACT);
}

static Workload *recall_workload(Workloads *table, const json_t *handle)
{
    Workload *workload = workload_create(table, json_string_value(json_object_get(handle, "line")),
                                         json_is_true(json_object_get(handle, "gang")));
    workload->owners = json_incref(json_object_get(handle, "owners"));
    workload->stands_in = json_is_true(json_object_get(handle, "stands_in"));
    workload->outlasts_losses = json_is_true(json_object_get(handle, "outlasts_losses"));
    if (json_is_true(json_object_get(handle, "broken")))
        workload->losses.broken_at = clock_now();
    return workload;
}

static void recall_member(Workload *workload, Member *member, const Record *record, size_t replica,
                          const Mirror *mirror)
{
    if (!member || member->workload) {
        if (record_has_gpus(record))
            run_note_missing(workload);
        return;
    }
    if (replica < record->replicas->len && !member_is_bound(member)) {
        const char *node = g_array_index(record->replicas, RecordReplica, replica).node;
        member->place = mirror_find_node(mirror, node);
    }
    workload_add(workload, member, record_has_gpus(record));
    workload_join_family(workload, kinship_family(member->pod));
}

static void recall(Workloads *table, const Record *record, Service *service, Mirror *mirror)
{
    g_autoptr(json_t) handle = json_loads(record->handle, 0, NULL);
    Workload *workload = recall_workload(table, handle);
    workload_set_job(workload, record->id);
    workload_set_core(workload, workloads_find_job(table, record->core));
    const json_t *uids = json_object_get(handle, "pods");
    for (size_t i = 0; i < json_array_size(uids); i++) {
        const char *uid = json_string_value(json_array_get(uids, i));
        recall_member(workload, uid ? workloads_find_member(table, uid) : NULL, record, i, mirror);
    }
    if (record_has_gpus(record))
        run_resume(workload, service, mirror);
    else if (!json_array_size(uids))
        run_keep_place(workload);
    workload_touch(workload);
}

void handle_recall_all(Workloads *table, Service *service, Mirror *mirror)
{
    g_autoptr(GPtrArray) records = roster_list(service_roster(service));
    for (guint i = 0; i < records->len; i++)
        recall(table, records->pdata[i], service, mirror);
}
