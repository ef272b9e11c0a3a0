#include "service/browser_guard.h"

#include <string.h>

/* In lower case, without a port, brackets or a last dot. NULL if it has no host. */
static char *host_of(const char *url)
{
    g_autofree char *host = NULL;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL))
        return NULL;
    return g_ascii_strdown(host, (gssize)strlen(host) - g_str_has_suffix(host, "."));
}

static bool was_given(const Listening *listening, const char *name)
{
    return name && g_strv_contains((const char *const *)listening->host_names, name);
}

bool browser_guard_check_host(const Listening *listening, HttpRequest *request, GError **error)
{
    const char *header = http_header(request, "Host");
    if (!header) /* a browser always sends one */
        return true;
    g_autofree char *url = g_strconcat("http://", header, NULL);
    g_autofree char *name = strpbrk(header, "/@?#") ? NULL : host_of(url);
    if (name && (g_hostname_is_ip_address(name) || g_str_equal(name, "localhost") ||
                 g_ascii_strcasecmp(name, g_get_host_name()) == 0 || was_given(listening, name)))
        return true;
    return error_set(error, ERROR_DENIED,
                     "this service does not go by the name '%.200s'; if it should, the admin adds "
                     "that to --host-names",
                     name ? name : header);
}

/* Browsers send Sec-Fetch-Site only to HTTPS and to loopback. A proxy may have changed Host. */
static bool is_from_own_page(const Listening *listening, HttpRequest *request)
{
    const char *site = http_header(request, "Sec-Fetch-Site");
    if (site)
        return g_str_equal(site, "same-origin") || g_str_equal(site, "none");
    const char *origin = http_header(request, "Origin");
    if (!origin)
        return true;
    const char *authority = strstr(origin, "://");
    if (authority && g_strcmp0(authority + strlen("://"), http_header(request, "Host")) == 0)
        return true;
    g_autofree char *root = g_strconcat(origin, "/", NULL);
    return listening->dashboard_url && g_str_has_prefix(listening->dashboard_url, root);
}

/* Another site can't send this type without asking first, and is never told yes. */
static bool is_json(HttpRequest *request)
{
    const char *type = http_header(request, "Content-Type");
    g_autofree char *media = type ? g_strndup(type, strcspn(type, "; ")) : NULL;
    return media && g_ascii_strcasecmp(media, "application/json") == 0;
}

bool browser_guard_check_call(const Listening *listening, HttpRequest *request, GError **error)
{
    if (!browser_guard_check_host(listening, request, error))
        return false;
    if (!is_from_own_page(listening, request))
        return error_set(error, ERROR_DENIED,
                         "this request comes from another site; only the dashboard's own page may "
                         "call the service from a browser");
    return g_str_equal(http_method(request), "GET") || is_json(request) ||
           error_set(error, ERROR_DENIED,
                     "a POST from a browser must have 'Content-Type: application/json'");
}

/* Every browser sends this header, and a script can't take it away. */
bool browser_guard_check_probe(const Listening *listening, HttpRequest *request, GError **error)
{
    return !http_header(request, "Accept-Language") ||
           browser_guard_check_host(listening, request, error);
}
