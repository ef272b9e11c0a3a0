#include "kubeauth/identity.h"

#include "kubeapi/path.h"
#include "kubeauth/ticket.h"

static bool is_anonymous(const json_t *user)
{
    const json_t *groups = json_object_get(user, "groups");
    for (size_t i = 0; i < json_array_size(groups); i++)
        if (g_strcmp0(json_string_value(json_array_get(groups, i)), "system:unauthenticated") == 0)
            return true;
    return false;
}

static json_t *identity_of(const json_t *user)
{
    json_t *name = json_object_get(user, "username");
    if (!json_string_length(name) || is_anonymous(user))
        return NULL;
    return json_pack("{sO sO* sO* sO*}", "user", name, "uid", json_object_get(user, "uid"),
                     "groups", json_object_get(user, "groups"), "extra",
                     json_object_get(user, "extra"));
}

static json_t *digest_token_review(KubeClient *client G_GNUC_UNUSED, json_t *review)
{
    const json_t *status = json_object_get(review, "status");
    if (!json_is_true(json_object_get(status, "authenticated")))
        return NULL;
    return identity_of(json_object_get(status, "user"));
}

/* Once its record is deleted, a ticket lasts only as long as we remember it. */
static json_t *redeem_ticket(KubeClient *client, json_t *record)
{
    const char *name =
        json_string_value(json_object_get(json_object_get(record, "metadata"), "name"));
    if (!name || !ticket_is_record(record))
        return NULL;
    g_autofree char *path = kube_path(TICKET_RECORDS "/%s", name);
    kube_client_send(client,
                     &(KubeRequest){KUBE_DELETE, path, .idempotent = true, .unfenced = true}, NULL,
                     NULL, NULL);
    return ticket_is_fresh(record) ? identity_of(json_object_get(record, "spec")) : NULL;
}

static void on_identity(void *context, json_t *identity, const char *problem)
{
    Call *call = context;
    if (problem)
        error_set(&call->error, ERROR_UNAVAILABLE,
                  "the service cannot ask the API server who you are: %s", problem);
    else if (!identity)
        error_set(&call->error, ERROR_UNIDENTIFIED,
                  "the cluster does not know this token or ticket, or it has expired");
    else
        call->caller = (Caller){
            .user = g_strdup(json_string_value(json_object_get(identity, "user"))),
            .service = call->service,
            .rights = rights_create(),
            .identity = json_incref(identity),
        };
    api_resume(call);
}

void identity_recognise(void *context G_GNUC_UNUSED, Call *call, json_t *identity)
{
    on_identity(call, json_is_string(json_object_get(identity, "user")) ? identity : NULL, NULL);
}

void identity_establish(Reviews *reviews, const ProxyOptions *proxy, Call *call)
{
    const char *offered = call->visit.cluster_token;
    const char *ticket = offered ? NULL : http_header(call->request, TICKET_HEADER);
    const char *token = offered ? offered : http_bearer_token(call->request);
    g_autoptr(GError) doubt = NULL;
    g_autoptr(json_t) vouched = offered ? NULL : proxy_identify(proxy, call->request, &doubt);
    if (vouched) {
        call->visit.is_browser = true;
        on_identity(call, vouched, NULL);
    } else if (ticket) {
        g_autofree char *path = ticket_record_path(ticket);
        reviews_ask(reviews, path, NULL, redeem_ticket, on_identity, call);
    } else if (token && *token) {
        g_autoptr(json_t) review =
            json_pack("{ss ss s{ss}}", "apiVersion", "authentication.k8s.io/v1", "kind",
                      "TokenReview", "spec", "token", token);
        reviews_ask(reviews, "/apis/authentication.k8s.io/v1/tokenreviews", review,
                    digest_token_review, on_identity, call);
    } else if (doubt) {
        call->error = g_steal_pointer(&doubt);
        api_resume(call);
    } else {
        error_set(&call->error, ERROR_UNIDENTIFIED,
                  "send a token of the cluster as 'Authorization: Bearer TOKEN', or use "
                  "'kubectl gpuaas'");
        api_resume(call);
    }
}
