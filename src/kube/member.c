#include "kube/member.h"

#include "kube/workload.h"
#include "kubeapi/path.h"
#include "service/clock.h"

enum {
    FIRST_REST_MS = 100,
    MOST_DOUBLINGS = 9,
    MOST_DOUBLINGS_IN_DOUBT = 7,
};

Member *member_create(const KubePod *pod, bool is_ours)
{
    Member *member = g_new(Member, 1);
    *member =
        (Member){.pod = kube_pod_ref(pod), .is_ours = is_ours, .place = NO_ID, .doubted_on = NO_ID};
    for (KubePriority priority = 0; priority < KUBE_PRIORITIES; priority++)
        member->lanes[priority].member = member;
    return member;
}

static void clear_lane(Lane *lane)
{
    kube_call_cancel(lane->call);
    *lane = (Lane){.member = lane->member};
}

void member_unplace(Member *member)
{
    member->place = NO_ID;
    member->step = STEP_NONE;
    member->may_be_bound = false;
    clear_lane(&member->lanes[KUBE_URGENT]);
    g_clear_pointer(&member->volume_writes, g_ptr_array_unref);
    g_clear_pointer(&member->claim_write, g_free);
    g_clear_pointer(&member->claim_copy, g_bytes_unref);
    g_clear_pointer(&member->refusal, g_free);
}

void member_destroy(Member *member)
{
    if (!member)
        return;
    member_unplace(member);
    clear_lane(&member->lanes[KUBE_FEEDBACK]);
    declared_clear(&member->declared);
    g_free(member->fresh_version);
    kube_pod_unref(member->pod);
    g_free(member);
}

void member_update(Member *member, const KubePod *pod)
{
    if (kube_pod_has_ended(member->pod))
        return;
    KubePod *old = member->pod;
    member->pod = kube_pod_ref(pod);
    kube_pod_unref(old);
    Lane *feedback = &member->lanes[KUBE_FEEDBACK];
    feedback->pod_has_changed = true;
    feedback->rests_until = 0;
    feedback->tries = 0;
}

bool member_is_bound(const Member *member)
{
    return member->pod->node_name || (member->place != NO_ID && member->step == STEP_BOUND);
}

bool member_is_terminating(const Member *member)
{
    return member->pod->deleted_at < NEVER;
}

bool member_is_busy(const Member *member)
{
    return member->lanes[KUBE_URGENT].call != NULL;
}

/* The server deletes an unbound pod in two writes. If we hung up on seeing the first, it could
 * leave the pod terminating. */
bool member_has_left(const Member *member)
{
    return member->is_gone || kube_pod_has_ended(member->pod) ||
           (member_is_terminating(member) && !member->pod->node_name && !member_is_busy(member));
}

bool member_may_send(Member *member, KubePriority priority)
{
    const Lane *lane = &member->lanes[priority];
    if (lane->call || member_is_busy(member))
        return false;
    if (lane->rests_until <= clock_now())
        return true;
    workload_wake_at(member->workload, lane->rests_until);
    return false;
}

/* Feedback has achieved something only once the watch shows it. Until then it would be repeated. */
static bool has_achieved_nothing(const Lane *lane, const KubeReply *reply)
{
    bool is_feedback = lane == &lane->member->lanes[KUBE_FEEDBACK];
    return is_feedback ? !lane->pod_has_changed : reply->problem != NULL;
}

static void on_done(void *context, const KubeReply *reply)
{
    Lane *lane = context;
    Member *member = lane->member;
    Step step = member->step;
    lane->call = NULL;
    if (lane->on_reply)
        lane->on_reply(member, reply);
    bool rests = member->step == step && has_achieved_nothing(lane, reply);
    int most = member->doubted_on == NO_ID ? MOST_DOUBLINGS : MOST_DOUBLINGS_IN_DOUBT;
    if (rests)
        lane->rests_until = clock_now() + (FIRST_REST_MS << MIN(lane->tries, most));
    lane->tries = rests ? lane->tries + 1 : 0;
    if (member->workload)
        workload_touch(member->workload);
}

void member_send(Member *member, KubeClient *client, const KubeRequest *request,
                 MemberReply *on_reply)
{
    if (request->priority == KUBE_URGENT)
        clear_lane(&member->lanes[KUBE_FEEDBACK]);
    Lane *lane = &member->lanes[request->priority];
    lane->on_reply = on_reply;
    lane->pod_has_changed = false;
    lane->call = kube_client_send(client, request, on_done, lane, NULL);
}

void member_read_afresh(Member *member, KubeClient *client, MemberReply *on_reply)
{
    g_autofree char *path = kube_path("/api/v1/namespaces/%s/pods?fieldSelector=metadata.name=%s",
                                      member->pod->namespace, member->pod->name);
    member_send(member, client, &(KubeRequest){KUBE_GET, path, NULL, KUBE_URGENT}, on_reply);
}

int member_failures(const Member *member)
{
    return member->lanes[KUBE_URGENT].tries;
}

char *member_path(const Member *member, const char *suffix)
{
    g_autofree char *path =
        kube_path("/api/v1/namespaces/%s/pods/%s", member->pod->namespace, member->pod->name);
    return path ? g_strconcat(path, suffix, NULL) : NULL;
}

int member_compare_age(const void *left, const void *right)
{
    const KubePod *a = (*(Member *const *)left)->pod;
    const KubePod *b = (*(Member *const *)right)->pod;
    return (a->created_at > b->created_at) - (a->created_at < b->created_at);
}
