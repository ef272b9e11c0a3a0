/* A pod that the backend follows, and the requests that are on their way for it. */
#pragma once

#include "engine/types.h"
#include "kube/declared.h"
#include "kubeapi/client.h"
#include "kubemodel/pod.h"

typedef struct Member Member;
typedef struct Workload Workload;

/* How far we have come with the pod. It isn't stored, since any step can safely be repeated. */
typedef enum {
    STEP_NONE,
    STEP_SEEN_UNBOUND,
    STEP_REHEARSED,
    STEP_BOUND,
    STEP_JOB_READ,
    STEP_RETRIES_TAKEN,
    STEP_SHORTCUT_TRIED,
    STEP_NOTICE_OUTDATED, /* leads back to the step before */
    STEP_NOTICE_GIVEN,
    STEP_STATUS_SET,
    STEP_OWNER_SUSPENDED,
    STEP_EVICTION_REFUSED,
    STEP_EXPIRY_SET,
    STEP_DELETED,
} Step;

typedef void MemberReply(Member *member, const KubeReply *reply);

/* One request at a time, with a rest after one that achieved nothing. */
typedef struct {
    Member *member;
    KubeCall *call;
    MemberReply *on_reply;
    int tries;
    bool pod_has_changed; /* since the request was made */
    Millis rests_until;
} Lane;

struct Member {
    KubePod *pod; /* its latest version, up to the first in which it has ended */
    Declared declared;
    bool is_ours;
    bool is_gone;
    Workload *workload; /* NULL until it is filed */
    int32_t constraint; /* belongs to the workload */
    NodeId place;       /* where we have decided to bind it, or NO_ID */

    Step step;
    bool may_be_bound; /* the answer to a binding was lost */
    Lane lanes[KUBE_PRIORITIES];
    GPtrArray *volume_writes; /* those yet to be sent, or NULL */
    char *claim_write;        /* names the last write to one of its device claims, or NULL */
    GBytes *claim_copy;       /* of that claim, if the write has begun by reading it */
    char *refusal;            /* why it can't be bound, or NULL */
    NodeId doubted_on;        /* where a dry run must pass before it is queued again, or NO_ID */
    bool job_has_failure_policy;
    bool job_retries_by_index;
    int64_t job_failures;
    int notice_conflicts;
    char *fresh_version; /* as read after the last of those, or NULL */
    Millis expires_at;   /* when the active deadline that we give it passes; 0 before that */

    const char *told_reason; /* interned */
    int rewrites;            /* of the message for that reason */
    Millis rewrite_at;
};

Member *member_create(const KubePod *pod, bool is_ours);
void member_destroy(Member *member);

void member_update(Member *member, const KubePod *pod);
/* It is pending again, as if it had never had a place. */
void member_unplace(Member *member);

bool member_is_bound(const Member *member);
bool member_is_terminating(const Member *member);
/* An urgent request is on its way, so the pod may be bound without our knowing. */
bool member_is_busy(const Member *member);
/* It holds nothing, and never will. */
bool member_has_left(const Member *member);

/* Whether a request of this priority can be sent now. If not, its workload is woken when it can. */
bool member_may_send(Member *member, KubePriority priority);

/* Ask member_may_send() first. `on_reply` may be NULL; the workload is looked at again after it. */
void member_send(Member *member, KubeClient *client, const KubeRequest *request,
                 MemberReply *on_reply);

/* An urgent request for when the watch may be behind. The reply is a list of the pods of its name,
 * since we have no right to get one. */
void member_read_afresh(Member *member, KubeClient *client, MemberReply *on_reply);

/* How many urgent requests in a row have failed; in a MemberReply, before this one. */
int member_failures(const Member *member);

/* The pod's path, followed by `suffix`. The caller frees it. */
char *member_path(const Member *member, const char *suffix);

/* Oldest first, for g_ptr_array_sort(). */
int member_compare_age(const void *left, const void *right);

static inline const Declared *member_declared_at(const GPtrArray *members, guint index)
{
    return &((const Member *)members->pdata[index])->declared;
}

static inline const KubePod *member_pod_at(const GPtrArray *members, guint index)
{
    return ((const Member *)members->pdata[index])->pod;
}
