#include "kube/extras.h"

#include <string.h>

#include "kube/describe.h"
#include "kube/kinship.h"
#include "kube/marks.h"
#include "kube/run.h"
#include "kube/settings.h"

/* No namespace has a colon, so no other line begins so. */
#define EXTRA_LINE "extra:"

const char *extras_gang(const Workload *workload)
{
    bool is_extra = workload->line && g_str_has_prefix(workload->line, EXTRA_LINE);
    return is_extra ? workload->line + strlen(EXTRA_LINE) : NULL;
}

/* A launcher has no GPU, and the others find each other through rank 0. */
static int compare_need(const void *left, const void *right)
{
    const KubePod *a = (*(Member *const *)left)->pod;
    const KubePod *b = (*(Member *const *)right)->pod;
    const int64_t first[] = {a->gpus > 0, marks_have_core(a), kinship_index(a)};
    const int64_t second[] = {b->gpus > 0, marks_have_core(b), kinship_index(b)};
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return member_compare_age(left, right);
}

void extras_rank(GPtrArray *members)
{
    g_ptr_array_sort(members, compare_need);
}

static Workload *create_extra(Workload *core)
{
    g_autofree char *line = g_strconcat(EXTRA_LINE, core->line, NULL);
    Workload *extra = workload_create(core->table, line, false);
    workload_set_core(extra, core);
    return extra;
}

/* One whose pod was preempted, and whose job the next pod continues. */
static Workload *find_vacancy(const Workload *core)
{
    for (guint i = 0; i < core->extras->len; i++) {
        Workload *extra = core->extras->pdata[i];
        if (extra->is_open && !extra->is_cancelled)
            return extra;
    }
    return NULL;
}

static bool is_whole(const Workload *core)
{
    const Record *record = core ? workload_record(core) : NULL;
    return record && record->state == STATE_RUNNING && core->losses.broken_at >= NEVER;
}

void extras_grow(Workload *core, const Service *service)
{
    if (!core->is_gang || !core->pending->len || !is_whole(core))
        return;
    Settings settings;
    settings_read(&settings, core->placed, service_policy(service), NULL);
    core->is_elastic = settings.gang_max > settings.gang_size;
    if (!core->is_elastic)
        return;
    extras_rank(core->pending);
    guint taken = 0;
    for (; taken < core->pending->len; taken++) {
        Workload *extra = find_vacancy(core);
        if (!extra && core->placed->len + core->extras->len >= settings.gang_max)
            break;
        extra = extra ? extra : create_extra(core);
        workload_set_open(extra, false);
        workload_add(extra, core->pending->pdata[taken], false);
    }
    g_ptr_array_remove_range(core->pending, 0, taken);
}

void extras_split_found(Workload *core, const Service *service)
{
    Settings settings;
    settings_read(&settings, core->placed, service_policy(service), NULL);
    if (!settings.gang_size || settings.gang_max <= settings.gang_size)
        return;
    extras_rank(core->placed);
    guint kept = (guint)MIN(settings.gang_size, core->placed->len);
    for (guint i = kept; i < core->placed->len; i++)
        workload_add(create_extra(core), core->placed->pdata[i], true);
    g_ptr_array_set_size(core->placed, (int)kept);
}

void extras_withdraw(Workload *extra, Service *service)
{
    if (!extras_gang(extra) || extra->placed->len || extra->is_cancelled || is_whole(extra->core))
        return;
    workload_unfile_pending(extra);
    if (workload_record(extra))
        service_cancel(service, extra->job, "as an extra, because its gang no longer runs");
    workload_set_job(extra, NO_ID);
    workload_set_open(extra, false);
    extra->chosen = 0;
}

void extras_stop(const Workload *core, Service *service)
{
    for (guint i = 0; i < core->extras->len; i++) {
        const Workload *extra = core->extras->pdata[i];
        const Record *record = workload_record(extra);
        if (record && record->state == STATE_RUNNING)
            run_stop(extra, service, "gang-stopped", "the rest of its gang no longer runs");
    }
}

/* After a restart the extra hasn't been reported on yet, and its pod may be gone or unplaced. */
static void let_go(Workload *extra, Service *service, Mirror *mirror)
{
    workload_set_core(extra, NULL);
    run_release(extra, service, mirror);
    if (!workload_record(extra))
        return;
    if (!extra->placed->len) {
        extras_withdraw(extra, service);
        return;
    }
    g_autoptr(Record) seen = describe_placed(extra, service, mirror, false);
    service_revise(service, extra->job, seen);
}

void extras_let_go(Workload *core, Service *service, Mirror *mirror)
{
    while (core->extras->len)
        let_go(core->extras->pdata[core->extras->len - 1], service, mirror);
}
