#include "kube/dcgm.h"

#include "kube/dcgm_series.h"
#include "service/clock.h"
#include "service/workers.h"

enum {
    /* So that a late scrape leaves no gap. */
    INTERVALS_PER_WINDOW = 3
};

struct Dcgm {
    DcgmSpec spec;
    Idle *idle;
    struct event *timer;
    Workers *workers;
    int is_stopping; /* atomic */
    /* Of the one query that is under way. */
    Millis asked_at;
    DcgmSeries *series;
    GError *failure;
};

static Reading gauge(void *context, const Record *record)
{
    const Dcgm *dcgm = context;
    const Mirror *mirror = dcgm->spec.mirror;
    const Workload *workload = workloads_find_job(dcgm->spec.workloads, record->id);
    Reading total = {.unread = !workload};
    for (guint i = 0; workload && i < workload->placed->len; i++) {
        const KubePod *pod = member_pod_at(workload->placed, i);
        NodeId node = pod->node_name ? mirror_find_node(mirror, pod->node_name) : NO_ID;
        if (pod->gpus)
            reading_add(&total,
                        dcgm_series_gauge(dcgm->series, pod,
                                          node == NO_ID ? NULL : mirror_node(mirror, node)));
    }
    return total;
}

static void ask(void *context)
{
    Dcgm *dcgm = context;
    const DcgmSource *source = dcgm->spec.source;
    g_autofree char *query = dcgm_series_query(INTERVALS_PER_WINDOW * source->interval);
    g_autoptr(json_t) result = dcgm_source_query(source, query, &dcgm->is_stopping, &dcgm->failure);
    dcgm->series = result ? dcgm_series_read(result, &dcgm->failure) : NULL;
}

static void report(Dcgm *dcgm)
{
    if (dcgm->series)
        idle_take_round(dcgm->idle, gauge, dcgm);
    else
        idle_miss_round(dcgm->idle, dcgm->failure->message);
    clock_set_timer(dcgm->timer, dcgm->asked_at + dcgm->spec.source->interval);
}

static void on_answer(void *context)
{
    Dcgm *dcgm = context;
    if (!dcgm->is_stopping)
        report(dcgm);
    g_clear_pointer(&dcgm->series, dcgm_series_destroy);
    g_clear_error(&dcgm->failure);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Dcgm *dcgm = context;
    dcgm->asked_at = clock_now();
    if (!dcgm->workers)
        dcgm->workers = workers_create(dcgm->spec.loop, &dcgm->failure);
    if (dcgm->workers)
        workers_run(dcgm->workers, ask, on_answer, dcgm);
    else
        on_answer(dcgm);
}

Dcgm *dcgm_create(const DcgmSpec *spec)
{
    bool has_server = spec->source->server != NULL;
    Dcgm *dcgm = g_new(Dcgm, 1);
    *dcgm = (Dcgm){
        .spec = *spec,
        .idle = idle_create(spec->loop, spec->service, spec->source->interval,
                            has_server ? NULL : "start the service with --prometheus URL"),
        .timer = evtimer_new(spec->loop, on_timer, dcgm),
    };
    clock_set_timer(dcgm->timer, has_server ? 0 : NEVER);
    return dcgm;
}

void dcgm_destroy(Dcgm *dcgm)
{
    if (!dcgm)
        return;
    g_atomic_int_set(&dcgm->is_stopping, true);
    workers_destroy(dcgm->workers);
    event_free(dcgm->timer);
    idle_destroy(dcgm->idle);
    g_free(dcgm);
}
