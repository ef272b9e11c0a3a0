/* --listen and its certificate, the same on every backend. */
#pragma once

#include "service/state_dir.h"
#include "service/tcp.h"
#include "service/tls.h"

/* Any may be NULL. */
typedef struct {
    const char *listen;
    const char *tls_cert_path;
    const char *tls_key_path;
} ListenOptions;

bool listening_check(const ListenOptions *options, GError **error);

/* Without a certificate, loopback gets plain HTTP, which leaves *tls NULL, and any other address
 * the state folder's self-signed one. */
bool listening_open(struct event_base *loop, const StateDir *state, const ListenOptions *options,
                    TcpListener *listener, Tls **tls, GError **error);
