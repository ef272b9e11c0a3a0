#include "kube/feedback.h"

#include "kube/marks.h"
#include "kube/waiting.h"
#include "service/clock.h"

enum {
    /* New numbers for the same reason are written ever more rarely: after 1 s, 2 s, up to 64 s. */
    MOST_DOUBLINGS = 6
};

static void send_patch(Member *member, const char *part, const json_t *patch, KubeClient *client)
{
    g_autofree char *path = member_path(member, part);
    member_send(member, client,
                &(KubeRequest){KUBE_STRATEGIC_PATCH, path, patch, KUBE_FEEDBACK, true}, NULL);
}

/* To this version, since a pod that has been bound meanwhile must not be told that it waits. */
static json_t *waiting_patch(const KubePod *pod, const Waiting *waiting, const char *text,
                             const char *node)
{
    g_autofree char *message = g_strconcat(MARK_MESSAGE, text, NULL);
    Millis since = MIN(pod->scheduled.since, clock_now());
    json_t *status = json_pack(
        "{ss so so s[{ss ss ss so so}]}", "reason", waiting->reason, "message", json_text(message),
        "nominatedNodeName", json_text(node), "conditions", "type", "PodScheduled", "status",
        "False", "reason", waiting->lacks_hardware ? "Unschedulable" : waiting->reason, "message",
        json_text(text), "lastTransitionTime", marks_time(since, false));
    json_t *patch = marks_patch(pod, true);
    json_object_set_new(patch, "status", status);
    return patch;
}

static void announce_reason(Member *member, const Waiting *waiting, const char *text,
                            Events *events)
{
    if (member->told_reason == waiting->reason)
        return;
    member->told_reason = waiting->reason;
    member->rewrites = 0;
    if (g_strcmp0(member->pod->status_reason, waiting->reason) == 0)
        return;
    Note note = {waiting->lacks_hardware, waiting->reason, text};
    events_tell_pod(events, member->pod, note);
    events_tell_owner(events, member->pod, note);
}

static bool shows_gist(const KubePod *pod, const Waiting *waiting, const char *node)
{
    return g_strcmp0(pod->status_reason, waiting->reason) == 0 &&
           g_strcmp0(pod->nominated_node, node) == 0;
}

void feedback_explain(Workload *workload, const Service *service, Mirror *mirror,
                      KubeClient *client, Events *events)
{
    if (!workload->pending->len)
        return;
    g_auto(Waiting) waiting = waiting_explain(workload, service);
    for (guint i = 0; i < workload->pending->len; i++) {
        Member *member = workload->pending->pdata[i];
        const char *node = waiting_nominated_node(workload, i, service);
        bool has_gist = shows_gist(member->pod, &waiting, node);
        if ((has_gist && member->rewrite_at > clock_now()) ||
            !member_may_send(member, KUBE_FEEDBACK))
            continue;
        g_autofree char *text = waiting_message(&waiting, member, mirror);
        announce_reason(member, &waiting, text, events);
        if (has_gist && g_strcmp0(member->pod->scheduled.message, text) == 0)
            continue;
        g_autoptr(json_t) patch = waiting_patch(member->pod, &waiting, text, node);
        send_patch(member, "/status", patch, client);
        member->rewrite_at = clock_now() + (SECOND_MS << member->rewrites);
        member->rewrites = MIN(member->rewrites + 1, MOST_DOUBLINGS);
    }
}

void feedback_mark(Workload *workload, const Record *record, KubeClient *client)
{
    for (guint i = 0; i < workload->placed->len; i++) {
        Member *member = workload->placed->pdata[i];
        if (!member->pod->node_name || member_is_terminating(member))
            continue;
        g_autoptr(json_t) status = marks_clearing_patch(member->pod, true);
        g_autoptr(json_t) metadata = marks_metadata_patch(member->pod, record);
        if ((status || metadata) && member_may_send(member, KUBE_FEEDBACK))
            send_patch(member, status ? "/status" : "", status ? status : metadata, client);
    }
}

typedef struct {
    const char *kind;
    const char *reason;
    bool is_warning; /* and so for its owner too */
} Announcement;

static const Announcement ANNOUNCEMENTS[] = {
    {"started", "Scheduled", false}, {"promoted", "Promoted", false},
    {"demoted", "Demoted", true},    {"preempted", "Preempted", true},
    {"stopping", "Stopping", true},  {"cancelled", "Cancelled", true},
    {"idle", "Idle", true},          {"active", "Active", false},
};

void feedback_announce(const Workload *workload, const Event *event, Events *events)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ANNOUNCEMENTS); i++) {
        const Announcement *what = &ANNOUNCEMENTS[i];
        for (guint j = 0; g_str_equal(what->kind, event->kind) && j < workload->placed->len; j++) {
            const KubePod *pod = member_pod_at(workload->placed, j);
            Note note = {what->is_warning, what->reason, event->message};
            events_tell_pod(events, pod, note);
            if (what->is_warning)
                events_tell_owner(events, pod, note);
        }
    }
}
