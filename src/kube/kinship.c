#include "kube/kinship.h"

#include <string.h>

#define COMPLETION_INDEX "batch.kubernetes.io/job-completion-index"

static bool is_owned_by(const KubePod *pod, const char *kind)
{
    return g_strcmp0(pod->owner.kind, kind) == 0;
}

char *kinship_gang(const KubePod *pod, const Declared *declared)
{
    return declared->gang ? g_strconcat(pod->namespace, "/gang/", declared->gang, NULL) : NULL;
}

char *kinship_line(const KubePod *pod)
{
    if (!pod->owner.uid)
        return NULL;
    const char *seat = is_owned_by(pod, "StatefulSet")
                           ? pod->name
                           : labels_get(pod->annotations, COMPLETION_INDEX);
    return g_strconcat(pod->namespace, "/owner/", pod->owner.uid, "/", seat, NULL);
}

int64_t kinship_index(const KubePod *pod)
{
    const char *text = is_owned_by(pod, "StatefulSet")
                           ? labels_get(pod->labels, "apps.kubernetes.io/pod-index")
                           : labels_get(pod->annotations, COMPLETION_INDEX);
    return text ? g_ascii_strtoll(text, NULL, 0) : INT64_MAX;
}

/* A Deployment names its ReplicaSets after itself and the template's hash. */
char *kinship_family(const KubePod *pod)
{
    const char *hash = labels_get(pod->labels, "pod-template-hash");
    const char *set = pod->owner.name;
    if (!hash || !set || !is_owned_by(pod, "ReplicaSet") || !g_str_has_suffix(set, hash))
        return NULL;
    return g_strdup_printf("%s/%.*s", pod->namespace, (int)(strlen(set) - strlen(hash)), set);
}

bool kinship_is_batch_job(const KubePod *pod)
{
    return is_owned_by(pod, "Job") && g_strcmp0(pod->owner.api_version, "batch/v1") == 0;
}

char *kinship_job_path(const KubePod *pod)
{
    bool has_job = kinship_is_batch_job(pod) && pod->owner.name;
    return has_job ? kinds_path(KIND_JOB, pod->namespace, pod->owner.name) : NULL;
}

bool kinship_is_service(const KubePod *pod)
{
    return !pod->owner.kind || is_owned_by(pod, "ReplicaSet") || is_owned_by(pod, "StatefulSet") ||
           is_owned_by(pod, "ReplicationController");
}
