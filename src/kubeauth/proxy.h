/* An authenticating proxy in front of the dashboard. Its word on who is calling counts only when it
 * proves itself, by a shared secret or a client certificate. */
#pragma once

#include "service/http.h"

/* The flags of `gpuaas serve`; NULL if not given. */
typedef struct {
    const char *secret_path;
    const char *ca_path;
    const char *name; /* in its certificate */
    const char *user_header;
    const char *groups_header;
    const char *groups_separator;
    const char *prefix;
} ProxyOptions;

bool proxy_is_on(const ProxyOptions *proxy);
bool proxy_check(const ProxyOptions *proxy, GError **error);

/* The user and groups that it vouches for. NULL with no error if the request names nobody. */
json_t *proxy_identify(const ProxyOptions *proxy, HttpRequest *request, GError **error);
