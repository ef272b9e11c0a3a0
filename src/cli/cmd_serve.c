/* gpuaas serve: runs the service on this server, or as a cluster's scheduler. */
#include <unistd.h>

#include "cli/command.h"
#include "cli/server_options.h"
#include "kube/serve.h"
#include "local/server.h"
#include "service/log.h"

typedef struct {
    KubeOptions kube;
    ServerOptions server;
    const char *log_format;
    bool is_in_pod;
    bool needs_cluster;
} Options;

/* The key of an option with a value says which text of the Options that is. */
enum {
    KEY_KUBERNETES = 0x100,
    KEY_WATCH_ONLY,
    KEY_FIELDS = 0x1000,
    KEY_CLUSTER_FIELDS = KEY_FIELDS + sizeof(Options),
    KEY_END = KEY_CLUSTER_FIELDS + sizeof(Options),
};
#define FIELD(name) (KEY_FIELDS + offsetof(Options, name))
#define CLUSTER_FIELD(name) (KEY_CLUSTER_FIELDS + offsetof(Options, name))

static const struct argp_option OPTIONS[] = {
    {"fence", FIELD(server.enforcement.fence), "CGROUP", 0,
     "Deny every GPU to what runs in this cgroup, outside jobs: /sys/fs/cgroup/user.slice"},
    {"listen", FIELD(kube.front.listen), "ADDRESS:PORT", 0,
     "Serve the dashboard, its API and /metrics here; over TLS, unless it is loopback. "
     "'" LISTEN_NOWHERE
     "' for no port (default on a server: 127.0.0.1:9470, or a free port if that is taken)"},
    {"tls-cert", FIELD(kube.front.tls_cert_path), "FILE", 0,
     "Its certificate (default: a self-signed one)"},
    {"tls-key", FIELD(kube.front.tls_key_path), "FILE", 0, "That certificate's key"},
    {"dashboard-url", FIELD(kube.front.dashboard_url), "URL", 0,
     "Where users open the dashboard, if not at that address: https://gpus.example.org/"},
    {"host-names", FIELD(kube.front.host_names), "LIST", 0,
     "Further names by which browsers may ask for it"},
    {"session-life", FIELD(kube.front.session_life), "DURATION", 0,
     "How long a sign-in lasts (default: 12h)"},
    {"log-format", FIELD(log_format), "text|json", 0, "The form of its log (default: text)"},
    {.doc = "On Kubernetes:"},
    {"kubeconfig", CLUSTER_FIELD(kube.kubeconfig), "FILE", 0,
     "Schedule the cluster of this file's context"},
    {"kubernetes", KEY_KUBERNETES, NULL, 0, "Schedule the cluster that this pod is in"},
    {"watch-only", KEY_WATCH_ONLY, NULL, 0,
     "Schedule nothing and change nothing: show and record what other schedulers place"},
    {"policy-configmap", CLUSTER_FIELD(kube.policy_config_map), "NAME", 0,
     "Take the policy from this ConfigMap's key policy.yaml"},
    {"namespace", CLUSTER_FIELD(kube.namespace), "NAME", 0,
     "Where the Lease and the ConfigMap are (default: the pod's or the context's)"},
    {"node-selector", CLUSTER_FIELD(kube.node_selector), "SELECTOR", 0,
     "Use only these nodes: pool=gpu"},
    {"namespaces", CLUSTER_FIELD(kube.namespaces), "LIST", 0,
     "Schedule only in these namespaces: vision,ml-*"},
    {"answer-to", CLUSTER_FIELD(kube.old_names), "LIST", 0,
     "Also take the pods of these schedulers, which must be stopped: volcano,kai-scheduler"},
    {"prometheus", CLUSTER_FIELD(kube.dcgm.url), "URL", 0,
     "Find idle GPUs through this server, which has dcgm-exporter's metrics"},
    {"prometheus-ca", CLUSTER_FIELD(kube.dcgm.ca_path), "FILE", 0,
     "Trust it by this (default: the system's)"},
    {"prometheus-token-file", CLUSTER_FIELD(kube.dcgm.token_path), "FILE", 0,
     "Send it this bearer token"},
    {"prometheus-interval", CLUSTER_FIELD(kube.dcgm.interval), "DURATION", 0,
     "Ask it this often, and no more often than it scrapes (default: 30s)"},
    {"proxy-secret-file", CLUSTER_FIELD(kube.proxy.secret_path), "FILE", 0,
     "Believe a proxy that sends this secret about who is calling"},
    {"proxy-ca", CLUSTER_FIELD(kube.proxy.ca_path), "FILE", 0,
     "Or one whose client certificate is of this authority"},
    {"proxy-name", CLUSTER_FIELD(kube.proxy.name), "NAME", 0, "That certificate's common name"},
    {"proxy-user-header", CLUSTER_FIELD(kube.proxy.user_header), "NAME", 0,
     "Where it names the user (default: X-Forwarded-User)"},
    {"proxy-groups-header", CLUSTER_FIELD(kube.proxy.groups_header), "NAME", 0,
     "Where it lists their groups (default: nowhere)"},
    {"proxy-groups-separator", CLUSTER_FIELD(kube.proxy.groups_separator), "TEXT", 0,
     "What stands between those (default: a comma)"},
    {"proxy-prefix", CLUSTER_FIELD(kube.proxy.prefix), "TEXT", 0,
     "Put this before each name, as RBAC has them: oidc:"},
    {"admission-listen", CLUSTER_FIELD(kube.admission.listen), "ADDRESS:PORT", 0,
     "Serve the admission webhook that routes GPU pods to us here"},
    {"admission-cert", CLUSTER_FIELD(kube.admission.cert_path), "FILE", 0,
     "The webhook's certificate"},
    {"admission-key", CLUSTER_FIELD(kube.admission.key_path), "FILE", 0, "The webhook's key"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &options->server;
    else if (key == KEY_KUBERNETES)
        options->is_in_pod = options->needs_cluster = true;
    else if (key == KEY_WATCH_ONLY)
        options->kube.only_watches = options->needs_cluster = true;
    else if (key >= KEY_FIELDS && key < KEY_END)
        G_STRUCT_MEMBER(const char *, options, (key - KEY_FIELDS) % sizeof(Options)) = value;
    else
        return ARGP_ERR_UNKNOWN;
    options->needs_cluster |= key >= KEY_CLUSTER_FIELDS && key < KEY_END;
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
