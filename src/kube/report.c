#include "kube/report.h"

#include "kube/describe.h"
#include "kube/extras.h"
#include "kube/kinship.h"
#include "kube/rollout.h"
#include "kube/run.h"

static bool still_belongs(const Workload *workload, const Member *member)
{
    g_autofree char *gang = kinship_gang(member->pod, &member->declared);
    const char *own = workload->is_gang ? workload->line : extras_gang(workload);
    return !member_is_bound(member) && g_strcmp0(gang, own) == 0;
}

static void prune_pending(Workload *workload)
{
    guint kept = 0;
    for (guint i = 0; i < workload->pending->len; i++) {
        Member *member = workload->pending->pdata[i];
        if (member_has_left(member) || (!member->is_ours && !member_is_bound(member)))
            workloads_destroy_member(workload->table, member);
        else if (still_belongs(workload, member))
            workload->pending->pdata[kept++] = member;
        else
            workloads_unfile(workload->table, member);
    }
    g_ptr_array_set_size(workload->pending, (int)kept);
}

/* A waiting job can end without our doing only by being cancelled. */
static void notice_cancellation(Workload *workload)
{
    if (workload->job == NO_ID || workload_record(workload))
        return;
    workload->is_cancelled = true;
    workload_set_job(workload, NO_ID);
    workload_set_open(workload, false);
}

static void tell(Workload *workload, Service *service, Record *seen)
{
    if (workload->job == NO_ID) {
        workload_set_job(workload, service_add(service, seen));
        return;
    }
    service_revise(service, workload->job, seen);
    record_destroy(seen);
}

/* Other schedulers' pods on nodes that aren't ours are none of our business. */
static bool is_out_of_sight(const Workload *workload, const Mirror *mirror)
{
    const Member *member = workload->placed->pdata[0];
    return workload->job == NO_ID && !member->is_ours &&
           !mirror_node(mirror, mirror_find_node(mirror, member->pod->node_name));
}

static void report_placed(Workload *workload, Service *service, Mirror *mirror, bool is_first_read)
{
    if (is_out_of_sight(workload, mirror))
        return;
    bool is_found = workload->job == NO_ID;
    if (is_found && workload->is_gang)
        extras_split_found(workload, service);
    tell(workload, service, describe_placed(workload, service, mirror, is_first_read));
    workload_set_constraints(workload, NULL);
    for (guint i = 0; i < workload->placed->len; i++)
        mirror_set_job(mirror, member_pod_at(workload->placed, i)->uid, workload->job);
    if (is_found && is_first_read)
        run_honour_notice(workload, service);
    run_supervise(workload, service, mirror);
    rollout_supervise(workload, service, mirror);
    extras_grow(workload, service);
}

static void report_pending(Workload *workload, Service *service, Mirror *mirror)
{
    if (workload_has_reached(workload, workload->setback_until))
        g_clear_pointer(&workload->setback, g_free);
    GArray *constraints = g_array_new(FALSE, FALSE, sizeof(int32_t));
    tell(workload, service, describe_pending(workload, service, mirror, constraints));
    workload_set_constraints(workload, constraints);
    if (workload->pending->len)
        workload->vacant_until = 0;
}

static bool is_over(Workload *workload)
{
    return !workload->placed->len && !workload->pending->len &&
           (workload->job == NO_ID || workload_has_reached(workload, workload->vacant_until));
}

void report_workload(Workload *workload, Service *service, Mirror *mirror, bool is_first_read)
{
    notice_cancellation(workload);
    prune_pending(workload);
    run_release(workload, service, mirror);
    extras_withdraw(workload, service);
    const Record *record = workload_record(workload);
    bool has_gpus = record && record_has_gpus(record);
    if (!has_gpus && is_over(workload)) {
        if (workload->job != NO_ID)
            service_cancel(service, workload->job, "because it has no pods left");
        workload_destroy(workload);
        return;
    }
    if (workload->placed->len)
        report_placed(workload, service, mirror, is_first_read);
    else if (!has_gpus && !workload->is_cancelled)
        report_pending(workload, service, mirror);
    workload_set_due(workload);
}
