/* The uid, name and version are the pod's own; its other strings are interned. */
#include "kubemodel/pod.h"

#include <string.h>

#include "base/text.h"
#include "kubemodel/gpus.h"
#include "kubemodel/needs.h"
#include "kubemodel/request.h"
#include "kubemodel/scalar.h"
#include "kubemodel/support.h"

/* How their keys begin. */
static const char *const WANTED_ANNOTATIONS[] = {
    "gpuaas.io/",
    "cluster-autoscaler.kubernetes.io/",
    "karpenter.sh/",
    "batch.kubernetes.io/job-completion-index",
    /* For kube/dialects.c. */
    "kueue.x-k8s.io/",
    "kai.scheduler/",
    "volcano.sh/",
    "scheduling.",
    "pod-group",
    "gpu-fraction",
    "gpu-memory",
};

static bool is_annotation_wanted(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WANTED_ANNOTATIONS); i++)
        if (g_str_has_prefix(key, WANTED_ANNOTATIONS[i]))
            return true;
    return false;
}

static const char **read_finalizers(const json_t *array)
{
    if (!json_array_size(array))
        return NULL;
    const char **finalizers = g_new0(const char *, json_array_size(array) + 1);
    for (size_t i = 0, count = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            finalizers[count++] = intern(json_string_value(json_array_get(array, i)));
    return finalizers;
}

static void read_metadata(KubePod *pod, const json_t *object)
{
    const json_t *metadata = field_at(object, "metadata");
    const json_t *owner = field_controller(object);
    pod->uid = g_strdup(field_text(metadata, "uid"));
    pod->name = g_strdup(field_text(metadata, "name"));
    pod->resource_version = g_strdup(field_text(metadata, "resourceVersion"));
    pod->namespace = field_intern(metadata, "namespace");
    pod->labels = labels_read(field_at(metadata, "labels"), NULL);
    pod->annotations = labels_read(field_at(metadata, "annotations"), is_annotation_wanted);
    pod->owner = (PodOwner){field_intern(owner, "apiVersion"), field_intern(owner, "kind"),
                            field_intern(owner, "name"), field_intern(owner, "uid")};
    pod->finalizers = read_finalizers(field_at(metadata, "finalizers"));
    pod->created_at = kube_time_parse(field_text(metadata, "creationTimestamp"));
    pod->deleted_at = kube_time_parse(field_text(metadata, "deletionTimestamp"));
}

static void read_spec(KubePod *pod, const json_t *spec)
{
    int64_t priority = field_integer(spec, "priority", 0);
    pod->scheduler_name = field_intern(spec, "schedulerName");
    pod->service_account = field_intern(spec, "serviceAccountName");
    pod->node_name = field_intern(spec, "nodeName");
    pod->gate = field_intern(json_array_get(field_at(spec, "schedulingGates"), 0), "name");
    pod->priority = (int32_t)CLAMP(priority, G_MININT32, G_MAXINT32);
    pod->never_preempts = field_is(spec, "preemptionPolicy", "Never");
}

static PodPhase read_phase(const json_t *status)
{
    if (field_is(status, "phase", "Succeeded"))
        return POD_SUCCEEDED;
    if (field_is(status, "phase", "Failed"))
        return POD_FAILED;
    bool runs = field_is(status, "phase", "Running") || field_is(status, "phase", "Unknown");
    return runs ? POD_RUNNING : POD_PENDING;
}

static PodCondition read_condition(const json_t *status, const char *type)
{
    const json_t *condition = field_find(status, "conditions", "type", type);
    return (PodCondition){field_intern(condition, "reason"), field_intern(condition, "message"),
                          kube_time_parse(field_text(condition, "lastTransitionTime"))};
}

static int first_exit_code(const json_t *statuses)
{
    int64_t code = 0;
    for (size_t i = 0; !code && i < json_array_size(statuses); i++)
        code = field_integer(json_array_get(statuses, i), "state.terminated.exitCode", 0);
    return (int)CLAMP(code, G_MININT32, G_MAXINT32);
}

static void read_status(KubePod *pod, const json_t *status)
{
    pod->phase = read_phase(status);
    pod->started_at = kube_time_parse(field_text(status, "startTime"));
    pod->exit_code = first_exit_code(field_at(status, "containerStatuses"));
    /* Sidecars are killed when a pod succeeds. */
    if (!pod->exit_code && pod->phase == POD_FAILED)
        pod->exit_code = first_exit_code(field_at(status, "initContainerStatuses"));
    pod->nominated_node = field_intern(status, "nominatedNodeName");
    pod->status_reason = field_intern(status, "reason");
    pod->status_message = field_intern(status, "message");
    pod->scheduled = read_condition(status, "PodScheduled");
    pod->ready = field_is(field_find(status, "conditions", "type", "Ready"), "status", "True");
}

/* Takes `problem` over, and keeps the first that an unbound pod has. */
static void note_problem(KubePod *pod, char *problem)
{
    if (problem && !pod->problem && !pod->node_name) {
        g_autofree char *shown = text_printable(problem);
        pod->problem = intern(shown);
        pod->problem_code = "unsupported-field";
    }
    g_free(problem);
}

/* Returns the Amounts that the engine doesn't count. */
static GArray *read_request(KubePod *pod, const json_t *object)
{
    const char *malformed = NULL;
    g_autoptr(GArray) request = request_total(object, &malformed);
    if (malformed)
        note_problem(pod,
                     g_strdup_printf("resources: the amount of %s is not a quantity", malformed));
    GArray *others = NULL;
    EACH_ITEM(const Amount, each, request) {
        bool is_gpu = each->amount && gpus_is_resource(each->resource);
        if (is_gpu && pod->gpu_resource)
            note_problem(pod, g_strdup_printf("resources: gpuaas can't place a pod that asks for "
                                              "both %s and %s; ask for one kind of GPU",
                                              pod->gpu_resource, each->resource));
        if (strcmp(each->resource, "cpu") == 0) {
            pod->cpu_milli = each->amount;
        } else if (strcmp(each->resource, "memory") == 0) {
            pod->memory_mib = (each->amount + BYTES_PER_MIB - 1) / BYTES_PER_MIB;
        } else if (is_gpu && !pod->gpu_resource) {
            pod->gpu_resource = intern(each->resource);
            pod->gpus = each->amount;
        } else if (each->amount) {
            amounts_set(&others, each->resource, each->amount);
        }
    }
    return others;
}

KubePod *kube_pod_read(const json_t *object)
{
    if (!field_text(object, "metadata.uid") || !field_text(object, "metadata.namespace") ||
        !field_text(object, "metadata.name"))
        return NULL;
    KubePod *pod = g_rc_box_new0(KubePod);
    read_metadata(pod, object);
    read_spec(pod, field_at(object, "spec"));
    read_status(pod, field_at(object, "status"));
    if (!pod->node_name)
        note_problem(pod, support_problem(field_at(object, "spec")));
    GArray *others = read_request(pod, object);
    pod->needs = needs_read(object, pod, others);
    return pod;
}

KubePod *kube_pod_ref(const KubePod *pod)
{
    return g_rc_box_acquire((KubePod *)pod);
}

KubePod *kube_pod_with_claims(const KubePod *written, const PodClaims *claims)
{
    KubePod *pod = g_rc_box_new(KubePod);
    *pod = *written;
    pod->as_written = kube_pod_ref(written);
    pod->devices = claims->ask;
    bool has_claimed = claims->gpus && !written->gpus;
    pod->gpus = has_claimed ? claims->gpus : written->gpus;
    pod->gpu_resource = intern(has_claimed ? claims->resource : written->gpu_resource);
    pod->ranks_gpus = claims->is_ranked;
    pod->problem = intern(written->problem);
    note_problem(pod, g_strdup(claims->problem));
    if (!written->problem)
        pod->problem_code = claims->problem_code;
    return pod;
}

bool kube_pod_is_older(const KubePod *a, const KubePod *b)
{
    return a->created_at != b->created_at ? a->created_at < b->created_at
                                          : strcmp(a->name, b->name) < 0;
}

static void clear_pod(void *item)
{
    KubePod *pod = item;
    if (pod->as_written) {
        intern_release(pod->gpu_resource);
        intern_release(pod->problem);
        device_ask_destroy(pod->devices);
        kube_pod_unref(pod->as_written);
        return;
    }
    const char *interned[] = {
        pod->namespace,      pod->owner.api_version, pod->owner.kind,        pod->owner.name,
        pod->owner.uid,      pod->scheduler_name,    pod->service_account,   pod->node_name,
        pod->gate,           pod->gpu_resource,      pod->nominated_node,    pod->status_reason,
        pod->status_message, pod->scheduled.reason,  pod->scheduled.message, pod->problem,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(interned); i++)
        intern_release(interned[i]);
    for (const char **finalizer = pod->finalizers; finalizer && *finalizer; finalizer++)
        intern_release(*finalizer);
    g_free(pod->finalizers);
    g_free((char *)pod->uid);
    g_free((char *)pod->name);
    g_free((char *)pod->resource_version);
    labels_destroy(pod->labels);
    labels_destroy(pod->annotations);
    needs_destroy(pod->needs);
}

void kube_pod_unref(KubePod *pod)
{
    if (pod)
        g_rc_box_release_full(pod, clear_pod);
}

bool kube_pod_has_finalizer(const KubePod *pod, const char *finalizer)
{
    return pod->finalizers && g_strv_contains(pod->finalizers, finalizer);
}

bool kube_pod_has_ended(const KubePod *pod)
{
    return pod->phase == POD_SUCCEEDED || pod->phase == POD_FAILED;
}
