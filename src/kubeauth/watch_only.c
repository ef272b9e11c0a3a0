#include "kubeauth/watch_only.h"

#include "kubeauth/ticket.h"
#include "service/sign_in.h"

/* No identity from the cluster or a proxy has this key. */
#define OPERATOR_KEY "operator"

bool watch_only_admit(void *context G_GNUC_UNUSED, const Route *route, Call *call G_GNUC_UNUSED,
                      GError **error)
{
    return g_str_equal(route->method, "GET") || g_str_has_prefix(route->path, SIGN_IN_PATH) ||
           g_str_equal(route->path, "/api/v1/policy/diff") ||
           error_set(error, ERROR_DENIED,
                     "this service only watches the cluster, and changes nothing; to let it act, "
                     "start it without --watch-only (the chart's watchOnly)");
}

bool watch_only_check_credentials(Call *call, GError **error)
{
    return !http_header(call->request, TICKET_HEADER) ||
           error_set(error, ERROR_DENIED,
                     "this service only watches the cluster, so it takes no tickets from 'kubectl "
                     "gpuaas'; run 'gpuaas' where it runs, as with 'kubectl exec'");
}

json_t *watch_only_operator_identity(const char *name)
{
    return json_pack("{so}", OPERATOR_KEY, json_text(name));
}

bool watch_only_recognise_operator(Call *call, json_t *identity)
{
    const char *name = json_string_value(json_object_get(identity, OPERATOR_KEY));
    if (name)
        call->caller = (Caller){g_strdup(name), .admin = true, .service = call->service,
                                .identity = json_incref(identity)};
    return name != NULL;
}
