#include "kube/bind.h"

#include "kube/marks.h"
#include "kubemodel/field.h"
#include "kubemodel/protobuf.h"
#include "service/clock.h"

#define VOLUME_PATIENCE_MS (10 * MINUTE_MS)
#define DEVICE_PATIENCE_MS (2 * MINUTE_MS)

enum {
    POLL_MS = 500,
    MOST_REFUSALS = 3,
    MOST_DOUBTS = 7,
};

static void refuse(Member *member, const char *why)
{
    if (!member->refusal)
        member->refusal = g_strdup(why);
    if (member->workload)
        workload_touch(member->workload);
}

/* With no answer, or if the pod has changed, the watch will soon show what has become of it. */
static void note_failure(Member *member, const KubeReply *reply)
{
    bool is_doubtful = reply->status <= KUBE_NO_ANSWER || reply->status == KUBE_NOT_FOUND ||
                       reply->status == KUBE_CONFLICT;
    if (!member->pod->node_name &&
        member_failures(member) + 1 >= (is_doubtful ? MOST_DOUBTS : MOST_REFUSALS))
        refuse(member, reply->problem);
}

static void on_volume_written(Member *member, const KubeReply *reply)
{
    if (reply->problem)
        note_failure(member, reply);
    else
        g_ptr_array_remove_index(member->volume_writes, 0);
}

static void ask_for_volumes(Member *member, KubeClient *client, const Mirror *mirror)
{
    if (!member->volume_writes)
        member->volume_writes = mirror_volume_writes(mirror, member->pod->uid);
    if (!member->volume_writes->len || !member_may_send(member, KUBE_URGENT))
        return;
    const VolumeWrite *write = member->volume_writes->pdata[0];
    member_send(member, client,
                &(KubeRequest){KUBE_MERGE_PATCH, write->path, write->patch, KUBE_URGENT, true},
                on_volume_written);
}

static bool has_volumes(Member *member, const Record *record, KubeClient *client,
                        const Mirror *mirror)
{
    VolumeState state = mirror_volume_state(mirror, member->pod->uid);
    if (state == VOLUMES_READY)
        return true;
    if (state == VOLUMES_LOST)
        refuse(member, "one of its volumes has gone, or gone elsewhere");
    else if (clock_now() > record->started_at + VOLUME_PATIENCE_MS)
        refuse(member, "its volumes were not provisioned within 10m");
    else
        ask_for_volumes(member, client, mirror);
    workload_wake_at(member->workload, clock_now() + POLL_MS);
    return false;
}

static void on_claim_written(Member *member, const KubeReply *reply)
{
    if (!reply->problem)
        return;
    g_clear_pointer(&member->claim_write, g_free);
    if (member->place != NO_ID)
        note_failure(member, reply);
}

static char *name_write(const DeviceStep *step)
{
    return g_strjoin(" ", step->path, step->version, NULL);
}

/* One that has succeeded is asked for again until the watch shows it. */
static bool is_write_due(Member *member, const DeviceStep *step)
{
    g_autofree char *name = step->path ? name_write(step) : NULL;
    if (g_strcmp0(name, member->claim_write) != 0)
        g_clear_pointer(&member->claim_copy, g_bytes_unref);
    else if (!member->claim_copy)
        return false;
    return name && member_may_send(member, KUBE_URGENT);
}

static void on_claim_read(Member *member, const KubeReply *reply)
{
    if (!reply->problem)
        member->claim_copy = g_bytes_new(reply->text, reply->length);
    on_claim_written(member, reply);
}

static void write_claim(Member *member, const DeviceStep *step, KubeClient *client)
{
    g_free(member->claim_write);
    member->claim_write = name_write(step);
    KubeRequest request = {KUBE_MERGE_PATCH, step->path, step->patch, KUBE_URGENT, true};
    g_autoptr(GBytes) copy = g_steal_pointer(&member->claim_copy);
    g_autoptr(GBytes) edited =
        copy ? protobuf_add_finalizer(copy, step->finalizer, step->version) : NULL;
    if (step->finalizer) {
        request.verb = copy ? KUBE_PUT_PROTOBUF : KUBE_GET_PROTOBUF;
        request.encoded = edited;
    }
    if (copy && !edited)
        refuse(member, "the API server has sent its ResourceClaim in a form that can't be read");
    else
        member_send(member, client, &request,
                    request.verb == KUBE_GET_PROTOBUF ? on_claim_read : on_claim_written);
}

static bool has_devices(Member *member, const Record *record, KubeClient *client, Mirror *mirror)
{
    g_auto(DeviceStep) step = mirror_device_step(mirror, member->pod);
    if (step.is_ready)
        return true;
    if (step.lost)
        refuse(member, step.lost);
    else if (is_write_due(member, &step))
        write_claim(member, &step, client);
    else if (!step.path && clock_now() > record->started_at + DEVICE_PATIENCE_MS)
        refuse(member, "the claim of a pod that has gone still holds its devices after 2m");
    workload_wake_at(member->workload, clock_now() + POLL_MS);
    return false;
}

static void on_looked_up(Member *member, const KubeReply *reply)
{
    g_autoptr(json_t) list = reply->problem ? NULL : kube_reply_json(reply);
    if (list && !field_text(json_array_get(field_at(list, "items"), 0), "spec.nodeName"))
        member->step = STEP_SEEN_UNBOUND;
    else if (list)
        member->step = STEP_BOUND;
    member->may_be_bound &= !list;
}

void bind_settle_doubt(Member *member, KubeClient *client)
{
    if (member->may_be_bound && !member_is_bound(member) && member_may_send(member, KUBE_URGENT))
        member_read_afresh(member, client, on_looked_up);
}

/* A binding that had no answer may have been made, and the watch may be behind. So the pod is read
 * afresh before its devices go to another. Returns whether it has none. */
static bool release_devices(Member *member, KubeClient *client, const Mirror *mirror)
{
    g_auto(DeviceStep) step = mirror_device_release(mirror, member->pod);
    if (step.is_ready || member->step == STEP_BOUND || !is_write_due(member, &step))
        return step.is_ready;
    if (member->step == STEP_SEEN_UNBOUND)
        write_claim(member, &step, client);
    else
        member_read_afresh(member, client, on_looked_up);
    return false;
}

static void on_rehearsed(Member *member, const KubeReply *reply)
{
    if (reply->problem)
        note_failure(member, reply);
    else
        member->step = STEP_REHEARSED;
}

static void on_bound(Member *member, const KubeReply *reply)
{
    member->may_be_bound |= reply->status == KUBE_NO_ANSWER || reply->status >= KUBE_SERVER_ERROR;
    if (reply->problem)
        note_failure(member, reply);
    else
        member->step = STEP_BOUND;
}

/* A Binding can add annotations but not remove any. */
static json_t *annotations_to_add(const KubePod *pod, const Record *record)
{
    json_t *changes = marks_annotations(pod, record);
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(changes, next, key, value)
    {
        if (json_is_null(value))
            json_object_del(changes, key);
    }
    return changes;
}

/* From Kubernetes 1.35 its labels are copied to the pod too, which saves feedback_mark() a write.
 */
static void send_binding(Member *member, const Record *record, const char *node,
                         MemberReply *on_reply, KubeClient *client)
{
    bool is_rehearsal = on_reply != on_bound;
    const KubePod *pod = member->pod;
    g_autoptr(json_t) binding = json_pack(
        "{ss ss s{ss ss so so} s{ss ss}}", "apiVersion", "v1", "kind", "Binding", "metadata",
        "name", pod->name, "uid", pod->uid, "labels", marks_labels(pod, record), "annotations",
        annotations_to_add(pod, record), "target", "kind", "Node", "name", node);
    g_autofree char *path = member_path(member, is_rehearsal ? "/binding?dryRun=All" : "/binding");
    member_send(member, client, &(KubeRequest){KUBE_POST, path, binding, KUBE_URGENT}, on_reply);
}

void bind_workload(Workload *workload, const Record *record, KubeClient *client, Mirror *mirror)
{
    const GPtrArray *members = workload->placed;
    bool is_ready = workload->losses.broken_at >= NEVER;
    /* A binding can't be undone, so a gang first learns whether admission would refuse any. */
    bool rehearses = false;
    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];
        if (member_is_bound(member))
            continue;
        is_ready &= !member->refusal && has_volumes(member, record, client, mirror) &&
                    has_devices(member, record, client, mirror);
        rehearses |= members->len > 1 && member->step < STEP_REHEARSED;
    }
    for (guint i = 0; i < workload->pending->len; i++)
        release_devices(workload->pending->pdata[i], client, mirror);
    for (guint i = 0; is_ready && i < members->len; i++) {
        Member *member = members->pdata[i];
        bool is_done = member_is_bound(member) || (rehearses && member->step == STEP_REHEARSED);
        if (!is_done && member_may_send(member, KUBE_URGENT))
            send_binding(member, record, mirror_node_name(mirror, member->place),
                         rehearses ? on_rehearsed : on_bound, client);
    }
}

/* A refusal that a dry run shows needs no timer: a dry run also shows when it is lifted. */
static void on_probed(Member *member, const KubeReply *reply)
{
    g_free(member->refusal);
    member->refusal = g_strdup(reply->problem);
    if (!reply->problem)
        member->doubted_on = NO_ID;
    else if (member->workload && reply->status > KUBE_NO_ANSWER)
        member->workload->setback_until = 0;
}

void bind_probe(Workload *workload, const Record *record, KubeClient *client, const Mirror *mirror)
{
    for (guint i = 0; i < workload->pending->len; i++) {
        Member *member = workload->pending->pdata[i];
        if (release_devices(member, client, mirror) && member->doubted_on != NO_ID &&
            member_may_send(member, KUBE_URGENT))
            send_binding(member, record, mirror_node_name(mirror, member->doubted_on), on_probed,
                         client);
    }
}
