#include "kube/serve.h"

#include <signal.h>

#include "kube/backend.h"
#include "kube/policy_source.h"
#include "kubeapi/lease.h"
#include "ledger/audit.h"
#include "service/log.h"
#include "service/stop_signals.h"

#define DEFAULT_POLICY "teams: {everyone: {namespaces: ['*']}}"

/* In the order in which it is built: the input, the client, then with the Lease (of which a watcher
 * needs none) the policy, and with the policy the service. */
typedef struct {
    const KubeOptions *options;
    char *policy_text;
    Policy *first_policy;
    GStrv namespaces;
    GStrv old_names;
    Mirror *mirror;
    DcgmSource dcgm;
    KubeConfig *config;
    const char *home;
    StateDir *state;
    char *spare_policy_path;
    struct event_base *loop;
    KubeClient *client;
    Events *events;
    Front *front;
    Admission *admission;
    KubeLease *lease;
    PolicySource *source;
    Service *service;
    Backend *backend;
    GError *failure;
} Instance;

static void instance_clear(Instance *instance)
{
    admission_destroy(instance->admission);
    g_clear_pointer(&instance->front, front_destroy);
    backend_destroy(instance->backend);
    service_destroy(instance->service);
    policy_source_destroy(instance->source);
    g_clear_pointer(&instance->lease, kube_lease_destroy);
    events_destroy(instance->events);
    kube_client_destroy(instance->client);
    g_clear_pointer(&instance->loop, event_base_free);
    g_free(instance->spare_policy_path);
    state_dir_close(instance->state);
    kube_config_destroy(instance->config);
    dcgm_source_clear(&instance->dcgm);
    mirror_destroy(instance->mirror);
    g_strfreev(instance->namespaces);
    g_strfreev(instance->old_names);
    policy_destroy(instance->first_policy);
    g_free(instance->policy_text);
    g_clear_error(&instance->failure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Instance, instance_clear)

static void log_problems(const Service *service)
{
    g_autoptr(GPtrArray) problems = catalog_problems(scheduler_catalog(service_scheduler(service)));
    for (guint i = 0; i < problems->len; i++)
        log_line("warning: %s", (const char *)problems->pdata[i]);
}

static void on_ready(void *context)
{
    Instance *instance = context;
    scheduler_log_pools(service_scheduler(instance->service));
    log_problems(instance->service);
    front_attach(instance->front, instance->service);
    const char *old_names = instance->options->old_names;
    if (instance->options->only_watches)
        log_line("watching the cluster, and changing nothing");
    else
        log_line("scheduling pods with schedulerName: gpuaas%s%s", old_names ? "," : "",
                 old_names ? old_names : "");
}

static void start_service(Instance *instance, Policy *policy)
{
    Inventory *inventory = inventory_create(false);
    inventory->is_only_watched = instance->options->only_watches;
    inventory->filter = mirror_filter;
    inventory->survey = mirror_survey;
    inventory->filter_context = instance->mirror;
    g_autofree char *ledger = state_dir_ledger_path(instance->state);
    instance->service =
        service_create(instance->loop, ledger, policy, inventory, &instance->failure);
    if (!instance->service) {
        event_base_loopbreak(instance->loop);
        return;
    }
    instance->backend = backend_create(&(BackendSpec){instance->loop,
                                                      instance->service,
                                                      instance->client,
                                                      instance->mirror,
                                                      instance->events,
                                                      {instance->namespaces, instance->old_names},
                                                      on_ready,
                                                      instance,
                                                      &instance->dcgm});
}

static void on_policy(void *context, Policy *policy, const char *author)
{
    Instance *instance = context;
    if (!instance->service) {
        start_service(instance, policy);
        return;
    }
    audit_set_actor(service_ledger(instance->service), author);
    backend_set_policy(instance->backend, policy);
    audit_set_actor(service_ledger(instance->service), NULL);
    service_set_warning(instance->service, SERVICE_POLICY_TOPIC, NULL);
    log_line("the policy has changed");
    log_problems(instance->service);
}

static void on_policy_fault(void *context, const char *fault)
{
    Instance *instance = context;
    if (!instance->service) {
        log_line("warning: %s", fault);
        return;
    }
    service_set_warning(instance->service, SERVICE_POLICY_TOPIC, fault);
    service_refuse_policy(instance->service, fault);
}

static void follow_policy(Instance *instance)
{
    instance->source = policy_source_create(&(PolicySourceSpec){
        .loop = instance->loop,
        .client = instance->client,
        .events = instance->events,
        .path = instance->options->policy_path,
        .text = instance->policy_text,
        .namespace = instance->home,
        .config_map = instance->options->policy_config_map,
        .spare_path = instance->spare_policy_path,
        .on_policy = on_policy,
        .on_fault = on_policy_fault,
        .context = instance,
    });
}

static void begin(void *context)
{
    Instance *instance = context;
    if (instance->options->policy_path || instance->options->policy_config_map)
        follow_policy(instance);
    if (instance->first_policy)
        start_service(instance, g_steal_pointer(&instance->first_policy));
}

static void on_lease_lost(void *context, const char *why)
{
    Instance *instance = context;
    if (!instance->failure)
        error_set(&instance->failure, ERROR_FAILED,
                  "the Lease is lost (%s), so another instance may be scheduling; start again",
                  why);
    event_base_loopbreak(instance->loop);
}

static bool read_policy(Instance *instance, GError **error)
{
    const char *path = instance->options->policy_path;
    if (instance->options->policy_config_map)
        return true;
    instance->policy_text = path ? policy_source_read(path, error) : g_strdup(DEFAULT_POLICY);
    if (instance->policy_text)
        instance->first_policy =
            policy_source_parse(path ? path : "the default policy", instance->policy_text, error);
    return instance->first_policy != NULL;
}

static bool read_confinement(Instance *instance, GError **error)
{
    const KubeOptions *options = instance->options;
    Selector *nodes = options->node_selector ? selector_parse(options->node_selector, error) : NULL;
    if (options->node_selector && !nodes) {
        g_prefix_error(error, "--node-selector: ");
        return false;
    }
    instance->mirror = mirror_create(nodes);
    if (options->old_names && !(instance->old_names = scope_split_names(options->old_names, error)))
        return false;
    /* A watcher is confined to no namespace at all, so every pod is another scheduler's. */
    if (options->only_watches)
        instance->namespaces = g_new0(char *, 1);
    else if (options->namespaces)
        instance->namespaces = scope_split_namespaces(options->namespaces, error);
    return !options->namespaces || instance->namespaces;
}

static bool read_config(Instance *instance, GError **error)
{
    const KubeOptions *options = instance->options;
    instance->config = options->kubeconfig
                           ? kube_config_read(options->kubeconfig, NULL, error)
                           : kube_config_in_cluster(KUBE_SERVICE_ACCOUNT_DIR, error);
    if (instance->config)
        instance->home = options->namespace ? options->namespace : instance->config->namespace;
    return instance->config != NULL;
}

static bool connect_to_cluster(Instance *instance, GError **error)
{
    instance->spare_policy_path = state_dir_spare_policy_path(instance->state);
    instance->loop = event_base_new();
    instance->client = kube_client_create(instance->loop, instance->config, error);
    if (!instance->client)
        return false;
    instance->events = events_create(instance->client);
    const KubeOptions *options = instance->options;
    instance->front = front_create(instance->loop, instance->state, instance->client,
                                   &options->front, &options->proxy, options->only_watches, error);
    if (!instance->front || !options->admission.listen)
        return instance->front != NULL;
    instance->admission = admission_create(
        &(AdmissionSpec){
            instance->loop, instance->client, {instance->namespaces, instance->old_names}},
        &options->admission, error);
    return instance->admission != NULL;
}

static void contend_for_lease(Instance *instance)
{
    g_autofree char *identity = state_dir_identity(instance->state);
    KubeLeaseSpec lease = {.namespace = instance->home,
                           .name = LEASE_NAME,
                           .identity = identity,
                           .acquired = begin,
                           .lost = on_lease_lost,
                           .context = instance};
    instance->lease = kube_lease_create(instance->client, &lease);
}

static void start_watching(Instance *instance)
{
    kube_client_forbid_writes(instance->client);
    begin(instance);
}

bool kube_serve(const KubeOptions *options, GError **error)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    g_auto(Instance) instance = {.options = options};
    if (!read_policy(&instance, error) || !read_confinement(&instance, error) ||
        !dcgm_source_init(&instance.dcgm, &options->dcgm, error) ||
        !admission_check(&options->admission, error) || !read_config(&instance, error))
        return false;
    instance.state = state_dir_open(options->state_path, error);
    if (!instance.state || !connect_to_cluster(&instance, error))
        return false;
    g_autoptr(StopSignals) signals = stop_signals_create(instance.loop);
    (options->only_watches ? start_watching : contend_for_lease)(&instance);
    if (!instance.failure)
        event_base_dispatch(instance.loop);
    if (options->only_watches)
        log_line("stopping");
    else
        log_line("stopping; running pods go on, and pending ones wait for the next start");
    if (!instance.failure)
        return !instance.service || service_check(instance.service, error);
    g_propagate_error(error, g_steal_pointer(&instance.failure));
    return false;
}
