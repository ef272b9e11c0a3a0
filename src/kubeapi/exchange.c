#include "kubeapi/exchange.h"

#include <event2/event.h>
#include <string.h>

#define CONNECT_TIMEOUT_MS (10 * SECOND_MS)
#define LONGEST_RETRY_AFTER_S 60
#define PROTOBUF "application/vnd.kubernetes.protobuf"

/* More than a page of the largest objects that etcd takes. */
#define MOST_REPLY_BYTES ((size_t)1 << 30)

const KubeReply kube_reply_to_bad_name = {KUBE_NOT_FOUND,
                                          "nothing in Kubernetes can have that name", ""};

static const struct {
    const char *method;
    const char *content_type;
} verbs[] = {
    [KUBE_GET] = {"GET", "Content-Type: application/json"},
    [KUBE_POST] = {"POST", "Content-Type: application/json"},
    [KUBE_PUT] = {"PUT", "Content-Type: application/json"},
    [KUBE_DELETE] = {"DELETE", "Content-Type: application/json"},
    [KUBE_MERGE_PATCH] = {"PATCH", "Content-Type: application/merge-patch+json"},
    [KUBE_STRATEGIC_PATCH] = {"PATCH", "Content-Type: application/strategic-merge-patch+json"},
    [KUBE_JSON_PATCH] = {"PATCH", "Content-Type: application/json-patch+json"},
    [KUBE_GET_PROTOBUF] = {"GET", "Content-Type: " PROTOBUF},
    [KUBE_PUT_PROTOBUF] = {"PUT", "Content-Type: " PROTOBUF},
};

static size_t receive(char *data, size_t size G_GNUC_UNUSED, size_t length, void *context)
{
    KubeExchange *exchange = context;
    if (exchange->received->len + length > MOST_REPLY_BYTES)
        return 0;
    g_string_append_len(exchange->received, data, (gssize)length);
    if (exchange->on_data)
        event_active(exchange->on_data, EV_READ, 0);
    return length;
}

GBytes *kube_exchange_body(const KubeRequest *request)
{
    if (request->encoded)
        return g_bytes_ref(request->encoded);
    char *text = request->body ? json_dumps(request->body, JSON_COMPACT) : NULL;
    return text ? g_bytes_new_take(text, strlen(text)) : NULL;
}

KubeExchange *kube_exchange_create(const KubeConfig *config, const KubeCredential *credential,
                                   KubeVerb verb, const char *path, GBytes *body, Millis timeout_ms)
{
    CURL *handle = curl_easy_init();
    if (!handle)
        g_error("out of memory");
    KubeExchange *exchange = g_new(KubeExchange, 1);
    *exchange = (KubeExchange){
        .handle = handle,
        .received = g_string_new(NULL),
        .config = config,
        .wire = kube_wire_create(handle, config, credential, path),
        .headers = curl_slist_append(NULL, verb == KUBE_GET_PROTOBUF ? "Accept: " PROTOBUF
                                                                     : "Accept: application/json"),
    };
    if (body) {
        exchange->headers = curl_slist_append(exchange->headers, verbs[verb].content_type);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, (long)g_bytes_get_size(body));
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, g_bytes_get_data(body, NULL));
    }
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, verbs[verb].method);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, exchange->headers);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "gpuaas");
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, exchange->cause);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)MAX(timeout_ms, 1));
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    return exchange;
}

void kube_exchange_destroy(KubeExchange *exchange)
{
    if (!exchange)
        return;
    curl_easy_cleanup(exchange->handle);
    kube_wire_destroy(exchange->wire);
    curl_slist_free_all(exchange->headers);
    g_string_free(exchange->received, true);
    g_free(exchange->problem);
    g_free(exchange);
}

int kube_exchange_status(const KubeExchange *exchange)
{
    long status = 0;
    curl_easy_getinfo(exchange->handle, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static const char *advice_on(CURLcode result)
{
    switch (result) {
    case CURLE_PEER_FAILED_VERIFICATION:
        return "; check the cluster's certificate-authority and tls-server-name";
    case CURLE_SSL_CACERT_BADFILE:
        return "; the cluster's certificate-authority must hold certificates in PEM";
    case CURLE_SSL_CERTPROBLEM:
        return "; client-certificate and client-key must be a pair, in PEM and not encrypted";
    default:
        return "";
    }
}

static char *describe_failure(const KubeExchange *exchange, CURLcode result)
{
    return g_strdup_printf("no answer from the API server %s: %s%s", exchange->config->server,
                           *exchange->cause ? exchange->cause : curl_easy_strerror(result),
                           advice_on(result));
}

static char *describe_refusal(const KubeExchange *exchange, const KubeReply *reply)
{
    if (reply->status == KUBE_UNAUTHORIZED)
        return g_strdup_printf("the API server %s does not accept the credentials; they may have "
                               "expired, or be another cluster's",
                               exchange->config->server);
    g_autoptr(json_t) body = kube_reply_json(reply);
    const char *message = json_string_value(json_object_get(body, "message"));
    return message ? g_strdup(message)
                   : g_strdup_printf("the API server answered with status %d", reply->status);
}

KubeReply kube_exchange_reply(KubeExchange *exchange, CURLcode result)
{
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(exchange->handle, CURLINFO_RETRY_AFTER, &retry_after_s);
    /* The API server closes a connection that it has refused, at times in mid-answer. */
    bool is_answered = result == CURLE_OK || kube_exchange_status(exchange) == KUBE_UNAUTHORIZED;
    KubeReply reply = {
        .status = is_answered ? kube_exchange_status(exchange) : KUBE_NO_ANSWER,
        .text = exchange->received->str,
        .length = exchange->received->len,
        .retry_after_ms = CLAMP(retry_after_s, 0, LONGEST_RETRY_AFTER_S) * SECOND_MS,
    };
    if (reply.status / 100 != 2)
        reply.problem = exchange->problem = reply.status == KUBE_NO_ANSWER
                                                ? describe_failure(exchange, result)
                                                : describe_refusal(exchange, &reply);
    return reply;
}

json_t *kube_reply_json(const KubeReply *reply)
{
    return json_loadb(reply->text, reply->length, JSON_ALLOW_NUL, NULL);
}
