#include "kube/kinds.h"

#include <inttypes.h>
#include <string.h>

#include "engine/types.h"
#include "kube/dialects.h"
#include "kube/marks.h"
#include "kubeapi/path.h"
#include "kubemodel/field.h"
#include "kubemodel/gpus.h"

enum {
    LONGEST_VALUE = 512, /* more than any setting may have, so a cut value is still refused */
};

struct Digest {
    const json_t *object;
    const json_t *spec;
    const Scope *scope;
    json_t *facts;
};

static void note(Digest *digest, const char *key, const char *text)
{
    if (!text)
        return;
    g_autofree char *start = g_strndup(text, MIN(strlen(text), LONGEST_VALUE));
    json_object_set_new(digest->facts, key, json_text(start));
}

static void note_if(Digest *digest, const char *key, bool holds)
{
    note(digest, key, holds ? "true" : NULL);
}

static void note_held(Digest *digest, bool is_held, const char *release)
{
    if (!is_held)
        return;
    note(digest, FACT_HELD, field_text(digest->object, "metadata.resourceVersion"));
    note(digest, FACT_RELEASE, release);
}

static void note_number(Digest *digest, const char *key, int64_t number)
{
    json_object_set_new(digest->facts, key, json_sprintf("%" PRId64, number));
}

/* Small enough to multiply. */
static int64_t count_at(const json_t *object, const char *path, int64_t otherwise)
{
    return CLAMP(field_integer(object, path, otherwise), 0, MOST_REPLICAS + 1);
}

static bool is_annotated(const json_t *object, const char *key)
{
    return json_object_get(field_at(object, "metadata.annotations"), key);
}

/* ---- Counting an owner's pods ---- */

typedef struct {
    int64_t named; /* whose template names us */
    int64_t with_gpus;
    int64_t all;
} Tally;

static bool asks_for_gpus(const json_t *template)
{
    const json_t *containers = field_at(template, "spec.containers");
    for (size_t i = 0; i < json_array_size(containers); i++) {
        json_t *limits = field_at(json_array_get(containers, i), "resources.limits");
        const char *resource;
        json_t *amount;
        json_object_foreach(limits, resource, amount) {
            const char *text = json_string_value(amount);
            if (gpus_is_resource(resource) &&
                (text ? !g_str_equal(text, "0") : json_integer_value(amount) != 0))
                return true;
        }
    }
    return json_array_size(field_at(template, "spec.resourceClaims"));
}

static void count(Digest *digest, Tally *tally, const json_t *template, int64_t pods)
{
    bool names_us = scope_has_name(digest->scope, field_text(template, "spec.schedulerName"));
    note_if(digest, FACT_NAMES_US, names_us);
    tally->named += names_us ? pods : 0;
    tally->with_gpus += asks_for_gpus(template) ? pods : 0;
    tally->all += pods;
}

/* `stage` may be NULL. */
static void note_tally(Digest *digest, const char *stage, Tally tally)
{
    g_autofree char *key = g_strconcat(FACT_PODS, stage, NULL);
    json_object_set_new(
        digest->facts, key,
        json_sprintf("%" PRId64 " %" PRId64 " %" PRId64, tally.named, tally.with_gpus, tally.all));
}

/* Where no template names us, admission has sent us the pods with GPUs; or the controller has given
 * all of them the name of a scheduler that we stand in for. */
int64_t kinds_count_pods(const char *tally, const KubePod *pod)
{
    char *rest = NULL;
    int64_t named = g_ascii_strtoll(tally, &rest, 0);
    int64_t with_gpus = g_ascii_strtoll(rest, &rest, 0);
    int64_t all = g_ascii_strtoll(rest, NULL, 0);
    if (named)
        return named;
    return g_strcmp0(pod->scheduler_name, SCHEDULER_NAME) == 0 ? with_gpus : all;
}

/* ---- Each kind's spec ---- */

static int64_t pods_at_once(const json_t *job_spec)
{
    return MIN(count_at(job_spec, "parallelism", 1), count_at(job_spec, "completions", INT64_MAX));
}

static void read_job(Digest *digest)
{
    Tally tally = {0};
    count(digest, &tally, field_at(digest->spec, "template"), pods_at_once(digest->spec));
    note_tally(digest, NULL, (Tally){tally.all, tally.all, tally.all});
    note_number(digest, FACT_TOTAL, field_integer(digest->spec, "completions", tally.all));
    /* Once it has been edited, it is suspended because someone wants it so. */
    note_held(digest,
              json_is_true(field_at(digest->spec, "suspend")) &&
                  json_object_get(digest->facts, KUEUE_QUEUE) &&
                  field_integer(digest->object, "metadata.generation", 0) == 1,
              "{\"spec\": {\"suspend\": false}}");
}

/* Its webhook then admits a Job's other pods only when the first has a node. */
static bool follows_leader(const json_t *object)
{
    return is_annotated(object, "alpha.jobset.sigs.k8s.io/exclusive-topology") &&
           !is_annotated(object, "alpha.jobset.sigs.k8s.io/node-selector");
}

static void read_job_set(Digest *digest)
{
    const json_t *jobs = field_at(digest->spec, "replicatedJobs");
    bool is_staged = field_is(digest->spec, "startupPolicy.startupPolicyOrder", "InOrder");
    bool has_leaders = follows_leader(digest->object);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        is_staged |= json_array_size(field_at(json_array_get(jobs, i), "dependsOn")) > 0;
        has_leaders |= follows_leader(field_at(json_array_get(jobs, i), "template"));
    }
    Tally whole = {0};
    for (size_t i = 0; !has_leaders && i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        const json_t *job_spec = field_at(job, "template.spec");
        Tally stage = {0};
        count(digest, is_staged ? &stage : &whole, field_at(job_spec, "template"),
              count_at(job, "replicas", 1) * pods_at_once(job_spec));
        if (is_staged)
            note_tally(digest, field_text(job, "name"), stage);
    }
    note_tally(digest, NULL, whole);
}

static void read_leader_worker_set(Digest *digest)
{
    const json_t *group = field_at(digest->spec, "leaderWorkerTemplate");
    const json_t *worker = field_at(group, "workerTemplate");
    const json_t *leader = field_at(group, "leaderTemplate");
    Tally tally = {0};
    /* In both cases the workers are made only once their leader has a node. */
    if (field_is(digest->spec, "startupPolicy", "LeaderReady") ||
        is_annotated(digest->object, "leaderworkerset.sigs.k8s.io/exclusive-topology"))
        note_tally(digest, "0", tally);
    else
        count(digest, &tally, leader ? leader : worker, 1);
    count(digest, &tally, worker, MAX(count_at(group, "size", 1) - 1, 0));
    note_tally(digest, NULL, tally);
}

static void count_roles(Digest *digest, Tally *tally, json_t *roles)
{
    bool launcher_waits = field_is(digest->spec, "launcherCreationPolicy", "WaitForWorkersReady");
    const char *name;
    json_t *role;
    json_object_foreach(roles, name, role) {
        int64_t pods = count_at(role, "replicas", 1);
        if (g_str_equal(name, "Worker"))
            pods = MIN(pods, count_at(digest->spec, "elasticPolicy.minReplicas", pods));
        if (!launcher_waits || !g_str_equal(name, "Launcher"))
            count(digest, tally, field_at(role, "template"), pods);
    }
}

static void read_kubeflow_job(Digest *digest)
{
    Tally tally = {0};
    const char *field;
    json_t *value;
    json_object_foreach((json_t *)digest->spec, field, value) {
        if (g_str_has_suffix(field, "ReplicaSpecs"))
            count_roles(digest, &tally, value);
    }
    int64_t least = count_at(digest->spec, "runPolicy.schedulingPolicy.minAvailable", INT64_MAX);
    note_tally(
        digest, NULL,
        (Tally){MIN(tally.named, least), MIN(tally.with_gpus, least), MIN(tally.all, least)});
}

static void read_ray_cluster(Digest *digest)
{
    Tally tally = {0};
    count(digest, &tally, field_at(digest->spec, "headGroupSpec.template"), 1);
    bool scales = json_is_true(field_at(digest->spec, "enableInTreeAutoscaling"));
    const json_t *groups = field_at(digest->spec, "workerGroupSpecs");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        int64_t asked =
            MIN(count_at(group, "replicas", 0), count_at(group, "maxReplicas", INT64_MAX));
        int64_t replicas = MAX(count_at(group, "minReplicas", 0), scales ? 0 : asked);
        if (!json_is_true(field_at(group, "suspend")))
            count(digest, &tally, field_at(group, "template"),
                  replicas * count_at(group, "numOfHosts", 1));
    }
    note_tally(digest, NULL, tally);
}

#define KEEPS_CLUSTER "keeps-cluster"
#define RAY_JOB_PATCH(mark, spec) \
    "{\"metadata\": {\"annotations\": {\"" MARK_SUSPENDED "\": " mark "}}, \"spec\": {" spec "}}"

static bool has_ray_status(const Digest *digest, const char *status)
{
    return field_is(digest->object, "status.jobDeploymentStatus", status);
}

/* KubeRay suspends only a RayJob that shuts its cluster down, so one that keeps it says otherwise
 * meanwhile. That would contradict a rule of its own for deleting it. */
static const char *ray_suspension(const json_t *spec)
{
    if (json_is_true(field_at(spec, "shutdownAfterJobFinishes")))
        return RAY_JOB_PATCH("\"true\"", "\"suspend\": true");
    if (field_at(spec, "deletionStrategy") || field_at(spec, "deletionPolicy"))
        return NULL;
    return RAY_JOB_PATCH("\"" KEEPS_CLUSTER "\"",
                         "\"suspend\": true, \"shutdownAfterJobFinishes\": true");
}

/* Our mark never goes on a suspension of its user's, nor outlasts our own, or we would end theirs.
 */
static void read_ray_job(Digest *digest)
{
    bool is_suspended = json_is_true(field_at(digest->spec, "suspend"));
    bool has_ended = has_ray_status(digest, "Complete") || has_ray_status(digest, "Failed");
    const char *mark = json_string_value(
        json_object_get(field_at(digest->object, "metadata.annotations"), MARK_SUSPENDED));
    if (!mark) {
        note(digest, FACT_SUSPENDS,
             is_suspended || has_ended ? NULL : ray_suspension(digest->spec));
        return;
    }
    const char *release =
        g_str_equal(mark, KEEPS_CLUSTER)
            ? RAY_JOB_PATCH("null", "\"suspend\": false, \"shutdownAfterJobFinishes\": false")
            : RAY_JOB_PATCH("null", "\"suspend\": false");
    note_if(digest, FACT_NAMES_US, true);
    note(digest, FACT_RELEASE, release);
    note_held(digest, !is_suspended || has_ended || has_ray_status(digest, "Suspended"), release);
}

static void read_volcano_job(Digest *digest)
{
    note_if(digest, FACT_NAMES_US,
            scope_has_name(digest->scope, field_text(digest->spec, "schedulerName")));
    const json_t *tasks = field_at(digest->spec, "tasks");
    for (size_t i = 0; i < json_array_size(tasks); i++)
        count(digest, &(Tally){0}, field_at(json_array_get(tasks, i), "template"), 0);
}

static void read_pod_group(Digest *digest)
{
    note_number(digest, FACT_NUMBER, field_integer(digest->spec, "minMember", 0));
}

static void read_volcano_group(Digest *digest)
{
    read_pod_group(digest);
    const char *phase = field_text(digest->object, "status.phase");
    note_held(digest, !phase || g_str_equal(phase, "Pending"),
              "{\"status\": {\"phase\": \"Inqueue\"}}");
    note_if(digest, FACT_NAMES_US, scope_has_name(digest->scope, "volcano"));
}

static void read_priority(Digest *digest)
{
    note_number(digest, FACT_NUMBER, MAX(field_integer(digest->object, "value", 0), -INT32_MAX));
}

#define KUBEFLOW_JOB(name, plural) \
    { \
        "kubeflow.org/v1", name, plural, read_kubeflow_job, \
            .found_by = "training.kubeflow.org/job-name" \
    }

const Kind RELATIVE_KINDS[KIND_COUNT] = {
    [KIND_JOB] = {"batch/v1", "Job", "jobs", read_job, .may_be_held = true,
                  .is_gang_on_request = true},
    [KIND_REPLICA_SET] = {"apps/v1", "ReplicaSet", "replicasets"},
    [KIND_DEPLOYMENT] = {"apps/v1", "Deployment", "deployments"},
    [KIND_STATEFUL_SET] = {"apps/v1", "StatefulSet", "statefulsets"},
    [KIND_JOB_SET] = {"jobset.x-k8s.io/v1alpha2", "JobSet", "jobsets", read_job_set,
                      .stage_label = "jobset.sigs.k8s.io/replicatedjob-name"},
    [KIND_LEADER_WORKER_SET] = {"leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
                                "leaderworkersets", read_leader_worker_set,
                                .name_label = "leaderworkerset.sigs.k8s.io/name",
                                .part_label = "leaderworkerset.sigs.k8s.io/group-index",
                                .stage_label = "leaderworkerset.sigs.k8s.io/worker-index"},
    [KIND_TRAIN_JOB] = {"trainer.kubeflow.org/v1alpha1", "TrainJob", "trainjobs"},
    [KIND_PYTORCH_JOB] = KUBEFLOW_JOB("PyTorchJob", "pytorchjobs"),
    [KIND_TF_JOB] = KUBEFLOW_JOB("TFJob", "tfjobs"),
    [KIND_JAX_JOB] = KUBEFLOW_JOB("JAXJob", "jaxjobs"),
    [KIND_XGBOOST_JOB] = KUBEFLOW_JOB("XGBoostJob", "xgboostjobs"),
    [KIND_PADDLE_JOB] = KUBEFLOW_JOB("PaddleJob", "paddlejobs"),
    [KIND_MPI_JOB] = {"kubeflow.org/v2beta1", "MPIJob", "mpijobs", read_kubeflow_job},
    /* It finds its pods by name, and does nothing while one of them is not its own. */
    [KIND_OLD_MPI_JOB] = {"kubeflow.org/v1", "MPIJob", "mpijobs", read_kubeflow_job,
                          .found_by = "training.kubeflow.org/job-name", .must_disown = true},
    [KIND_RAY_CLUSTER] = {"ray.io/v1", "RayCluster", "rayclusters", read_ray_cluster,
                          .outlasts_losses = true},
    [KIND_RAY_JOB] = {"ray.io/v1", "RayJob", "rayjobs", read_ray_job, .may_be_held = true,
                      .vital = {"ray.io/node-type", "head"}, .names_gang = true},
    [KIND_RAY_SERVICE] = {"ray.io/v1", "RayService", "rayservices"},
    /* Its `policies` don't apply to a pod of an earlier version than its own. */
    [KIND_VOLCANO_JOB] = {"batch.volcano.sh/v1alpha1", "Job", "jobs", read_volcano_job,
                          .outdating = {"volcano.sh/job-version", "-1"}},
    [KIND_VOLCANO_GROUP] = {"scheduling.volcano.sh/v1beta1", "PodGroup", "podgroups",
                            read_volcano_group, .may_be_held = true},
    [KIND_COSCHEDULING_GROUP] = {"scheduling.x-k8s.io/v1alpha1", "PodGroup", "podgroups",
                                 read_pod_group},
    [KIND_KAI_GROUP] = {"scheduling.run.ai/v2alpha2", "PodGroup", "podgroups", read_pod_group},
    [KIND_PRIORITY] = {"scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", read_priority},
    [KIND_KUEUE_PRIORITY] = {"kueue.x-k8s.io/v1beta2", "WorkloadPriorityClass",
                             "workloadpriorityclasses", read_priority},
    [KIND_OLD_KUEUE_PRIORITY] = {"kueue.x-k8s.io/v1beta1", "WorkloadPriorityClass",
                                 "workloadpriorityclasses", read_priority},
};

KindId kinds_find(const char *api_version, const char *name)
{
    for (KindId kind = KIND_NONE + 1; name && kind < KIND_COUNT; kind++)
        if (g_str_equal(RELATIVE_KINDS[kind].name, name) &&
            !g_strcmp0(RELATIVE_KINDS[kind].api_version, api_version))
            return kind;
    return KIND_NONE;
}

char *kinds_path(KindId kind, const char *namespace, const char *name)
{
    g_autofree char *place = *namespace ? kube_path("/namespaces/%s", namespace) : g_strdup("");
    g_autofree char *end = name ? kube_path("/%s", name) : g_strdup("");
    if (!place || !end)
        return NULL;
    return g_strconcat("/apis/", RELATIVE_KINDS[kind].api_version, place, "/",
                       RELATIVE_KINDS[kind].plural, end, NULL);
}

static void note_keys(Digest *digest, json_t *map)
{
    const char *key;
    json_t *value;
    json_object_foreach(map, key, value) {
        if (json_string_length(value) && dialects_have_key(key))
            note(digest, key, json_string_value(value));
    }
}

Labels *kinds_digest(KindId kind, const json_t *object, const Scope *scope)
{
    g_autoptr(json_t) facts = json_object();
    Digest digest = {object, field_at(object, "spec"), scope, facts};
    note_keys(&digest, field_at(object, "metadata.labels"));
    note_keys(&digest, field_at(object, "metadata.annotations"));
    for (const Word *word = DIALECT_WORDS; word->key; word++)
        if (g_str_has_prefix(word->key, "spec."))
            note(&digest, word->key, field_text(object, word->key));
    const json_t *owner = field_controller(object);
    note(&digest, FACT_UID, field_text(object, "metadata.uid"));
    note(&digest, FACT_OWNER_API, field_text(owner, "apiVersion"));
    note(&digest, FACT_OWNER_KIND, field_text(owner, "kind"));
    note(&digest, FACT_OWNER_NAME, field_text(owner, "name"));
    note(&digest, FACT_OWNER_UID, field_text(owner, "uid"));
    if (RELATIVE_KINDS[kind].read)
        RELATIVE_KINDS[kind].read(&digest);
    return labels_read(facts, NULL);
}
