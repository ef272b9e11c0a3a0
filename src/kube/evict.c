#include "kube/evict.h"

#include <string.h>

#include "kube/kinship.h"
#include "kube/marks.h"
#include "kube/workload.h"
#include "kubemodel/field.h"
#include "service/clock.h"
#include "service/log.h"

#define JOB_TRACKING "batch.kubernetes.io/job-tracking"

enum {
    /* A step that protects the victim is given up in the end, or it could keep an owner out. */
    MOST_TRIES = 6,
    /* These outlast the Lease, so no step is skipped because the API server was away. */
    MOST_TRIES_UNHEARD = 9,
    EXACT_TRIES = 3,
    CLOCK_SLACK_MS = 3000,
    EXPIRY_LEAD_MS = 500,
    UNAVAILABLE = 503,
};

static void warn(const Member *member, const char *what, const KubeReply *reply)
{
    log_line("warning: pod %s/%s: cannot %s: %s", member->pod->namespace, member->pod->name, what,
             reply->problem);
}

static void advance(Member *member, Step step, const char *what, const KubeReply *reply)
{
    bool is_over = !reply->problem || reply->status == KUBE_NOT_FOUND;
    bool is_unheard = reply->status <= KUBE_NO_ANSWER || reply->status == KUBE_TOO_MANY_REQUESTS ||
                      reply->status == UNAVAILABLE;
    if (!is_over && member_failures(member) + 1 < (is_unheard ? MOST_TRIES_UNHEARD : MOST_TRIES))
        return;
    if (!is_over)
        warn(member, what, reply);
    member->step = step;
}

/* If it can't be read, the worse case is assumed. */
static void on_job_read(Member *member, const KubeReply *reply)
{
    g_autoptr(json_t) job = reply->problem ? NULL : kube_reply_json(reply);
    member->job_has_failure_policy =
        !job || json_object_get(json_object_get(job, "spec"), "podFailurePolicy");
    member->job_retries_by_index =
        json_object_get(json_object_get(job, "spec"), "backoffLimitPerIndex");
    member->job_failures =
        json_integer_value(json_object_get(json_object_get(job, "status"), "failed"));
    member->step = STEP_JOB_READ;
}

static void read_job(Member *member, KubeClient *client)
{
    g_autofree char *path = kinship_job_path(member->pod);
    member_send(member, client, &(KubeRequest){KUBE_GET, path, NULL, KUBE_URGENT}, on_job_read);
}

/* The Job would otherwise run it again. */
static bool must_fail_job(const Member *member, const Record *record)
{
    return !record->retry && member->workload->line && kinship_is_batch_job(member->pod);
}

static void on_retries_taken(Member *member, const KubeReply *reply)
{
    advance(member, STEP_RETRIES_TAKEN, "keep its Job from retrying it", reply);
}

/* No lower, or the Job would fail at once, and delete the pod without our notice. */
static void take_retries(Member *member, KubeClient *client)
{
    g_autoptr(json_t) patch = json_pack("{s{ss*} s{sI}}", "metadata", "uid", member->pod->owner.uid,
                                        "spec", "backoffLimit", (json_int_t)member->job_failures);
    g_autofree char *path = kinship_job_path(member->pod);
    member_send(member, client, &(KubeRequest){KUBE_MERGE_PATCH, path, patch, KUBE_URGENT, true},
                on_retries_taken);
}

static char *notice_of(const Record *record)
{
    g_autoptr(json_t) deadline = marks_time(record->deadline, false);
    return g_strdup_printf("%s (deadline %s)", record->message, json_string_value(deadline));
}

static void on_notice_given(Member *member, const KubeReply *reply)
{
    if (reply->status == KUBE_CONFLICT && member->notice_conflicts < EXACT_TRIES) {
        member->notice_conflicts++;
        member->step = STEP_NOTICE_OUTDATED;
    } else {
        advance(member, STEP_NOTICE_GIVEN, "give it notice", reply);
    }
}

/* One that has ended is left alone, or its work would be done again. */
static void on_pod_read(Member *member, const KubeReply *reply)
{
    advance(member, STEP_SHORTCUT_TRIED, "read it", reply);
    g_autoptr(json_t) list = reply->problem ? NULL : kube_reply_json(reply);
    if (!list)
        return;
    g_autoptr(KubePod) pod = kube_pod_read(json_array_get(field_at(list, "items"), 0));
    if (!pod || !g_str_equal(pod->uid, member->pod->uid) || kube_pod_has_ended(pod)) {
        member->step = STEP_DELETED;
        return;
    }
    g_free(member->fresh_version);
    member->fresh_version = g_strdup(pod->resource_version);
}

static void disown(json_t *metadata, const KubePod *pod)
{
    json_object_set_new(metadata, "ownerReferences",
                        json_pack("[{ss ss}]", "$patch", "delete", "uid", pod->owner.uid));
}

/* A Job counts only pods that have its finalizer, but matches its podFailurePolicy against all
 * that it owns. */
static void hide_from_job(json_t *metadata, const Member *member)
{
    json_object_set_new(metadata, "$deleteFromPrimitiveList/finalizers",
                        json_pack("[s]", JOB_TRACKING));
    if (!member->job_has_failure_policy || !member->pod->owner.uid)
        return;
    disown(metadata, member->pod);
    json_object_set_new(
        metadata, "labels",
        json_pack("{sn sn}", "batch.kubernetes.io/controller-uid", "controller-uid"));
}

/* Where it can, the owner reference stays, so that the controller hears when the pod's name is free
 * again. */
static void hide_from_controller(json_t *metadata, const KubePod *pod)
{
    const Kind *kind = &RELATIVE_KINDS[kinds_find(pod->owner.api_version, pod->owner.kind)];
    if (kind->found_by)
        json_object_set_new(metadata, "labels", json_pack("{sn}", kind->found_by));
    if (kind->outdating.key)
        json_object_set_new(json_object_get(metadata, "annotations"), kind->outdating.key,
                            json_string(kind->outdating.value));
    if (kind->must_disown)
        disown(metadata, pod);
}

static json_t *preempted_status(const Record *record)
{
    g_autofree char *notice = notice_of(record);
    g_autofree char *message = g_strconcat(MARK_MESSAGE, notice, NULL);
    return json_pack("{ss so s[{ss ss ss so so}]}", "reason", "Preempted", "message",
                     json_text(message), "conditions", "type", "DisruptionTarget", "status", "True",
                     "reason", "PreemptionByScheduler", "message", json_text(message),
                     "lastTransitionTime", marks_time(clock_now(), false));
}

static void send_patch(Member *member, const char *part, const json_t *patch, MemberReply *on_reply,
                       KubeClient *client)
{
    g_autofree char *path = member_path(member, part);
    member_send(member, client, &(KubeRequest){KUBE_STRATEGIC_PATCH, path, patch, KUBE_URGENT},
                on_reply);
}

static void on_shortcut_tried(Member *member, const KubeReply *reply)
{
    bool has_notice = !reply->problem && strstr(reply->text, "\"" MARK_NOTICE "\":");
    member->step = has_notice ? STEP_STATUS_SET : STEP_SHORTCUT_TRIED;
}

/* To one version of the pod, so that one which has just finished still counts as finished; but one
 * that keeps changing mustn't keep an owner out. */
static json_t *begin_notice(const Member *member)
{
    bool is_exact = member->notice_conflicts < EXACT_TRIES;
    json_t *patch = marks_patch(member->pod, is_exact);
    if (is_exact && member->fresh_version)
        json_object_set_new(json_object_get(patch, "metadata"), "resourceVersion",
                            json_text(member->fresh_version));
    return patch;
}

/* A write to its status can carry all of its metadata but the owners, which saves a request. */
static void give_notice(Member *member, const Record *record, KubeClient *client)
{
    g_autofree char *notice = notice_of(record);
    g_autoptr(json_t) patch = begin_notice(member);
    json_t *metadata = json_object_get(patch, "metadata");
    json_object_set_new(metadata, "annotations", json_pack("{so}", MARK_NOTICE, json_text(notice)));
    if (!must_fail_job(member, record) && !member_is_terminating(member) &&
        kube_pod_has_finalizer(member->pod, JOB_TRACKING))
        hide_from_job(metadata, member);
    if (record->retry && !member_is_terminating(member))
        hide_from_controller(metadata, member->pod);
    if (member->step == STEP_SHORTCUT_TRIED || json_object_get(metadata, "ownerReferences")) {
        send_patch(member, "", patch, on_notice_given, client);
        return;
    }
    json_object_set_new(patch, "status", preempted_status(record));
    send_patch(member, "/status", patch, on_shortcut_tried, client);
}

static void on_status_set(Member *member, const KubeReply *reply)
{
    advance(member, STEP_STATUS_SET, "set its status", reply);
}

static void set_status(Member *member, const Record *record, KubeClient *client)
{
    g_autoptr(json_t) patch = marks_patch(member->pod, false);
    json_object_set_new(patch, "status", preempted_status(record));
    send_patch(member, "/status", patch, on_status_set, client);
}

static void on_owner_suspended(Member *member, const KubeReply *reply)
{
    advance(member, STEP_OWNER_SUSPENDED, "suspend its owner", reply);
}

/* nudges.h resumes it. */
static void suspend_owner(Member *member, KubeClient *client)
{
    g_autoptr(json_t) patch = json_loads(member->declared.suspension, 0, NULL);
    KubeRequest request = {KUBE_MERGE_PATCH, member->declared.to_suspend, patch, KUBE_URGENT, true};
    member_send(member, client, &request, on_owner_suspended);
}

/* Never 0 seconds, which would remove the pod while its containers still hold the GPUs. */
static json_t *delete_options(const Member *member, Millis deadline)
{
    json_int_t grace_s = MAX((deadline - clock_now() + SECOND_MS - 1) / SECOND_MS, 1);
    return json_pack("{sI s{ss}}", "gracePeriodSeconds", grace_s, "preconditions", "uid",
                     member->pod->uid);
}

static void on_evicted(Member *member, const KubeReply *reply)
{
    member->step = reply->problem ? STEP_EVICTION_REFUSED : STEP_DELETED;
}

static void send_eviction(Member *member, Millis deadline, KubeClient *client)
{
    g_autoptr(json_t) eviction =
        json_pack("{ss ss s{ss} so}", "apiVersion", "policy/v1", "kind", "Eviction", "metadata",
                  "name", member->pod->name, "deleteOptions", delete_options(member, deadline));
    g_autofree char *path = member_path(member, "/eviction");
    member_send(member, client, &(KubeRequest){KUBE_POST, path, eviction, KUBE_URGENT}, on_evicted);
}

static void on_deleted(Member *member, const KubeReply *reply)
{
    if (!reply->problem)
        member->step = STEP_DELETED;
    else if (member_failures(member) == MOST_TRIES)
        warn(member, "delete it", reply);
}

static bool needs_push(const Member *member, Millis deadline)
{
    return member->step < STEP_DELETED && member->pod->deleted_at > deadline + CLOCK_SLACK_MS;
}

static void send_deletion(Member *member, Millis deadline, KubeClient *client)
{
    g_autoptr(json_t) options = delete_options(member, deadline);
    g_autofree char *path = member_path(member, "");
    member_send(member, client, &(KubeRequest){KUBE_DELETE, path, options, KUBE_URGENT, true},
                on_deleted);
}

static void on_expiry_set(Member *member, const KubeReply *reply)
{
    advance(member, STEP_EXPIRY_SET, "set its active deadline", reply);
}

/* Past its active deadline the kubelet fails a pod whatever it exits with, so its Job can't take it
 * for finished. That deadline lies just ahead and the deletion comes as it passes, since a kubelet
 * that noticed it first would allow the pod's own termination period in place of ours. */
static void set_expiry(Member *member, KubeClient *client)
{
    Millis started_at = MIN(member->pod->started_at, clock_now());
    if (!member->expires_at)
        member->expires_at = (clock_now() + EXPIRY_LEAD_MS) / SECOND_MS * SECOND_MS + SECOND_MS;
    json_int_t active_s = MAX((member->expires_at - started_at) / SECOND_MS, 1);
    g_autoptr(json_t) patch = marks_patch(member->pod, false);
    json_object_set_new(patch, "spec", json_pack("{sI}", "activeDeadlineSeconds", active_s));
    g_autofree char *path = member_path(member, "");
    member_send(member, client,
                &(KubeRequest){KUBE_STRATEGIC_PATCH, path, patch, KUBE_URGENT, true},
                on_expiry_set);
}

void evict_for_good(Member *member, Millis deadline, KubeClient *client)
{
    if (!needs_push(member, deadline) || !member_may_send(member, KUBE_URGENT))
        return;
    bool could_pass_for_finished = member->pod->node_name && !kinship_is_service(member->pod) &&
                                   !member_is_terminating(member);
    if (could_pass_for_finished && member->step < STEP_EXPIRY_SET)
        set_expiry(member, client);
    else if (workload_has_reached(member->workload, member->expires_at))
        send_deletion(member, deadline, client);
}

void evict_safely(Member *member, const Record *record, KubeClient *client)
{
    /* Wait for the watch to show a binding of ours, since notice is for one version. */
    if (!member->pod->node_name || !needs_push(member, record->deadline) ||
        !member_may_send(member, KUBE_URGENT))
        return;
    if (member->step < STEP_JOB_READ && kinship_is_batch_job(member->pod))
        read_job(member, client);
    else if (member->step < STEP_RETRIES_TAKEN && must_fail_job(member, record) &&
             !member->job_retries_by_index)
        take_retries(member, client);
    else if (member->step == STEP_NOTICE_OUTDATED)
        member_read_afresh(member, client, on_pod_read);
    else if (member->step < STEP_NOTICE_GIVEN)
        give_notice(member, record, client);
    else if (member->step < STEP_STATUS_SET)
        set_status(member, record, client);
    else if (member->step < STEP_OWNER_SUSPENDED && member->declared.to_suspend && record->retry &&
             !member_is_terminating(member))
        suspend_owner(member, client);
    else if (must_fail_job(member, record))
        evict_for_good(member, record->deadline, client);
    else if (member->step < STEP_EVICTION_REFUSED && !member_is_terminating(member))
        send_eviction(member, record->deadline, client);
    else
        send_deletion(member, record->deadline, client);
}
