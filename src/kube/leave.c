#include "kube/leave.h"

#include "kube/kinds.h"
#include "kube/marks.h"
#include "kube/serve.h"
#include "kubeapi/blocking.h"
#include "kubeapi/lease.h"
#include "kubeapi/path.h"
#include "kubemodel/field.h"

enum {
    MOST_LAST_RENEWALS = 2, /* by a service that is being stopped */
};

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

/* When each that has a holder was renewed, by its namespace. Anywhere, since every pod in the
 * cluster is about to be cleaned. */
static json_t *read_renewals(Cluster cluster, GError **error)
{
    g_autoptr(json_t) leases =
        ask(cluster, KUBE_GET,
            "/apis/coordination.k8s.io/v1/leases?fieldSelector=metadata.name%3D" LEASE_NAME, NULL,
            error);
    json_t *renewals = leases ? json_object() : NULL;
    const json_t *items = json_object_get(leases, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *lease = json_array_get(items, i);
        if (json_string_length(field_at(lease, "spec.holderIdentity")))
            json_object_set_new(renewals, field_text(lease, "metadata.namespace"),
                                json_text(field_text(lease, "spec.renewTime")));
    }
    return renewals;
}

/* A service that has lost its rights can't hand its Lease back. It has surely stopped once we have
 * seen no renewal for the whole duration, whatever its clock and ours say. */
static bool await_stop(Cluster cluster, const Leaving *leaving, GError **error)
{
    g_autoptr(json_t) renewals = read_renewals(cluster, error);
    if (json_object_size(renewals))
        leaving->on_wait(KUBE_LEASE_DURATION_S);
    int renewed = 0;
    for (int quiet_s = 0; json_object_size(renewals) && quiet_s < KUBE_LEASE_DURATION_S;) {
        if (renewed > MOST_LAST_RENEWALS)
            return error_set(error, ERROR_FAILED,
                             "the service still holds its Lease in namespace %s; stop it first",
                             json_object_iter_key(json_object_iter(renewals)));
        g_usleep(G_USEC_PER_SEC);
        g_autoptr(json_t) before = renewals;
        renewals = read_renewals(cluster, error);
        bool is_quiet = json_equal(before, renewals);
        quiet_s = is_quiet ? quiet_s + 1 : 0;
        renewed += !is_quiet;
    }
    return renewals != NULL;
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

/* After notice its owner may no longer follow it, and would wait for it in vain. Ray's head is
 * never hidden so, and deleting it would fail its RayJob. */
static bool must_see_off(const KubePod *pod)
{
    Label head = RELATIVE_KINDS[KIND_RAY_JOB].vital;
    return marks_have_notice(pod) && pod->node_name &&
           g_strcmp0(labels_get(pod->labels, head.key), head.value) != 0;
}

static bool leave_pod(Cluster cluster, const json_t *object, Leaving *leaving, GError **error)
{
    g_autoptr(KubePod) pod = kube_pod_read(object);
    if (!pod || !was_ours(pod) || pod->deleted_at < NEVER)
        return true;
    leaving->pending += !pod->node_name && !kube_pod_has_ended(pod);
    if (must_see_off(pod)) {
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

/* One that we have suspended would stay so for ever. */
static bool resume_ray_job(Cluster cluster, const json_t *object, Leaving *leaving, GError **error)
{
    Labels *digest = kinds_digest(KIND_RAY_JOB, object, &(Scope){0});
    const char *release = labels_get(digest, FACT_RELEASE);
    g_autoptr(json_t) patch = release ? json_loads(release, 0, NULL) : NULL;
    labels_destroy(digest);
    if (!patch)
        return true;
    g_autofree char *path = kinds_path(KIND_RAY_JOB, field_text(object, "metadata.namespace"),
                                       field_text(object, "metadata.name"));
    GError *fault = NULL;
    g_autoptr(json_t) reply = ask(cluster, KUBE_MERGE_PATCH, path, patch, &fault);
    leaving->resumed += reply != NULL;
    return is_done(fault, error);
}

typedef bool Leave(Cluster cluster, const json_t *object, Leaving *leaving, GError **error);

static bool leave_each(Cluster cluster, const char *collection, Leave *leave, Leaving *leaving,
                       GError **error)
{
    g_autofree char *from = g_strdup("");
    while (from) {
        g_autofree char *query = kube_path("?limit=500&continue=%s", from);
        g_autofree char *path = g_strconcat(collection, query, NULL);
        GError *fault = NULL;
        g_autoptr(json_t) page = ask(cluster, KUBE_GET, path, NULL, &fault);
        if (!page)
            return is_done(fault, error);
        const json_t *items = json_object_get(page, "items");
        for (size_t i = 0; i < json_array_size(items); i++)
            if (!leave(cluster, json_array_get(items, i), leaving, error))
                return false;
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
    g_autofree char *ray_jobs = kinds_path(KIND_RAY_JOB, "", NULL);
    return credential && await_stop(cluster, leaving, error) &&
           leave_each(cluster, "/api/v1/pods", leave_pod, leaving, error) &&
           leave_each(cluster, ray_jobs, resume_ray_job, leaving, error);
}
