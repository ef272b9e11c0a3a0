#include "kube/dialects.h"

#define NO_FRACTIONS \
    "gpuaas doesn't share one GPU among pods; ask for a MIG or time-sliced resource"

const Word DIALECT_WORDS[] = {
    /* Kueue */
    {KUEUE_QUEUE, SAYS_QUEUE},
    {KUEUE_QUEUE, SAYS_WHOLE},
    {"kueue.x-k8s.io/priority-class", "priority",
     .classes = {KIND_KUEUE_PRIORITY, KIND_OLD_KUEUE_PRIORITY}},
    {"kueue.x-k8s.io/max-exec-time-seconds", "time-limit"},
    {"kueue.x-k8s.io/job-min-parallelism", SAYS_LEAST},
    {"kueue.x-k8s.io/podset-required-topology", SAYS_REQUIRED_LABEL},
    {"kueue.x-k8s.io/podset-preferred-topology", SAYS_PREFERRED_LABEL},
    /* KAI */
    {"kai.scheduler/queue", SAYS_QUEUE},
    {"priorityClassName", "priority", .classes = {KIND_PRIORITY}},
    {"kai.scheduler/preemptibility", "class", "preemptible", "standard"},
    {"kai.scheduler/preemptibility", "class", "non-preemptible", "protected"},
    {"kai.scheduler/batch-min-member", SAYS_LEAST},
    {"kai.scheduler/topology-required-placement", SAYS_REQUIRED_LABEL},
    {"kai.scheduler/topology-preferred-placement", SAYS_PREFERRED_LABEL},
    {"gpu-fraction", SAYS_UNSUPPORTED, .means = NO_FRACTIONS},
    {"gpu-memory", SAYS_UNSUPPORTED, .means = NO_FRACTIONS},
    /* Volcano */
    {"scheduling.volcano.sh/queue-name", SAYS_QUEUE},
    {"volcano.sh/queue-name", SAYS_QUEUE},
    {"volcano.sh/preemptable", "class", "true", "standard"},
    {"volcano.sh/preemptable", "class", "false", "protected"},
    {"scheduling.volcano.sh/group-min-member", SAYS_LEAST},
    {"spec.networkTopology.mode", SAYS_UNSUPPORTED, "hard",
     "gpuaas doesn't read HyperNodes; use gpuaas.io/require-topology instead"},
    /* PodGroups and Volcano's Jobs */
    {"spec.queue", SAYS_QUEUE},
    {"spec.priorityClassName", "priority", .classes = {KIND_PRIORITY}},
    /* Kubeflow's jobs */
    {"spec.runPolicy.schedulingPolicy.queue", SAYS_QUEUE},
    {"spec.runPolicy.schedulingPolicy.priorityClass", "priority", .classes = {KIND_PRIORITY}},
    {0},
};

static const Grouping GROUPINGS[] = {
    {"kueue.x-k8s.io/pod-group-name", "kueue.x-k8s.io/pod-group-total-count"},
    {"pod-group-name", .pod_group = KIND_KAI_GROUP},
    {"scheduling.k8s.io/group-name", .pod_group = KIND_VOLCANO_GROUP},
    {"scheduling.volcano.sh/group-name", .pod_group = KIND_VOLCANO_GROUP},
    {"scheduling.x-k8s.io/pod-group", .pod_group = KIND_COSCHEDULING_GROUP},
    {"pod-group.scheduling.sigs.k8s.io/name", "pod-group.scheduling.sigs.k8s.io/min-available"},
    {0},
};

const char *dialects_pod_says(const KubePod *pod, const char *key)
{
    const char *value = labels_get(pod->annotations, key);
    if (!value || !*value)
        value = labels_get(pod->labels, key);
    return value && *value ? value : NULL;
}

const Grouping *dialects_find_grouping(const KubePod *pod)
{
    for (const Grouping *grouping = GROUPINGS; grouping->key; grouping++)
        if (dialects_pod_says(pod, grouping->key))
            return grouping;
    return NULL;
}

bool dialects_have_key(const char *key)
{
    for (const Word *word = DIALECT_WORDS; word->key; word++)
        if (g_str_equal(word->key, key))
            return true;
    return g_str_has_prefix(key, OUR_PREFIX);
}
