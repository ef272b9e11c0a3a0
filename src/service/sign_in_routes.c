#include "service/sign_in_routes.h"

#include "service/clock.h"
#include "service/listening.h"
#include "service/log.h"

enum {
    CODE_LIFE_MS = 5 * 60 * 1000 /* time enough to forward a port */
};

static json_t *list_teams(const Call *call)
{
    const Policy *policy = service_policy(call->service);
    json_t *teams = json_array();
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++) {
        const char *name = policy_team(policy, id)->name;
        if (id != policy->each_user && access_is_of_team(&call->caller, name))
            json_array_append_new(teams, json_text(name));
    }
    return teams;
}

static json_t *describe(const Call *call, Millis expires_at)
{
    return json_pack("{so sb so ss so}", "user", json_text(call->caller.user), "admin",
                     access_is_admin(&call->caller), "teams", list_teams(call), "backend",
                     call->backend, "expires_at", json_seconds(expires_at));
}

json_t *sign_in_routes_show(void *context G_GNUC_UNUSED, Call *call, GError **error G_GNUC_UNUSED)
{
    return describe(call, call->visit.session ? call->visit.expires_at : NEVER);
}

static bool check_listening(const Call *call, GError **error)
{
    return call->listening ||
           error_set(error, ERROR_INPUT,
                     "this service has no dashboard, as it listens on no port; the admin can give "
                     "'gpuaas serve' --listen 127.0.0.1:9470");
}

static char *find_address(const Listening *listening)
{
    const TcpListener *tcp = &listening->tcp;
    if (listening->dashboard_url)
        return g_strdup(listening->dashboard_url);
    return g_strdup_printf("%s://%s:%d/", listening->tls ? "https" : "http",
                           tcp->is_wildcard ? g_get_host_name() : tcp->host, tcp->port);
}

static const char *describe_reach(const Listening *listening)
{
    if (listening->dashboard_url)
        return "published";
    return listening->tcp.is_loopback ? "loopback" : "network";
}

json_t *sign_in_routes_make_link(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    const Listening *listening = call->listening;
    if (!check_listening(call, error))
        return NULL;
    if (!call->caller.identity) {
        error_set(error, ERROR_DENIED,
                  "a link is for a user of the cluster; use 'kubectl gpuaas web'");
        return NULL;
    }
    Millis expires_at = clock_now() + MIN(CODE_LIFE_MS, listening->session_life);
    g_autofree char *code = logins_add(listening->logins, LOGIN_CODE, call->caller.user,
                                       call->caller.identity, expires_at, error);
    if (!code)
        return NULL;
    g_autofree char *address = find_address(listening);
    g_autofree char *url = g_strconcat(address, "#/sign-in?code=", code, NULL);
    return json_pack("{so ss so so ss so si}", "url", json_text(url), "code", code, "user",
                     json_text(call->caller.user), "expires_at", json_seconds(expires_at), "reach",
                     describe_reach(listening), "host", json_text(g_get_host_name()), "port",
                     listening->tcp.port);
}

json_t *sign_in_routes_begin(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    Millis expires_at = clock_now() + call->listening->session_life;
    g_autoptr(json_t) session = describe(call, expires_at);
    if (access_is_in_doubt(&call->caller))
        return NULL;
    g_autofree char *token = logins_add(call->listening->logins, LOGIN_SESSION, call->caller.user,
                                        call->caller.identity, expires_at, error);
    if (!token)
        return NULL;
    log_line("%s has signed in to the dashboard", call->caller.user);
    json_object_set_new(session, "token", json_string(token));
    return g_steal_pointer(&session);
}

static bool check_may_sign_others_out(const Call *call, GError **error)
{
    if (call->visit.is_browser)
        return error_set(error, ERROR_DENIED, "from a browser you can sign out only yourself");
    return access_check_admin(&call->caller, "sign another user out", error);
}

json_t *sign_in_routes_end(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(json_t) body = check_listening(call, error) ? http_body(call->request, error) : NULL;
    const char *user = NULL;
    if (!body)
        return NULL;
    if (json_unpack(body, "{s?s !}", "user", &user) != 0) {
        error_set(error, ERROR_INPUT, "send nothing, or only the string 'user'");
        return NULL;
    }
    if (user && !g_str_equal(user, call->caller.user) && !check_may_sign_others_out(call, error))
        return NULL;
    Logins *logins = call->listening->logins;
    const char *whose = user ? user : call->caller.user;
    int ended = call->visit.session && !user ? logins_end(logins, call->visit.session)
                                             : logins_end_user(logins, whose);
    if (ended)
        log_line("%s has ended %d of the dashboard's sessions of %s", call->caller.user, ended,
                 whose);
    return json_pack("{so si}", "user", json_text(whose), "ended", ended);
}
