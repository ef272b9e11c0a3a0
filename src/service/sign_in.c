#include "service/sign_in.h"

#include <string.h>

#include "service/browser_guard.h"
#include "service/listening.h"

static bool is_signing_in(const Route *route)
{
    return g_str_equal(route->method, "POST") && g_str_equal(route->path, SIGN_IN_PATH);
}

static bool read_proof(const ApiBackend *backend, Call *call, char **code, GError **error)
{
    if (!backend->is_on_network)
        return error_set(error, ERROR_INPUT,
                         "on this socket you are known already; sign in at the address that "
                         "'gpuaas web' prints");
    if (!browser_guard_check_call(call->listening, call->request, error))
        return false;
    g_autoptr(json_t) body = http_body(call->request, error);
    if (!body)
        return false;
    const char *given = NULL;
    const char *token = NULL;
    if (json_unpack(body, "{s?s s?s !}", "code", &given, "cluster_token", &token) != 0 ||
        !given == !token)
        return error_set(error, ERROR_INPUT,
                         "send one string, 'code' or 'cluster_token', and nothing else");
    *code = g_strdup(given);
    call->visit.cluster_token = token ? g_strstrip(g_strdup(token)) : NULL;
    return true;
}

static void refuse(Call *call, const char *message)
{
    error_set(&call->error, ERROR_UNIDENTIFIED, "%s", message);
    api_resume(call);
}

static void redeem_code(const ApiBackend *backend, Call *call, const char *code)
{
    const Login *login = logins_find(call->listening->logins, LOGIN_CODE, code);
    if (!login) {
        refuse(call, "this link has been used or has expired; 'gpuaas web' prints a new one");
        return;
    }
    g_autoptr(json_t) identity = json_incref(login->identity);
    logins_end(call->listening->logins, login->hash);
    backend->recognise(backend->context, call, identity);
}

static void resume_session(const ApiBackend *backend, Call *call, const char *token)
{
    const Login *login = logins_find(call->listening->logins, LOGIN_SESSION, token);
    if (!login) {
        refuse(call, SIGN_IN_AGAIN);
        return;
    }
    call->visit = (Visit){true, g_strdup(login->hash), login->expires_at};
    backend->recognise(backend->context, call, login->identity);
}

void sign_in_identify(const ApiBackend *backend, const Route *route, Call *call)
{
    const char *token = backend->is_on_network ? http_bearer_token(call->request) : NULL;
    g_autofree char *code = NULL;
    if (is_signing_in(route) && !read_proof(backend, call, &code, &call->error))
        api_resume(call);
    else if (code)
        redeem_code(backend, call, code);
    else if (!is_signing_in(route) && token && logins_is_session_token(token))
        resume_session(backend, call, token);
    else
        backend->identify(backend->context, call);
}

bool sign_in_admit(const Route *route, const Call *call, GError **error)
{
    if (!call->visit.is_browser)
        return true;
    if (!browser_guard_check_call(call->listening, call->request, error))
        return false;
    return g_str_equal(route->method, "GET") || g_str_has_suffix(route->path, "/{id}/cancel") ||
           g_str_equal(route->path, SIGN_IN_PATH "/end") ||
           error_set(error, ERROR_DENIED,
                     "from a browser you can look and cancel; for anything else use 'gpuaas'");
}

bool sign_in_has_lapsed(const Call *call)
{
    return call->visit.session && !logins_is_live(call->listening->logins, call->visit.session);
}

void sign_in_clear(Visit *visit)
{
    g_free(visit->session);
    g_free(visit->cluster_token);
}
