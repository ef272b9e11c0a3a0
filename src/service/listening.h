/* The service's place on the network, the same on every backend: --listen, its certificate, the
 * names that it goes by, and who has signed in there. */
#pragma once

#include "service/logins.h"
#include "service/state_dir.h"
#include "service/tcp.h"
#include "service/tls.h"

#define LISTEN_NOWHERE "none"

/* Any may be NULL. */
typedef struct {
    const char *listen;
    const char *tls_cert_path;
    const char *tls_key_path;
    const char *host_names;
    const char *dashboard_url;
    const char *session_life;
} ListenOptions;

typedef struct Listening {
    TcpListener tcp;     /* whoever accepts on its socket closes that */
    Tls *tls;            /* NULL for plain HTTP */
    GStrv host_names;    /* those that the admin gave, in lower case */
    char *dashboard_url; /* as the admin gave it, ending in a slash; or NULL */
    Logins *logins;
    Millis session_life;
} Listening;

/* `by_default`: whether there is a listener without --listen. */
bool listening_is_wanted(const ListenOptions *options, bool by_default);
bool listening_check(const ListenOptions *options, bool by_default, GError **error);

/* With no address it takes the usual port of loopback, or else a free one. Without a certificate,
 * loopback gets plain HTTP, and any other address the state folder's self-signed one. */
Listening *listening_open(struct event_base *loop, const StateDir *state,
                          const ListenOptions *options, GError **error);
void listening_close(Listening *listening);

void listening_announce(const Listening *listening);
