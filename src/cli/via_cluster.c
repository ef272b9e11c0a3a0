#include "cli/via_cluster.h"

#include <unistd.h>

#include "kubeapi/blocking.h"
#include "kubeapi/path.h"
#include "kubeauth/signpost.h"
#include "kubeauth/ticket.h"

enum {
    DIRECT_CONNECT_S = 5,
    STATUS_OK = 200,
    STATUS_UNIDENTIFIED = 401,
};

struct ViaCluster {
    KubeConfig *config;
    KubeCredential *credential;
    json_t *signpost;
    char *proxy_path; /* NULL: go straight there */
    char *ticket_header;
};
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ViaCluster, via_cluster_destroy)

static const char *signposted(const ViaCluster *via, const char *key)
{
    const char *text =
        json_string_value(json_object_get(json_object_get(via->signpost, "data"), key));
    return text && *text ? text : NULL;
}

/* The cluster vouches for the key, which says more than any name in a certificate would. */
static void send_directly(const ViaCluster *via, Transfer *transfer)
{
    const char *digest = signposted(via, SIGNPOST_KEY_DIGEST);
    bool is_here = signposted(via, SIGNPOST_HOST) != NULL;
    g_autofree char *pin = g_strconcat("sha256//", digest, NULL);
    g_autofree char *url = g_strconcat(signposted(via, SIGNPOST_URL), transfer->path, NULL);
    g_autoptr(CURL) handle = curl_easy_init();
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)DIRECT_CONNECT_S);
    if (is_here)
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    if (digest && curl_easy_setopt(handle, CURLOPT_PINNEDPUBLICKEY, pin) == CURLE_OK) {
        curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    transfer_run(transfer, handle);
}

static void send_once(const ViaCluster *via, Transfer *transfer)
{
    transfer->header = via->ticket_header;
    if (!via->proxy_path) {
        send_directly(via, transfer);
        return;
    }
    g_autofree char *path = g_strconcat(via->proxy_path, transfer->path, NULL);
    g_autoptr(CURL) handle = curl_easy_init();
    KubeWire *wire = kube_wire_create(handle, via->config, via->credential, path);
    transfer_run(transfer, handle);
    kube_wire_destroy(wire);
}

/* Adds to `faults` why not. */
static bool is_ready(const ViaCluster *via, const char *place, GString *faults)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    Transfer probe = {"/readyz", .interrupt = -1, .answer = answer};
    send_once(via, &probe);
    if (probe.result == CURLE_OK && probe.status == STATUS_OK)
        return true;
    g_autoptr(json_t) body = json_loadb(answer->str, answer->len, 0, NULL);
    const char *message = json_string_value(json_object_get(body, "message"));
    g_string_append_printf(faults, "; %s: ", place);
    if (probe.result != CURLE_OK || message)
        g_string_append(faults, message ? message : curl_easy_strerror(probe.result));
    else
        g_string_append_printf(faults, "HTTP %ld", probe.status);
    return false;
}

static bool try_directly(const ViaCluster *via, GString *faults)
{
    const char *url = signposted(via, SIGNPOST_URL);
    const char *host = signposted(via, SIGNPOST_HOST);
    if (!url)
        return false;
    if (host && !g_str_equal(host, g_get_host_name()))
        g_string_append_printf(faults, "; %s serves only the machine %s", url, host);
    else if (!g_str_has_prefix(url, "https://") && !(host && g_str_has_prefix(url, "http://")))
        g_string_append_printf(faults, "; %s is not an https address", url);
    else
        return is_ready(via, url, faults);
    return false;
}

static bool try_proxy(ViaCluster *via, GString *faults)
{
    const char *namespace = signposted(via, SIGNPOST_NAMESPACE);
    const char *service = signposted(via, SIGNPOST_SERVICE);
    if (namespace && service)
        via->proxy_path = kube_path("/api/v1/namespaces/%s/services/%s/proxy", namespace, service);
    return via->proxy_path && is_ready(via, "through the API server", faults);
}

static bool read_signpost(ViaCluster *via, GError **error)
{
    g_autoptr(GError) fault = NULL;
    via->signpost =
        kube_ask(via->config, via->credential, &(KubeRequest){KUBE_GET, SIGNPOST_PATH}, &fault);
    if (via->signpost)
        return true;
    if (error_code(fault) == ERROR_NOT_FOUND || error_code(fault) == ERROR_DENIED)
        return error_set(error, ERROR_FAILED,
                         "cannot find gpuaas in the cluster of context %s (%s); check the context, "
                         "and that the chart is installed or the service runs with --listen. One "
                         "that only watches is asked where it runs, as with 'kubectl exec'",
                         via->config->context, fault->message);
    return error_set(error, ERROR_UNAVAILABLE, "%s", fault->message);
}

static bool find_way(ViaCluster *via, GError **error)
{
    g_autoptr(GString) faults = g_string_new(NULL);
    return try_directly(via, faults) || try_proxy(via, faults) ||
           error_set(error, ERROR_UNAVAILABLE, "cannot reach gpuaas in the cluster of context %s%s",
                     via->config->context,
                     faults->len ? faults->str : "; it has published no address");
}

static bool take_ticket(ViaCluster *via, GError **error)
{
    g_autofree char *secret = NULL;
    g_autoptr(json_t) record = ticket_make(&secret, error);
    g_autoptr(json_t) stamped =
        record ? kube_ask(via->config, via->credential,
                          &(KubeRequest){KUBE_POST, TICKET_RECORDS, record}, error)
               : NULL;
    if (!stamped) {
        g_prefix_error(error,
                       "cannot get a ticket, for which you must be among the chart's cliUsers: ");
        return false;
    }
    g_free(via->ticket_header);
    via->ticket_header = g_strconcat(TICKET_HEADER ": ", secret, NULL);
    return true;
}

/* The ticket comes last, so that none is left behind while the service is down. */
ViaCluster *via_cluster_create(const char *kubeconfig, const char *context, GError **error)
{
    g_autoptr(ViaCluster) via = g_new0(ViaCluster, 1);
    via->config = kube_config_read(kubeconfig, context, error);
    via->credential =
        via->config ? kube_credential_fetch(via->config, isatty(STDIN_FILENO), error) : NULL;
    bool ready = via->credential && read_signpost(via, error) && find_way(via, error) &&
                 take_ticket(via, error);
    return ready ? g_steal_pointer(&via) : NULL;
}

void via_cluster_destroy(ViaCluster *via)
{
    if (!via)
        return;
    kube_credential_destroy(via->credential);
    kube_config_destroy(via->config);
    json_decref(via->signpost);
    g_free(via->proxy_path);
    g_free(via->ticket_header);
    g_free(via);
}

bool via_cluster_send(ViaCluster *via, Transfer *transfer, GError **error)
{
    send_once(via, transfer);
    /* A ticket lasts a few seconds, and nothing has been done with a request that it failed. */
    if (transfer->result == CURLE_OK && transfer->status == STATUS_UNIDENTIFIED) {
        if (!take_ticket(via, error))
            return false;
        send_once(via, transfer);
    }
    if (transfer->result != CURLE_OK && !transfer->interrupted)
        error_set(error, ERROR_UNAVAILABLE,
                  "the service in the cluster of context %s did not answer (%s)",
                  via->config->context, curl_easy_strerror(transfer->result));
    return transfer->result == CURLE_OK;
}

char *via_cluster_port_forward(const ViaCluster *via, int port)
{
    g_auto(GStrv) service =
        via->proxy_path ? g_strsplit(signposted(via, SIGNPOST_SERVICE), ":", -1) : NULL;
    if (!service || g_strv_length(service) != 3)
        return NULL;
    g_autofree char *namespace =
        g_uri_escape_string(signposted(via, SIGNPOST_NAMESPACE), NULL, FALSE);
    g_autofree char *name = g_uri_escape_string(service[1], NULL, FALSE);
    g_autofree char *its_port = g_uri_escape_string(service[2], NULL, FALSE);
    return g_strdup_printf("kubectl port-forward --namespace %s service/%s %d:%s", namespace, name,
                           port, its_port);
}
