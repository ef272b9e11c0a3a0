/* gpuaas serve: runs the service on this server, or as a cluster's scheduler. */
#include <unistd.h>

#include "cli/command.h"
#include "cli/server_options.h"
#include "kube/serve.h"
#include "local/server.h"
#include "service/log.h"

enum {
    KEY_FENCE = 0x100,
    KEY_LISTEN,
    KEY_TLS_CERT,
    KEY_TLS_KEY,
    KEY_HOST_NAMES,
    KEY_DASHBOARD_URL,
    KEY_SESSION_LIFE,
    KEY_LOG_FORMAT,
    /* The rest are for Kubernetes. */
    KEY_KUBECONFIG,
    KEY_KUBERNETES,
    KEY_WATCH_ONLY,
    KEY_POLICY_CONFIGMAP,
    KEY_NAMESPACE,
    KEY_NODE_SELECTOR,
    KEY_NAMESPACES,
    KEY_ANSWER_TO,
    KEY_PROMETHEUS,
    KEY_PROMETHEUS_CA,
    KEY_PROMETHEUS_TOKEN_FILE,
    KEY_PROMETHEUS_INTERVAL,
    KEY_PROXY_SECRET_FILE,
    KEY_PROXY_CA,
    KEY_PROXY_NAME,
    KEY_PROXY_USER_HEADER,
    KEY_PROXY_GROUPS_HEADER,
    KEY_PROXY_GROUPS_SEPARATOR,
    KEY_PROXY_PREFIX,
    KEY_ADMISSION_LISTEN,
    KEY_ADMISSION_CERT,
    KEY_ADMISSION_KEY,
};

static const struct argp_option OPTIONS[] = {
    {"fence", KEY_FENCE, "CGROUP", 0,
     "Deny every GPU to what runs in this cgroup, outside jobs: /sys/fs/cgroup/user.slice"},
    {"listen", KEY_LISTEN, "ADDRESS:PORT", 0,
     "Serve the dashboard, its API and /metrics here; over TLS, unless it is loopback. "
     "'" LISTEN_NOWHERE
     "' for no port (default on a server: 127.0.0.1:9470, or a free port if that is taken)"},
    {"tls-cert", KEY_TLS_CERT, "FILE", 0, "Its certificate (default: a self-signed one)"},
    {"tls-key", KEY_TLS_KEY, "FILE", 0, "That certificate's key"},
    {"dashboard-url", KEY_DASHBOARD_URL, "URL", 0,
     "Where users open the dashboard, if not at that address: https://gpus.example.org/"},
    {"host-names", KEY_HOST_NAMES, "LIST", 0, "Further names by which browsers may ask for it"},
    {"session-life", KEY_SESSION_LIFE, "DURATION", 0, "How long a sign-in lasts (default: 12h)"},
    {"log-format", KEY_LOG_FORMAT, "text|json", 0, "The form of its log (default: text)"},
    {.doc = "On Kubernetes:"},
    {"kubeconfig", KEY_KUBECONFIG, "FILE", 0, "Schedule the cluster of this file's context"},
    {"kubernetes", KEY_KUBERNETES, NULL, 0, "Schedule the cluster that this pod is in"},
    {"watch-only", KEY_WATCH_ONLY, NULL, 0,
     "Schedule nothing and change nothing: show and record what other schedulers place"},
    {"policy-configmap", KEY_POLICY_CONFIGMAP, "NAME", 0,
     "Take the policy from this ConfigMap's key policy.yaml"},
    {"namespace", KEY_NAMESPACE, "NAME", 0,
     "Where the Lease and the ConfigMap are (default: the pod's or the context's)"},
    {"node-selector", KEY_NODE_SELECTOR, "SELECTOR", 0, "Use only these nodes: pool=gpu"},
    {"namespaces", KEY_NAMESPACES, "LIST", 0, "Schedule only in these namespaces: vision,ml-*"},
    {"answer-to", KEY_ANSWER_TO, "LIST", 0,
     "Also take the pods of these schedulers, which must be stopped: volcano,kai-scheduler"},
    {"prometheus", KEY_PROMETHEUS, "URL", 0,
     "Find idle GPUs through this server, which has dcgm-exporter's metrics"},
    {"prometheus-ca", KEY_PROMETHEUS_CA, "FILE", 0, "Trust it by this (default: the system's)"},
    {"prometheus-token-file", KEY_PROMETHEUS_TOKEN_FILE, "FILE", 0, "Send it this bearer token"},
    {"prometheus-interval", KEY_PROMETHEUS_INTERVAL, "DURATION", 0,
     "Ask it this often, and no more often than it scrapes (default: 30s)"},
    {"proxy-secret-file", KEY_PROXY_SECRET_FILE, "FILE", 0,
     "Believe a proxy that sends this secret about who is calling"},
    {"proxy-ca", KEY_PROXY_CA, "FILE", 0, "Or one whose client certificate is of this authority"},
    {"proxy-name", KEY_PROXY_NAME, "NAME", 0, "That certificate's common name"},
    {"proxy-user-header", KEY_PROXY_USER_HEADER, "NAME", 0,
     "Where it names the user (default: X-Forwarded-User)"},
    {"proxy-groups-header", KEY_PROXY_GROUPS_HEADER, "NAME", 0,
     "Where it lists their groups (default: nowhere)"},
    {"proxy-groups-separator", KEY_PROXY_GROUPS_SEPARATOR, "TEXT", 0,
     "What stands between those (default: a comma)"},
    {"proxy-prefix", KEY_PROXY_PREFIX, "TEXT", 0,
     "Put this before each name, as RBAC has them: oidc:"},
    {"admission-listen", KEY_ADMISSION_LISTEN, "ADDRESS:PORT", 0,
     "Serve the admission webhook that routes GPU pods to us here"},
    {"admission-cert", KEY_ADMISSION_CERT, "FILE", 0, "The webhook's certificate"},
    {"admission-key", KEY_ADMISSION_KEY, "FILE", 0, "The webhook's key"},
    {0},
};

typedef struct {
    KubeOptions kube;
    ServerOptions server;
    const char *log_format;
    bool is_in_pod;
    bool needs_cluster;
} Options;

static const char **field_for(Options *options, int key)
{
    KubeOptions *kube = &options->kube;
    switch (key) {
    case KEY_FENCE:
        return &options->server.enforcement.fence;
    case KEY_LOG_FORMAT:
        return &options->log_format;
    case KEY_KUBECONFIG:
        return &kube->kubeconfig;
    case KEY_POLICY_CONFIGMAP:
        return &kube->policy_config_map;
    case KEY_NAMESPACE:
        return &kube->namespace;
    case KEY_NODE_SELECTOR:
        return &kube->node_selector;
    case KEY_NAMESPACES:
        return &kube->namespaces;
    case KEY_ANSWER_TO:
        return &kube->old_names;
    case KEY_LISTEN:
        return &kube->front.listen;
    case KEY_TLS_CERT:
        return &kube->front.tls_cert_path;
    case KEY_TLS_KEY:
        return &kube->front.tls_key_path;
    case KEY_HOST_NAMES:
        return &kube->front.host_names;
    case KEY_DASHBOARD_URL:
        return &kube->front.dashboard_url;
    case KEY_SESSION_LIFE:
        return &kube->front.session_life;
    case KEY_PROMETHEUS:
        return &kube->dcgm.url;
    case KEY_PROMETHEUS_CA:
        return &kube->dcgm.ca_path;
    case KEY_PROMETHEUS_TOKEN_FILE:
        return &kube->dcgm.token_path;
    case KEY_PROMETHEUS_INTERVAL:
        return &kube->dcgm.interval;
    case KEY_PROXY_SECRET_FILE:
        return &kube->proxy.secret_path;
    case KEY_PROXY_CA:
        return &kube->proxy.ca_path;
    case KEY_PROXY_NAME:
        return &kube->proxy.name;
    case KEY_PROXY_USER_HEADER:
        return &kube->proxy.user_header;
    case KEY_PROXY_GROUPS_HEADER:
        return &kube->proxy.groups_header;
    case KEY_PROXY_GROUPS_SEPARATOR:
        return &kube->proxy.groups_separator;
    case KEY_PROXY_PREFIX:
        return &kube->proxy.prefix;
    case KEY_ADMISSION_LISTEN:
        return &kube->admission.listen;
    case KEY_ADMISSION_CERT:
        return &kube->admission.cert_path;
    case KEY_ADMISSION_KEY:
        return &kube->admission.key_path;
    default:
        return NULL;
    }
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    const char **field = field_for(options, key);
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &options->server;
    if (!field && key != KEY_KUBERNETES && key != KEY_WATCH_ONLY)
        return ARGP_ERR_UNKNOWN;
    if (field)
        *field = value;
    options->is_in_pod |= key == KEY_KUBERNETES;
    options->kube.only_watches |= key == KEY_WATCH_ONLY;
    options->needs_cluster |= key >= KEY_KUBECONFIG;
    return 0;
}

static bool check_cluster_options(const Options *options, GError **error)
{
    const KubeOptions *kube = &options->kube;
    if (options->is_in_pod == (kube->kubeconfig != NULL))
        return error_set(error, ERROR_INPUT,
                         "these options are for a cluster; give one of --kubeconfig FILE and, in a "
                         "pod, --kubernetes");
    if (options->server.fake_gpus)
        return error_set(error, ERROR_INPUT,
                         "a cluster's GPUs come from its nodes; leave out --fake-gpus");
    const EnforcerOptions *enforcement = &options->server.enforcement;
    if (enforcement->cgroup_root || enforcement->device_dir || enforcement->fence)
        return error_set(error, ERROR_INPUT,
                         "on a cluster the kubelet confines pods; leave out --cgroup-root, "
                         "--device-dir and --fence");
    if (kube->only_watches && kube->old_names)
        return error_set(error, ERROR_INPUT,
                         "with --watch-only no pod is scheduled; leave out --answer-to");
    if (kube->only_watches && (kube->namespaces || kube->admission.listen))
        return error_set(error, ERROR_INPUT, "with --watch-only no pod is scheduled; leave out %s",
                         kube->namespaces ? "--namespaces" : "--admission-listen");
    if (kube->policy_path ? kube->policy_config_map != NULL
                          : !kube->policy_config_map && !kube->only_watches)
        return error_set(error, ERROR_INPUT,
                         "a cluster needs a policy to give namespaces to teams; give one of "
                         "--policy FILE and --policy-configmap NAME");
    return true;
}

static bool serve(Options *options, GError **error)
{
    if (options->log_format && !log_set_format(options->log_format, error))
        return false;
    options->server.network = options->kube.front;
    options->kube.state_path = options->server.state_path;
    options->kube.policy_path = options->server.policy_path;
    if (options->needs_cluster)
        return check_cluster_options(options, error) && kube_serve(&options->kube, error);
    return server_run(&options->server, error);
}

static int run(int argc, char **argv)
{
    static const struct argp_child children[] = {{&SERVER_OPTIONS_PARSER}, {0}};
    static const struct argp parser = {
        OPTIONS, parse_option, .children = children,
        .doc = "Shares this server's GPUs, or a Kubernetes cluster's. On a server, as root it "
               "serves every user, and otherwise only you. Jobs keep running when it stops."
               "\vExamples:\n"
               "  gpuaas serve --policy policy.yaml --fake-gpus 8xH100\n"
               "  gpuaas serve --policy policy.yaml --kubeconfig cluster.kubeconfig"};
    g_autofree char *own_state = state_dir_of_user();
    Options options = {.server.state_path = geteuid() == 0 ? STATE_DIR_OF_SYSTEM : own_state};
    command_parse(&parser, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    if (serve(&options, &error))
        return EXIT_DONE;
    if (g_str_equal(log_format(), "text"))
        return command_fail(error);
    log_line("error: %s", error->message);
    return error_code(error) == ERROR_INPUT ? EXIT_USAGE : EXIT_FAILED;
}

const Command cmd_serve = {"serve", "Share this server's GPUs, or a cluster's", run};
