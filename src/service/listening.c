#include "service/listening.h"

#include <string.h>
#include <unistd.h>

#include "base/quantity.h"
#include "service/log.h"

#define USUAL_ADDRESS "127.0.0.1:9470"
#define ANY_FREE_PORT "127.0.0.1:0"
#define USUAL_SESSION_LIFE "12h"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789.-_"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listening, listening_close)

static bool read_host_names(const char *list, GStrvBuilder *names, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(list ? list : "", -1);
    g_auto(GStrv) given = g_strsplit(lower, ",", -1);
    for (char **name = given; *name; name++) {
        if (!*g_strstrip(*name) || (*name)[strspn(*name, NAME_LETTERS)])
            return error_set(error, ERROR_INPUT,
                             "--host-names takes names without a scheme or a port, such as "
                             "gpus.example.org,gpus; not '%s'",
                             *name);
        g_strv_builder_add(names, *name);
    }
    return true;
}

static bool read_dashboard_url(const char *text, Listening *listening, GStrvBuilder *names,
                               GError **error)
{
    if (!text)
        return true;
    g_autoptr(GUri) url = g_uri_parse(text, G_URI_FLAGS_NONE, NULL);
    if (!url || !g_strv_contains((const char *[]){"http", "https", NULL}, g_uri_get_scheme(url)) ||
        !g_uri_get_host(url) || !*g_uri_get_host(url) || g_uri_get_userinfo(url) ||
        g_uri_get_query(url) || g_uri_get_fragment(url))
        return error_set(error, ERROR_INPUT,
                         "--dashboard-url takes the address that users open, such as "
                         "https://gpus.example.org/; not '%s'",
                         text);
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(url), -1);
    g_strv_builder_add(names, host);
    listening->dashboard_url = g_strconcat(text, g_str_has_suffix(text, "/") ? "" : "/", NULL);
    return true;
}

static bool read_session_life(const char *text, Millis *life, GError **error)
{
    if (quantity_parse_duration(text ? text : USUAL_SESSION_LIFE, life, NULL) &&
        *life >= SECOND_MS && *life <= 30 * DAY_MS)
        return true;
    return error_set(error, ERROR_INPUT,
                     "--session-life takes a time from 1s to 30d, such as 8h; not '%s'", text);
}

/* One that doesn't listen yet. */
static Listening *read_options(const ListenOptions *options, GError **error)
{
    g_autoptr(Listening) listening = g_new0(Listening, 1);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    if (!read_host_names(options->host_names, names, error) ||
        !read_dashboard_url(options->dashboard_url, listening, names, error) ||
        !read_session_life(options->session_life, &listening->session_life, error))
        return NULL;
    listening->host_names = g_strv_builder_end(names);
    return g_steal_pointer(&listening);
}

bool listening_is_wanted(const ListenOptions *options, bool by_default)
{
    return options->listen ? !g_str_equal(options->listen, LISTEN_NOWHERE) : by_default;
}

bool listening_check(const ListenOptions *options, bool by_default, GError **error)
{
    if (!options->tls_cert_path != !options->tls_key_path)
        return error_set(error, ERROR_INPUT, "give both --tls-cert and --tls-key, or neither");
    const char *given = options->tls_cert_path   ? "--tls-cert"
                        : options->host_names    ? "--host-names"
                        : options->dashboard_url ? "--dashboard-url"
                        : options->session_life  ? "--session-life"
                                                 : NULL;
    if (given && !listening_is_wanted(options, by_default))
        return error_set(error, ERROR_INPUT, "%s is for a listener; add --listen ADDRESS:PORT",
                         given);
    g_autoptr(Listening) trial = read_options(options, error);
    return trial != NULL;
}

static Tls *secure(struct event_base *loop, const StateDir *state, const ListenOptions *options,
                   GError **error)
{
    if (options->tls_cert_path)
        return tls_create(loop, options->tls_cert_path, options->tls_key_path, error);
    g_autofree char *own = state_dir_certificate_path(state);
    return tls_ensure_self_signed(own, error) ? tls_create(loop, own, own, error) : NULL;
}

static bool take_port(const char *address, TcpListener *tcp, GError **error)
{
    if (address)
        return tcp_listen("--listen", address, tcp, error);
    return tcp_listen("--listen", USUAL_ADDRESS, tcp, NULL) ||
           tcp_listen("--listen", ANY_FREE_PORT, tcp, error);
}

Listening *listening_open(struct event_base *loop, const StateDir *state,
                          const ListenOptions *options, GError **error)
{
    g_autoptr(Listening) listening = read_options(options, error);
    if (!listening || !take_port(options->listen, &listening->tcp, error))
        return NULL;
    bool needs_tls = options->tls_cert_path || !listening->tcp.is_loopback;
    listening->tls = needs_tls ? secure(loop, state, options, error) : NULL;
    if (needs_tls && !listening->tls) {
        close(listening->tcp.socket);
        return NULL;
    }
    g_autofree char *sessions = g_build_filename(state_dir_path(state), "sessions.json", NULL);
    listening->logins = logins_open(sessions);
    return g_steal_pointer(&listening);
}

void listening_close(Listening *listening)
{
    if (!listening)
        return;
    logins_close(listening->logins);
    tls_destroy(listening->tls);
    g_strfreev(listening->host_names);
    g_free(listening->dashboard_url);
    g_free(listening);
}

void listening_announce(const Listening *listening)
{
    log_line("listening on %s://%s:%d", listening->tls ? "https" : "http", listening->tcp.host,
             listening->tcp.port);
}
