/* The TCP listener of --listen. */
#pragma once

#include "base/error.h"

typedef struct {
    int socket; /* non-blocking */
    int port;   /* the kernel's choice, if 0 was asked for */
    bool is_loopback;
    bool is_wildcard;
    char host[64]; /* as a URL has it */
} TcpListener;

/* `address` is such as 127.0.0.1:8080, localhost:8080, [::1]:8080, or :8443 for every address.
 * `option` is the flag that gave it, for errors. */
bool tcp_listen(const char *option, const char *address, TcpListener *listener, GError **error);
