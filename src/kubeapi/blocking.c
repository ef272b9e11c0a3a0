#include "kubeapi/blocking.h"

#include "kubeapi/exchange.h"

static json_t *conclude(const KubeReply *reply, GError **error)
{
    if (reply->problem) {
        bool denied = reply->status == KUBE_UNAUTHORIZED || reply->status == KUBE_FORBIDDEN;
        ErrorCode otherwise = reply->status == KUBE_NOT_FOUND ? ERROR_NOT_FOUND : ERROR_FAILED;
        error_set(error, denied ? ERROR_DENIED : otherwise, "%s", reply->problem);
        return NULL;
    }
    json_t *body = kube_reply_json(reply);
    if (!body)
        error_set(error, ERROR_FAILED, "the answer is not JSON; is that a Kubernetes API server?");
    return body;
}

json_t *kube_ask(const KubeConfig *config, const KubeCredential *credential,
                 const KubeRequest *request, GError **error)
{
    if (!request->path)
        return conclude(&kube_reply_to_bad_name, error);
    g_autoptr(GBytes) body = kube_exchange_body(request);
    g_autoptr(KubeExchange) exchange =
        kube_exchange_create(config, credential, request->verb, request->path, body,
                             request->timeout_ms ? request->timeout_ms : KUBE_TIMEOUT_MS);
    KubeReply reply = kube_exchange_reply(exchange, curl_easy_perform(exchange->handle));
    return conclude(&reply, error);
}
