#include "kube/run.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "kube/extras.h"
#include "kube/marks.h"
#include "kubemodel/field.h"
#include "service/clock.h"

#define VACANCY_MS (2 * MINUTE_MS)
#define SETBACK_MS (15 * SECOND_MS)
#define LINGER_MS (5 * SECOND_MS)
#define GANG_BROKEN "gang-broken"
#define TIME_LIMIT "time-limit"

static const Rules *rules_of(const Service *service)
{
    return &service_policy(service)->rules;
}

static Millis grace_of(const Workload *workload, const Service *service)
{
    return scheduler_grace(service_scheduler(service), workload_record(workload));
}

static bool stops_for(const Record *record, const char *reason)
{
    return record->state == STATE_STOPPING && g_strcmp0(record->reason, reason) == 0;
}

StopKind run_stop_kind(const Record *record)
{
    if (record->unmanaged || stops_for(record, RUN_DELETED))
        return STOP_BY_ITSELF;
    return record->cancelled || stops_for(record, TIME_LIMIT) ? STOP_FOR_GOOD : STOP_SAFELY;
}

void run_stop(const Workload *workload, Service *service, const char *reason, const char *why)
{
    Millis grace = grace_of(workload, service);
    service_stop(service, workload->job, (Stop){reason, why, clock_now() + grace});
}

static void stop_broken_gang(const Workload *workload, Service *service)
{
    run_stop(workload, service, GANG_BROKEN,
             "its gang has lost a pod, so the rest are released to start again together");
}

void run_keep_place(Workload *workload)
{
    workload->vacant_until = workload->line ? clock_now() + VACANCY_MS : 0;
    workload_set_open(workload, workload->is_gang || !workload->pending->len);
}

void run_begin(Workload *workload, const Record *record, Mirror *mirror)
{
    g_assert(workload->chosen == record->replicas->len);
    for (guint i = 0; i < workload->chosen; i++) {
        Member *member = workload->pending->pdata[i];
        const RecordReplica *replica = &g_array_index(record->replicas, RecordReplica, i);
        member->place = mirror_find_node(mirror, replica->node);
        if (replica->gpus->len)
            mirror_choose_gpus(mirror, member->pod->uid,
                               g_array_index(replica->gpus, RecordGpu, 0).index);
        mirror_set_job(mirror, member->pod->uid, record->id);
        mirror_assume(mirror, member->pod->uid, member->place);
        g_ptr_array_add(workload->placed, member);
    }
    g_ptr_array_remove_range(workload->pending, 0, workload->chosen);
    workload->unfinished = (int)workload->chosen;
    workload->chosen = 0;
    workload_set_open(workload, workload->is_gang);
}

/* ---- Members that leave ---- */

static void note_broken(Workload *workload)
{
    if (workload->is_gang)
        workload->losses.broken_at = MIN(workload->losses.broken_at, clock_now());
}

static void note_loss(Workload *workload)
{
    if (!workload->outlasts_losses)
        note_broken(workload);
}

void run_note_missing(Workload *workload)
{
    workload->losses.was_bound = workload->losses.was_deleted = true;
    note_loss(workload);
}

/* Whatever a pod exits with after notice, it hasn't finished its work. */
static void note_leaver(Workload *workload, const Member *member, const Record *record)
{
    const KubePod *pod = member->pod;
    Losses *losses = &workload->losses;
    bool had_notice = record && record->state == STATE_STOPPING && marks_have_notice(pod);
    if (!kube_pod_has_ended(pod) || member_is_terminating(member) || had_notice) {
        losses->was_deleted = true;
        note_loss(workload);
    } else if (pod->phase == POD_FAILED) {
        if (!losses->has_failed && pod->exit_code)
            losses->exit_status = pod->exit_code;
        losses->has_failed = true;
        note_loss(workload);
    } else {
        workload->unfinished--;
    }
}

/* A single pod needs no replacement after all, so one that has come meanwhile is another job. */
static void take_back(Workload *workload, Member *member, Mirror *mirror)
{
    if (!workload->is_gang)
        workload_unfile_pending(workload);
    mirror_assume(mirror, member->pod->uid, NO_ID);
    mirror_set_job(mirror, member->pod->uid, NO_ID);
    member_unplace(member);
    g_ptr_array_add(workload->pending, member);
}

static bool will_not_be_bound(const Member *member, const Record *record)
{
    if (member_is_bound(member) || member_is_busy(member) || member->may_be_bound || !record)
        return false;
    return member->place == NO_ID || (record->state == STATE_STOPPING && !record->cancelled);
}

/* Past this, pods that won't go no longer keep their replacements waiting. */
static bool is_overdue(Workload *workload, const Record *record, const Service *service)
{
    return record && record->state == STATE_STOPPING && workload->pending->len &&
           workload_has_reached(workload, record->deadline + rules_of(service)->teardown);
}

/* Returns whether it stays. */
static bool sort_out(Workload *workload, Member *member, bool overdue, Mirror *mirror)
{
    const Record *record = workload_record(workload);
    workload->losses.was_bound |= member_is_bound(member);
    if (member_has_left(member)) {
        note_leaver(workload, member, record);
        workloads_destroy_member(workload->table, member);
    } else if (will_not_be_bound(member, record)) {
        note_broken(workload);
        take_back(workload, member, mirror);
    } else if (overdue && member_is_terminating(member)) {
        workload->losses.was_deleted = true;
        workloads_unfile(workload->table, member);
    } else {
        if (member_is_terminating(member))
            note_loss(workload);
        return true;
    }
    return false;
}

static Outcome outcome_of(const Losses *losses, const Record *record)
{
    if (record->cancelled)
        return OUTCOME_STOPPED;
    if (stops_for(record, TIME_LIMIT))
        return OUTCOME_TIME_LIMIT;
    bool by_us = record->state == STATE_STOPPING && run_stop_kind(record) == STOP_SAFELY;
    if (!losses->was_bound && (by_us || !losses->was_deleted))
        return OUTCOME_UNSTARTED;
    if (by_us && (losses->was_deleted || losses->broken_at < NEVER))
        return OUTCOME_STOPPED;
    return losses->was_deleted ? OUTCOME_DELETED : OUTCOME_EXITED;
}

static void end_run(Workload *workload, Service *service, Mirror *mirror, const Record *record)
{
    const Losses *losses = &workload->losses;
    bool is_replaced = losses->broken_at < NEVER && losses->was_bound && workload->pending->len;
    if (record->state == STATE_RUNNING && is_replaced)
        stop_broken_gang(workload, service);
    Ending ending = {outcome_of(losses, record), losses->exit_status, clock_now()};
    if (ending.outcome == OUTCOME_EXITED && !losses->has_failed)
        ending.exit_status = 0;
    if (ending.outcome != OUTCOME_EXITED || losses->has_failed)
        extras_stop(workload, service);
    extras_let_go(workload, service, mirror);
    service_end_run(service, workload->job, ending);
    workload_clear_losses(workload);
    if (workload_record(workload)) {
        run_keep_place(workload);
        return;
    }
    workload_set_job(workload, NO_ID);
    workload_set_open(workload, workload->is_gang);
}

/* A controller takes a moment to replace pods, in which a later job would take the gang's turn. */
static bool lingers(Workload *workload, const Record *record)
{
    Losses *losses = &workload->losses;
    losses->emptied_at = MIN(losses->emptied_at, clock_now());
    return workload->is_gang && stops_for(record, GANG_BROKEN) && losses->was_bound &&
           (int)workload->pending->len < workload->unfinished &&
           !workload_has_reached(workload, losses->emptied_at + LINGER_MS);
}

void run_release(Workload *workload, Service *service, Mirror *mirror)
{
    const Record *record = workload_record(workload);
    bool overdue = is_overdue(workload, record, service);
    guint kept = 0;
    for (guint i = 0; i < workload->placed->len; i++) {
        Member *member = workload->placed->pdata[i];
        if (sort_out(workload, member, overdue, mirror))
            workload->placed->pdata[kept++] = member;
    }
    g_ptr_array_set_size(workload->placed, (int)kept);
    if (!kept && record && record_has_gpus(record) && !lingers(workload, record))
        end_run(workload, service, mirror, record);
}

/* ---- After a restart ---- */

/* Another scheduler may have given its GPUs away while we were down. */
static bool still_has_room(const Member *member, const Mirror *mirror)
{
    const KubeNode *node = member->place == NO_ID ? NULL : mirror_node(mirror, member->place);
    if (!node)
        return false;
    /* Its claims have kept their devices. */
    if (member->pod->devices && !member->pod->as_written->gpus)
        return true;
    int64_t free_gpus = 0;
    for (guint i = 0; i < node->gpus->len; i++) {
        const KubeGpus *group = &g_array_index(node->gpus, KubeGpus, i);
        free_gpus += g_strcmp0(group->resource, member->pod->gpu_resource) ? 0 : group->allocatable;
    }
    g_autoptr(GList) members = workloads_list_members(member->workload->table);
    for (const GList *at = members; at; at = at->next) {
        const Member *other = at->data;
        if ((other->place == member->place || !g_strcmp0(other->pod->node_name, node->name)) &&
            !g_strcmp0(other->pod->gpu_resource, member->pod->gpu_resource) &&
            !member_has_left(other))
            free_gpus -= other->pod->gpus;
    }
    return free_gpus >= 0;
}

/* Only a gang that is partly bound has more to lose than to gain by being placed afresh. */
static void resume_binding(Workload *workload, Mirror *mirror)
{
    bool any_is_bound = false;
    for (guint i = 0; i < workload->placed->len; i++)
        any_is_bound |= member_is_bound(workload->placed->pdata[i]);
    for (guint i = 0; i < workload->placed->len; i++) {
        Member *member = workload->placed->pdata[i];
        if (member_is_bound(member))
            continue;
        if (!any_is_bound || !still_has_room(member, mirror))
            member->place = NO_ID;
        mirror_assume(mirror, member->pod->uid, member->place);
    }
}

/* Notice that never reached a pod starts now. */
static void resume_stopping(Workload *workload, Service *service, const Record *record)
{
    for (guint i = 0; i < workload->placed->len; i++) {
        const Member *member = workload->placed->pdata[i];
        if (!member_has_left(member) && !member_is_terminating(member)) {
            run_stop(workload, service, record->reason, NULL);
            break;
        }
    }
    if (run_stop_kind(record) == STOP_SAFELY)
        run_keep_place(workload);
}

void run_resume(Workload *workload, Service *service, Mirror *mirror)
{
    const Record *record = workload_record(workload);
    resume_binding(workload, mirror);
    if (record->state == STATE_STOPPING)
        resume_stopping(workload, service, record);
}

void run_honour_notice(Workload *workload, Service *service)
{
    for (guint i = 0; i < workload->placed->len; i++) {
        const Member *member = workload->placed->pdata[i];
        if (member->is_ours && marks_have_notice(member->pod)) {
            run_stop(workload, service, "notice",
                     "it was given notice before the scheduler restarted");
            return;
        }
    }
}

/* ---- Runs that must stop ---- */

static void doubt_unbound(Workload *workload)
{
    for (guint i = 0; i < workload->placed->len; i++) {
        Member *member = workload->placed->pdata[i];
        if (!member_is_bound(member))
            member->doubted_on = member->place;
    }
}

static bool stop_if_refused(Workload *workload, Service *service)
{
    for (guint i = 0; i < workload->placed->len; i++) {
        const Member *member = workload->placed->pdata[i];
        if (!member->refusal || member_is_bound(member))
            continue;
        g_free(workload->setback);
        workload->setback =
            g_strdup_printf("pod %s cannot be bound: %s", member->pod->name, member->refusal);
        workload->setback_until = clock_now() + SETBACK_MS;
        doubt_unbound(workload);
        run_stop(workload, service, "cannot-bind", workload->setback);
        return true;
    }
    return false;
}

/* An owner can wait for pods that will be gone as soon as any victim; slower ones can be victims.
 */
static bool stop_if_deleted(const Workload *workload, Service *service)
{
    Millis latest = 0;
    for (guint i = 0; i < workload->placed->len; i++)
        latest = MAX(latest, member_pod_at(workload->placed, i)->deleted_at);
    Millis grace = grace_of(workload, service);
    if (latest > clock_now() + grace + SECOND_MS)
        return false;
    extras_stop(workload, service); /* nobody has deleted those */
    service_stop(service, workload->job, (Stop){RUN_DELETED, "its pod is being deleted", latest});
    return true;
}

/* A claim's devices come free only when all its pods have gone. */
static bool stop_if_payer_stops(const Workload *workload, Service *service, const Mirror *mirror)
{
    for (guint i = 0; i < workload->placed->len; i++) {
        g_autoptr(GArray) payers = mirror_claim_payers(mirror, member_pod_at(workload->placed, i));
        EACH_ITEM(const JobId, id, payers) {
            const Record *payer = service_job(service, *id);
            if (!payer || payer->state != STATE_STOPPING || run_stop_kind(payer) != STOP_SAFELY)
                continue;
            g_autofree char *why = g_strdup_printf(
                "it shares a ResourceClaim with job %" PRId64 ", which must give up its GPUs", *id);
            run_stop(workload, service, "shared-claim", why);
            return true;
        }
    }
    return false;
}

/* The rest of a broken gang get a while to end by themselves, as they usually do. */
static Millis release_at(const Workload *workload, const Rules *rules)
{
    const Losses *losses = &workload->losses;
    return losses->broken_at + (losses->was_bound ? MIN(rules->grace, rules->teardown) : 0);
}

void run_supervise(Workload *workload, Service *service, const Mirror *mirror)
{
    const Record *record = workload_record(workload);
    if (record->state != STATE_RUNNING || stop_if_refused(workload, service) ||
        stop_if_deleted(workload, service) ||
        (!record->unmanaged && stop_if_payer_stops(workload, service, mirror)))
        return;
    if (workload_has_reached(workload, release_at(workload, rules_of(service)))) {
        stop_broken_gang(workload, service);
    } else if (workload_has_reached(workload, record->started_at + record->time_limit)) {
        g_autofree char *why = g_strdup_printf("it has reached its time limit of %s",
                                               quantity_duration(record->time_limit).text);
        run_stop(workload, service, TIME_LIMIT, why);
    }
}
