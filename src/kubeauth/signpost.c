#include "kubeauth/signpost.h"

#include "service/log.h"

enum {
    CHECK_EVERY_S = 1,
    CHECKS_PER_REWRITE = 60, /* in case someone has removed it, or we were refused */
    STATUS_NOT_FOUND = 404,
};

struct Signpost {
    KubeClient *client;
    const Tls *tls;
    json_t *data; /* as last sent; null removes a key */
    struct event *check;
    int checks;
    KubeCall *call;
    bool has_warned;
};

static void on_written(void *context, const KubeReply *reply)
{
    Signpost *signpost = context;
    signpost->call = NULL;
    if (reply->problem && !signpost->has_warned)
        log_line("warning: cannot write the ConfigMap kube-public/" SIGNPOST_NAME
                 ", by which kubectl-gpuaas finds us: %s",
                 reply->problem);
    signpost->has_warned = reply->problem != NULL;
}

static void create_if_missing(void *context, const KubeReply *reply)
{
    Signpost *signpost = context;
    if (reply->status != STATUS_NOT_FOUND) {
        on_written(signpost, reply);
        return;
    }
    g_autoptr(json_t) object =
        json_pack("{ss ss s{ss} sO}", "apiVersion", "v1", "kind", "ConfigMap", "metadata", "name",
                  SIGNPOST_NAME, "data", signpost->data);
    signpost->call =
        kube_client_send(signpost->client, &(KubeRequest){KUBE_POST, SIGNPOST_COLLECTION, object},
                         on_written, signpost, NULL);
}

static void keep_current(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Signpost *signpost = context;
    if (signpost->call)
        return;
    g_autofree char *text = signpost->tls ? tls_key_digest(signpost->tls) : NULL;
    g_autoptr(json_t) digest = json_text(text);
    if (++signpost->checks < CHECKS_PER_REWRITE &&
        json_equal(digest, json_object_get(signpost->data, SIGNPOST_KEY_DIGEST)))
        return;
    signpost->checks = 0;
    json_object_set(signpost->data, SIGNPOST_KEY_DIGEST, digest);
    g_autoptr(json_t) patch = json_pack("{sO}", "data", signpost->data);
    KubeRequest request = {KUBE_MERGE_PATCH, SIGNPOST_PATH, patch, .idempotent = true};
    signpost->call =
        kube_client_send(signpost->client, &request, create_if_missing, signpost, NULL);
}

/* NULL in a pod that listens on every address: its name means nothing to anyone outside. */
static char *own_url(const TcpListener *listener, bool secured)
{
    if (listener->is_wildcard && g_getenv("KUBERNETES_SERVICE_HOST"))
        return NULL;
    return g_strdup_printf("%s://%s:%d", secured ? "https" : "http",
                           listener->is_wildcard ? g_get_host_name() : listener->host,
                           listener->port);
}

Signpost *signpost_create(struct event_base *loop, KubeClient *client, const TcpListener *listener,
                          const Tls *tls)
{
    g_autofree char *url = own_url(listener, tls != NULL);
    Signpost *signpost = g_new(Signpost, 1);
    *signpost = (Signpost){
        .client = client,
        .tls = tls,
        .data = json_pack("{so so}", SIGNPOST_URL, json_text(url), SIGNPOST_HOST,
                          json_text(listener->is_loopback ? g_get_host_name() : NULL)),
        .check = event_new(loop, -1, EV_PERSIST, keep_current, signpost),
    };
    event_add(signpost->check, &(struct timeval){.tv_sec = CHECK_EVERY_S});
    keep_current(-1, EV_TIMEOUT, signpost);
    return signpost;
}

void signpost_destroy(Signpost *signpost)
{
    if (!signpost)
        return;
    kube_call_cancel(signpost->call);
    event_free(signpost->check);
    json_decref(signpost->data);
    g_free(signpost);
}
