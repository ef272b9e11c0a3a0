#include "service/listening.h"

#include <unistd.h>

#include "service/log.h"

bool listening_check(const ListenOptions *options, GError **error)
{
    if (!options->tls_cert_path != !options->tls_key_path)
        return error_set(error, ERROR_INPUT, "give both --tls-cert and --tls-key, or neither");
    if (options->tls_cert_path && !options->listen)
        return error_set(error, ERROR_INPUT,
                         "--tls-cert is for a listener; add --listen ADDRESS:PORT");
    return true;
}

static Tls *secure(struct event_base *loop, const StateDir *state, const ListenOptions *options,
                   GError **error)
{
    if (options->tls_cert_path)
        return tls_create(loop, options->tls_cert_path, options->tls_key_path, error);
    g_autofree char *own = state_dir_certificate_path(state);
    return tls_ensure_self_signed(own, error) ? tls_create(loop, own, own, error) : NULL;
}

bool listening_open(struct event_base *loop, const StateDir *state, const ListenOptions *options,
                    TcpListener *listener, Tls **tls, GError **error)
{
    if (!tcp_listen(options->listen, listener, error))
        return false;
    bool needs_tls = options->tls_cert_path || !listener->is_loopback;
    *tls = needs_tls ? secure(loop, state, options, error) : NULL;
    if (needs_tls && !*tls) {
        close(listener->socket);
        return false;
    }
    log_line("listening on %s://%s:%d", *tls ? "https" : "http", listener->host, listener->port);
    return true;
}
