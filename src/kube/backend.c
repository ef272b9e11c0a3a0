#include "kube/backend.h"

#include "kube/bind.h"
#include "kube/dcgm.h"
#include "kube/describe.h"
#include "kube/evict.h"
#include "kube/feedback.h"
#include "kube/handle.h"
#include "kube/intake.h"
#include "kube/nodes.h"
#include "kube/nudges.h"
#include "kube/reminders.h"
#include "kube/report.h"
#include "kube/run.h"
#include "kube/watches.h"
#include "service/clock.h"

/* The engine doesn't say when the reason changes for a job behind the head of its line, so waiting
 * jobs are gone through slowly. These are for each second. */
enum {
    MOST_REFRESHED = 100,
    MOST_PASSED_OVER = 5000,
};

struct Backend {
    BackendSpec spec;
    Workloads *workloads;
    Nodes *nodes;
    Watches *watches;
    Relatives *relatives;
    Nudges *nudges;
    Reminders *reminders;
    Dcgm *dcgm; /* once it is ready */
    struct event *refresh;
    bool has_read;
    bool is_ready;
};

/* ---- What the cluster says ---- */

static void on_pod(void *context, const KubePod *pod)
{
    Backend *backend = context;
    const Member *member = workloads_find_member(backend->workloads, pod->uid);
    if (member && member->place != NO_ID && pod->node_name && member->pod->phase == POD_PENDING &&
        pod->phase != POD_PENDING)
        nodes_note_admission(backend->nodes, pod);
    if (!member && !pod->node_name)
        reminders_note_new_pod(backend->reminders, pod);
    intake_pod(backend->workloads, pod, intake_is_ours(pod, &backend->spec.scope),
               !backend->has_read);
}

static void on_pod_gone(void *context, const char *uid)
{
    intake_pod_gone(((Backend *)context)->workloads, uid);
}

static void on_news(void *context)
{
    service_ask_for_turn(((Backend *)context)->spec.service);
}

static void on_refresh(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Backend *backend = context;
    nudges_send(backend->nudges);
    reminders_send(backend->reminders);
    size_t busy = kube_client_backlog(backend->spec.client);
    guint left = MIN(workloads_count(backend->workloads), MOST_PASSED_OVER);
    for (; left && busy < MOST_REFRESHED; left--) {
        Workload *workload = workloads_rotate(backend->workloads);
        if (workload->pending->len)
            workload_touch(workload);
        busy += workload->pending->len;
    }
}

/* New nodes may change the default class of a job that can't run, or bring a pod into sight. */
static bool is_affected(const Workload *workload, const MirrorChanges *changes, bool has_new_nodes,
                        const BackendSpec *spec)
{
    const Record *record = workload_record(workload);
    const Engine *engine = scheduler_engine(service_scheduler(spec->service));
    return (has_new_nodes && !engine_has_job(engine, workload->job)) ||
           (changes->keys && workload->pending->len) ||
           (changes->budgets && record &&
            record->demand.costly != describe_is_costly(workload, spec->mirror));
}

static void report_surroundings(Backend *backend)
{
    g_autoptr(GPtrArray) revised = mirror_take_revised_pods(backend->spec.mirror);
    for (guint i = 0; i < revised->len; i++)
        on_pod(backend, revised->pdata[i]);
    MirrorChanges changes = mirror_take_changes(backend->spec.mirror);
    bool has_new_nodes = nodes_report(backend->nodes, &changes);
    if (changes.filter)
        service_refilter(backend->spec.service);
    if (!has_new_nodes && !changes.keys && !changes.budgets)
        return;
    for (guint left = workloads_count(backend->workloads); left; left--) {
        Workload *workload = workloads_rotate(backend->workloads);
        if (is_affected(workload, &changes, has_new_nodes, &backend->spec))
            workload_touch(workload);
    }
}

/* Returns whether there were any. */
static bool report_workloads(Backend *backend)
{
    bool any = false;
    intake_file(backend->workloads);
    for (Workload *workload; (workload = workloads_take_touched(backend->workloads)); any = true)
        report_workload(workload, backend->spec.service, backend->spec.mirror, !backend->has_read);
    return any;
}

static bool before_turn(void *context)
{
    Backend *backend = context;
    if (!watches_are_synced(backend->watches) ||
        (!intake_declare(backend->workloads, backend->relatives) && !backend->has_read))
        return false;
    report_surroundings(backend);
    if (!backend->has_read)
        handle_recall_all(backend->workloads, backend->spec.service, backend->spec.mirror);
    while (report_workloads(backend))
        report_surroundings(backend);
    backend->has_read = true;
    return true;
}

/* ---- What the service decides ---- */

/* NULL if the job has none. One that has just been started takes its places here. */
static Workload *workload_of(const Backend *backend, const Record *record)
{
    Workload *workload = workloads_find_job(backend->workloads, record->id);
    if (workload && record_has_gpus(record) && workload->chosen)
        run_begin(workload, record, backend->spec.mirror);
    return workload;
}

static void on_event(void *context, const Record *record, const Event *event)
{
    Backend *backend = context;
    const Workload *workload = workload_of(backend, record);
    if (workload && !record->unmanaged && g_strcmp0(event->reason, RUN_DELETED) != 0)
        feedback_announce(workload, event, backend->spec.events);
}

static void on_change(void *context, const Record *record)
{
    Workload *workload = workload_of(context, record);
    if (workload)
        workload_set_due(workload);
    if (workload && record->state != STATE_WAITING)
        workload_touch(workload);
}

static void on_wait(void *context, const Record *record)
{
    workload_set_due(workloads_find_job(((Backend *)context)->workloads, record->id));
}

static void stop_members(Backend *backend, Workload *workload, const Record *record)
{
    KubeClient *client = backend->spec.client;
    StopKind kind = run_stop_kind(record);
    if (kind == STOP_SAFELY)
        run_keep_place(workload);
    for (guint i = 0; i < workload->placed->len; i++) {
        Member *member = workload->placed->pdata[i];
        bool is_replaced = member_is_terminating(member) && workload->pending->len;
        if (kind == STOP_SAFELY && member_is_bound(member) && !is_replaced)
            reminders_note_victim(backend->reminders, member->pod);
        if (!record->cancelled)
            bind_settle_doubt(member, client);
        if (kind == STOP_SAFELY)
            evict_safely(member, record, client);
        else if (kind == STOP_FOR_GOOD)
            evict_for_good(member, record->deadline, client);
    }
}

static void act(Backend *backend, Workload *workload)
{
    const BackendSpec *spec = &backend->spec;
    for (guint i = 0; workload->is_cancelled && i < workload->pending->len; i++)
        evict_for_good(workload->pending->pdata[i], clock_now(), spec->client);
    const Record *record = workload_record(workload);
    if (!record || record->unmanaged)
        return;
    device_counts_note_outcome(workload, spec->service);
    if (record->state == STATE_RUNNING) {
        bind_workload(workload, record, spec->client, spec->mirror);
        feedback_mark(workload, record, spec->client);
    } else if (record->state == STATE_STOPPING) {
        stop_members(backend, workload, record);
    } else {
        bind_probe(workload, record, spec->client, spec->mirror);
    }
    feedback_explain(workload, spec->service, spec->mirror, spec->client, spec->events);
}

static void after_turn(void *context)
{
    Backend *backend = context;
    if (!watches_are_synced(backend->watches) || !backend->has_read)
        return;
    for (Workload *workload; (workload = workloads_take_due(backend->workloads));)
        act(backend, workload);
    if (backend->is_ready)
        return;
    const BackendSpec *spec = &backend->spec;
    backend->dcgm = dcgm_create(
        &(DcgmSpec){spec->loop, spec->service, backend->workloads, spec->mirror, spec->dcgm});
    spec->on_ready(spec->context);
    backend->is_ready = true;
}

static void list_pods(void *context, JobId id, json_t *names)
{
    const Workload *workload = workloads_find_job(((Backend *)context)->workloads, id);
    for (guint i = 0; workload && i < workload->placed->len; i++)
        json_array_append_new(names, json_text(member_pod_at(workload->placed, i)->name));
    for (guint i = 0; workload && i < workload->pending->len; i++)
        json_array_append_new(names, json_text(member_pod_at(workload->pending, i)->name));
}

void backend_set_policy(Backend *backend, Policy *policy)
{
    service_set_policy(backend->spec.service, policy);
    for (guint left = workloads_count(backend->workloads); left; left--)
        workload_touch(workloads_rotate(backend->workloads));
}

Backend *backend_create(const BackendSpec *spec)
{
    Backend *backend = g_new(Backend, 1);
    *backend = (Backend){
        .spec = *spec,
        .workloads = workloads_create(spec->loop, spec->service, spec->mirror),
        .nodes = nodes_create(spec->service, spec->mirror),
        .watches = watches_create(spec->client, spec->mirror,
                                  (WatchObserver){on_pod, on_pod_gone, on_news, backend}),
        .relatives = relatives_create(spec->loop, spec->client, spec->scope, on_news, backend),
        .reminders = reminders_create(spec->client),
        .refresh = event_new(spec->loop, -1, EV_PERSIST, on_refresh, backend),
    };
    backend->nudges = nudges_create(backend->relatives, spec->client, spec->scope);
    event_add(backend->refresh, &(struct timeval){.tv_sec = 1});
    service_observe(spec->service, (ServiceObserver){on_event, on_change, backend, on_wait,
                                                     before_turn, after_turn, list_pods});
    return backend;
}

void backend_destroy(Backend *backend)
{
    if (!backend)
        return;
    dcgm_destroy(backend->dcgm);
    event_free(backend->refresh);
    reminders_destroy(backend->reminders);
    nudges_destroy(backend->nudges);
    relatives_destroy(backend->relatives);
    watches_destroy(backend->watches);
    nodes_destroy(backend->nodes);
    workloads_destroy(backend->workloads);
    g_free(backend);
}
