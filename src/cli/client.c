#include "cli/client.h"

#include <inttypes.h>

#include "cli/command.h"
#include "cli/via_cluster.h"
#include "cli/via_socket.h"
#include "kubeauth/kube_routes.h"

enum {
    KEY_KUBECONFIG = 0x200,
    KEY_CONTEXT,
    KEY_JSON,
};

/* A process talks to one service. */
static struct {
    bool is_cluster;
    const char *kubeconfig;
    const char *context;
    ViaCluster *way; /* once it has been found */
} target;

static const struct argp_option OPTIONS[] = {
    {"kubeconfig", KEY_KUBECONFIG, "FILE", 0, "Ask the service of a Kubernetes cluster"},
    {"context", KEY_CONTEXT, "NAME", 0, "The same, for this context of the kubeconfig"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state G_GNUC_UNUSED)
{
    if (key != KEY_KUBECONFIG && key != KEY_CONTEXT)
        return ARGP_ERR_UNKNOWN;
    *(key == KEY_CONTEXT ? &target.context : &target.kubeconfig) = value;
    client_prefer_cluster();
    return 0;
}

void client_parse(const struct argp *parser, int argc, char **argv, void *arguments)
{
    static const struct argp target_parser = {OPTIONS, parse_option};
    const struct argp_child children[] = {{parser}, {&target_parser}, {0}};
    command_parse(&(struct argp){.children = children}, argc, argv, arguments);
}

static error_t parse_json_option(int key, char *value G_GNUC_UNUSED, struct argp_state *state)
{
    *(bool *)state->input |= key == KEY_JSON;
    return key == KEY_JSON ? 0 : ARGP_ERR_UNKNOWN;
}

bool client_parse_json_flag(int argc, char **argv, const char *help)
{
    static const struct argp_option options[] = {{"json", KEY_JSON, NULL, 0, "Print JSON"}, {0}};
    bool json = false;
    client_parse(&(struct argp){options, parse_json_option, .doc = help}, argc, argv, &json);
    return json;
}

int client_option_words(const char *word)
{
    if (g_str_equal(word, "--kubeconfig") || g_str_equal(word, "--context"))
        return 2;
    return g_str_has_prefix(word, "--kubeconfig=") || g_str_has_prefix(word, "--context=");
}

void client_prefer_cluster(void)
{
    target.is_cluster = true;
}

void client_close(void)
{
    g_clear_pointer(&target.way, via_cluster_destroy);
}

char *client_port_forward(int port)
{
    return target.way ? via_cluster_port_forward(target.way, port) : NULL;
}

bool client_is_unreachable(const GError *error)
{
    return error_code(error) == ERROR_UNAVAILABLE;
}

static ErrorCode code_of_status(long status)
{
    switch (status) {
    case 400:
        return ERROR_INPUT;
    case 401:
        return ERROR_UNIDENTIFIED;
    case 403:
        return ERROR_DENIED;
    case 404:
        return ERROR_NOT_FOUND;
    case 503:
        return ERROR_UNAVAILABLE;
    default:
        return ERROR_FAILED;
    }
}

static json_t *read_answer(const Transfer *transfer, GError **error)
{
    g_autoptr(json_t) answer = json_loadb(transfer->answer->str, transfer->answer->len, 0, NULL);
    if (answer && transfer->status == 200)
        return g_steal_pointer(&answer);
    const char *message = client_text(answer, "message");
    if (transfer->status == 413)
        error_set(error, ERROR_INPUT,
                  "the request is too large; trim the command and its environment, or the policy");
    else if (target.is_cluster && g_str_has_prefix(message, "there is no route"))
        error_set(error, ERROR_INPUT, "this is for a server, and not for Kubernetes: %s", message);
    else if (!*message)
        error_set(error, ERROR_FAILED, "the answer (HTTP %ld) is not from gpuaas; check %s",
                  transfer->status,
                  target.is_cluster ? "the ConfigMap kube-public/gpuaas" : "GPUAAS_SOCKET");
    else
        error_set(error, code_of_status(transfer->status), "%s", message);
    return NULL;
}

static bool deliver(Transfer *transfer, GError **error)
{
    if (!target.is_cluster)
        return via_socket_send(transfer, error);
    if (!target.way)
        target.way = via_cluster_create(target.kubeconfig, target.context, error);
    return target.way && via_cluster_send(target.way, transfer, error);
}

static json_t *call(const char *path, const char *body, int interrupt, GError **error)
{
    g_autofree char *whole = g_strconcat("/api/v1", path, NULL);
    g_autoptr(GString) answer = g_string_new(NULL);
    Transfer transfer = {.path = whole, .body = body, .interrupt = interrupt, .answer = answer};
    return deliver(&transfer, error) ? read_answer(&transfer, error) : NULL;
}

json_t *client_get(const char *path, GError **error)
{
    return call(path, NULL, -1, error);
}

json_t *client_get_unless(const char *path, int interrupt, GError **error)
{
    return call(path, NULL, interrupt, error);
}

json_t *client_post(const char *path, const json_t *body, GError **error)
{
    g_autofree char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    return call(path, text ? text : "", -1, error);
}

/* A cluster would refuse it, and should not be sent the user's environment first. */
json_t *client_submit_to(const char *path, const json_t *request, GError **error)
{
    if (!target.is_cluster)
        return client_post(path, request, error);
    kube_routes_refuse_command(error);
    return NULL;
}

json_t *client_submit(const json_t *request, GError **error)
{
    return client_submit_to("/jobs", request, error);
}

json_t *client_list_jobs(bool all, GError **error)
{
    g_autoptr(json_t) jobs = json_array();
    for (JobId after = 0;;) {
        g_autofree char *path =
            g_strdup_printf("/jobs?all=%s&after=%" PRId64, all ? "true" : "false", after);
        g_autoptr(json_t) page = client_get(path, error);
        if (!page)
            return NULL;
        if (!json_array_size(page))
            return g_steal_pointer(&jobs);
        json_array_extend(jobs, page);
        after = client_integer(json_array_get(page, json_array_size(page) - 1), "id");
    }
}

char *client_job_path(JobId job, const char *rest)
{
    return g_strdup_printf("/jobs/%" PRId64 "%s", job, rest);
}

const char *client_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int64_t client_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

double client_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool client_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}
