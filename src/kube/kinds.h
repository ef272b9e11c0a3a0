/* The kinds of object that speak for pods: their owners, PodGroups and classes of priority. */
#pragma once

#include "kube/scope.h"
#include "kubemodel/pod.h"

#define KUEUE_QUEUE "kueue.x-k8s.io/queue-name"

typedef enum {
    KIND_NONE,
    KIND_JOB,
    KIND_REPLICA_SET,
    KIND_DEPLOYMENT,
    KIND_STATEFUL_SET,
    KIND_JOB_SET,
    KIND_LEADER_WORKER_SET,
    KIND_TRAIN_JOB,
    KIND_PYTORCH_JOB,
    KIND_TF_JOB,
    KIND_JAX_JOB,
    KIND_XGBOOST_JOB,
    KIND_PADDLE_JOB,
    KIND_MPI_JOB,
    KIND_OLD_MPI_JOB,
    KIND_RAY_CLUSTER,
    KIND_RAY_JOB,
    KIND_RAY_SERVICE,
    KIND_VOLCANO_JOB,
    KIND_VOLCANO_GROUP,
    KIND_COSCHEDULING_GROUP,
    KIND_KAI_GROUP,
    KIND_PRIORITY,
    KIND_KUEUE_PRIORITY,
    KIND_OLD_KUEUE_PRIORITY,
    KIND_COUNT,
} KindId;

/* What a digest has beside the keys of dialects.h. No label can have such a name. */
#define FACT_UID "(uid)"
#define FACT_OWNER_API "(owner's apiVersion)"
#define FACT_OWNER_KIND "(owner's kind)"
#define FACT_OWNER_NAME "(owner's name)"
#define FACT_OWNER_UID "(owner's uid)"
#define FACT_NUMBER "(number)"     /* a PodGroup's least, or a class's priority */
#define FACT_PODS "(pods)"         /* that start together, as a Tally; a stage's name may follow */
#define FACT_TOTAL "(total)"       /* a Job's completions */
#define FACT_NAMES_US "(names us)" /* in a pod template */
#define FACT_SUSPENDS "(suspends)" /* a merge patch that suspends it, to start afresh */
#define FACT_HELD "(held)"         /* its version, if FACT_RELEASE is due */
#define FACT_RELEASE "(release)"   /* a merge patch that lets it make its pods */

/* On an owner that we have suspended, until we resume it. */
#define MARK_SUSPENDED "gpuaas.io/suspended"

typedef struct Digest Digest;

typedef struct {
    const char *api_version;
    const char *name;
    const char *plural;
    void (*read)(Digest *digest); /* adds facts from the spec; may be NULL */

    /* Labels of its pods. */
    const char *name_label;  /* has its name, where owner references don't lead to it */
    const char *part_label;  /* pods that differ in this are different gangs */
    const char *stage_label; /* so are those for whose value there is a FACT_PODS */
    Label vital;             /* the pod whose loss would fail it, unless it is suspended */

    /* What keeps its controller from acting on how a pod ends. */
    const char *found_by; /* a label to take off */
    Label outdating;      /* an annotation to set */
    bool must_disown;     /* the owner reference goes too */

    bool may_be_held;        /* it can have FACT_HELD, so it is always watched */
    bool is_gang_on_request; /* otherwise whenever it has FACT_PODS */
    bool names_gang;         /* it outlasts the owner below it, which gives the size */
    bool outlasts_losses;    /* its other pods are of use when one has gone */
} Kind;

extern const Kind RELATIVE_KINDS[KIND_COUNT];

/* KIND_NONE if it is none of these. Accepts NULLs. */
KindId kinds_find(const char *api_version, const char *name);

/* Of the whole collection if `name` is NULL. `namespace` is "" for a kind that has none. NULL if no
 * object can be called so. The caller frees it. */
char *kinds_path(KindId kind, const char *namespace, const char *name);

/* All that we need of an object. */
Labels *kinds_digest(KindId kind, const json_t *object, const Scope *scope);

/* How many pods a FACT_PODS stands for, seen from one of them. Its owner's other pods may go to
 * another scheduler, and mustn't be waited for. */
int64_t kinds_count_pods(const char *tally, const KubePod *pod);
