#include "kube/leave.h"

#include "kube/marks.h"
#include "kube/serve.h"
#include "kubeapi/blocking.h"
#include "kubeapi/lease.h"
#include "kubeapi/path.h"
#include "kubemodel/scalar.h"
#include "service/clock.h"

typedef struct {
    const KubeConfig *config;
    const KubeCredential *credential;
} Cluster;

static json_t *ask(Cluster cluster, KubeVerb verb, const char *path, const json_t *body,
                   GError **error)
{
    return kube_ask(cluster.config, cluster.credential, &(KubeRequest){verb, path, body}, error);
}

/* What has gone needs nothing more. */
static bool is_done(GError *fault, GError **error)
{
    if (fault && error_code(fault) != ERROR_NOT_FOUND) {
        g_propagate_error(error, fault);
        return false;
    }
    g_clear_error(&fault);
    return true;
}

/* Anywhere, since every pod in the cluster is about to be cleaned. */
static bool check_service_is_stopped(Cluster cluster, GError **error)
{
    g_autoptr(json_t) leases =
        ask(cluster, KUBE_GET,
            "/apis/coordination.k8s.io/v1/leases?fieldSelector=metadata.name%3D" LEASE_NAME, NULL,
            error);
    const json_t *items = json_object_get(leases, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *spec = json_object_get(json_array_get(items, i), "spec");
        const json_t *metadata = json_object_get(json_array_get(items, i), "metadata");
        const char *holder = json_string_value(json_object_get(spec, "holderIdentity"));
        Millis renewed_at = kube_time_parse(json_string_value(json_object_get(spec, "renewTime")));
        if (holder && *holder && renewed_at + KUBE_LEASE_DURATION_S * SECOND_MS > clock_now())
            return error_set(error, ERROR_FAILED,
                             "the service still holds its Lease in namespace %s; stop it, and try "
                             "again in %d seconds",
                             json_string_value(json_object_get(metadata, "namespace")),
                             KUBE_LEASE_DURATION_S);
    }
    return leases;
}

static bool change(Cluster cluster, KubeVerb verb, const KubePod *pod, const char *part,
                   const json_t *body, GError **error)
{
    g_autofree char *whole = kube_path("/api/v1/namespaces/%s/pods/%s", pod->namespace, pod->name);
    g_autofree char *path = g_strconcat(whole, part, NULL);
    GError *fault = NULL;
    g_autoptr(json_t) reply = ask(cluster, verb, path, body, &fault);
    g_prefix_error(&fault, "pod %s/%s: ", pod->namespace, pod->name);
    return is_done(fault, error);
}

/* We may have answered to other names. */
static bool was_ours(const KubePod *pod)
{
    return g_strcmp0(pod->scheduler_name, SCHEDULER_NAME) == 0 ||
           labels_get(pod->annotations, MARK_JOB) ||
           (pod->status_message && g_str_has_prefix(pod->status_message, MARK_MESSAGE));
}

static bool leave_pod(Cluster cluster, const KubePod *pod, Leaving *leaving, GError **error)
{
    if (!was_ours(pod) || pod->deleted_at < NEVER)
        return true;
    leaving->pending += !pod->node_name && !kube_pod_has_ended(pod);
    /* Its owner no longer follows it, and would wait for it in vain. */
    if (marks_have_notice(pod) && pod->node_name) {
        g_autoptr(json_t) options = json_pack("{s{ss}}", "preconditions", "uid", pod->uid);
        leaving->seen_off++;
        return change(cluster, KUBE_DELETE, pod, "", options, error);
    }
    g_autoptr(json_t) status = marks_clearing_patch(pod, false);
    g_autoptr(json_t) metadata = marks_metadata_patch(pod, NULL);
    leaving->cleaned += status || metadata;
    return (!status || change(cluster, KUBE_STRATEGIC_PATCH, pod, "/status", status, error)) &&
           (!metadata || change(cluster, KUBE_MERGE_PATCH, pod, "", metadata, error));
}

static bool leave_pods(Cluster cluster, Leaving *leaving, GError **error)
{
    g_autofree char *from = g_strdup("");
    while (from) {
        g_autofree char *path = kube_path("/api/v1/pods?limit=500&continue=%s", from);
        g_autoptr(json_t) page = ask(cluster, KUBE_GET, path, NULL, error);
        if (!page)
            return false;
        const json_t *items = json_object_get(page, "items");
        for (size_t i = 0; i < json_array_size(items); i++) {
            g_autoptr(KubePod) pod = kube_pod_read(json_array_get(items, i));
            if (pod && !leave_pod(cluster, pod, leaving, error))
                return false;
        }
        const char *next =
            json_string_value(json_object_get(json_object_get(page, "metadata"), "continue"));
        g_free(from);
        from = next && *next ? g_strdup(next) : NULL;
    }
    return true;
}

bool kube_leave(const char *kubeconfig, Leaving *leaving, GError **error)
{
    g_autoptr(KubeConfig) config = kube_config_read(kubeconfig, NULL, error);
    g_autoptr(KubeCredential) credential =
        config ? kube_credential_fetch(config, true, error) : NULL;
    Cluster cluster = {config, credential};
    return credential && check_service_is_stopped(cluster, error) &&
           leave_pods(cluster, leaving, error);
}
