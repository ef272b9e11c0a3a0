#include "kubeauth/proxy.h"

#include <string.h>

#include "input/file.h"

#define SECRET_HEADER "Gpuaas-Proxy-Secret"
#define USUAL_USER_HEADER "X-Forwarded-User"
#define BASIC "Basic "

enum {
    LEAST_SECRET_BYTES = 16
};

bool proxy_is_on(const ProxyOptions *proxy)
{
    return proxy->secret_path || proxy->ca_path;
}

static char *read_secret(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, 1, error);
    if (!text)
        return NULL;
    if (strlen(g_strstrip(text)) >= LEAST_SECRET_BYTES && !strchr(text, '\n'))
        return g_steal_pointer(&text);
    file_fail(error, path, 1,
              "the proxy's secret must be one line of at least %d characters, as from 'openssl "
              "rand -hex 24'",
              LEAST_SECRET_BYTES);
    return NULL;
}

static bool check_header_name(const char *option, const char *name, GError **error)
{
    return !name || (*name && !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")]) ||
           error_set(error, ERROR_INPUT, "%s takes the name of a header; not '%s'", option, name);
}

bool proxy_check(const ProxyOptions *proxy, GError **error)
{
    if (!proxy->ca_path != !proxy->name)
        return error_set(error, ERROR_INPUT,
                         "give both --proxy-ca and --proxy-name, or anyone with a certificate of "
                         "that authority could be any user");
    if (!proxy_is_on(proxy) &&
        (proxy->user_header || proxy->groups_header || proxy->groups_separator || proxy->prefix))
        return error_set(error, ERROR_INPUT,
                         "a proxy must prove itself; give --proxy-secret-file or --proxy-ca");
    if (proxy->groups_separator && !*proxy->groups_separator)
        return error_set(error, ERROR_INPUT, "--proxy-groups-separator cannot be empty");
    g_autofree char *secret = proxy->secret_path ? read_secret(proxy->secret_path, error) : NULL;
    return (secret || !proxy->secret_path) &&
           check_header_name("--proxy-user-header", proxy->user_header, error) &&
           check_header_name("--proxy-groups-header", proxy->groups_header, error);
}

/* Some proxies can add a password more easily than a header. */
static char *offered_secret(HttpRequest *request)
{
    const char *basic = http_header(request, "Authorization");
    if (http_header(request, SECRET_HEADER) || !basic ||
        g_ascii_strncasecmp(basic, BASIC, strlen(BASIC)) != 0)
        return g_strdup(http_header(request, SECRET_HEADER));
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(basic + strlen(BASIC), &length);
    g_autofree char *pair = g_strndup((const char *)bytes, length);
    const char *colon = pair ? strchr(pair, ':') : NULL;
    return colon ? g_strdup(colon + 1) : NULL;
}

/* The file is read each time, since secrets rotate. Comparing hashes tells nothing by its time. */
static bool knows_secret(const char *path, HttpRequest *request, GError **error)
{
    g_autofree char *offered = offered_secret(request);
    g_autofree char *secret = offered ? read_secret(path, NULL) : NULL;
    if (offered && !secret)
        return error_set(
            error, ERROR_UNAVAILABLE,
            "the service's --proxy-secret-file is missing or holds no secret; tell the admin");
    if (!secret)
        return false;
    g_autofree char *one = g_compute_checksum_for_string(G_CHECKSUM_SHA256, offered, -1);
    g_autofree char *other = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    return g_str_equal(one, other);
}

static bool proves_itself(const ProxyOptions *proxy, HttpRequest *request, GError **error)
{
    g_autofree char *certified = proxy->name ? http_certified_name(request) : NULL;
    return (certified && g_str_equal(certified, proxy->name)) ||
           (proxy->secret_path && knows_secret(proxy->secret_path, request, error));
}

static json_t *prefixed(const ProxyOptions *proxy, const char *name)
{
    g_autofree char *whole = g_strconcat(proxy->prefix ? proxy->prefix : "", name, NULL);
    return json_text(whole);
}

static json_t *list_groups(const ProxyOptions *proxy, HttpRequest *request)
{
    json_t *groups = json_pack("[s]", "system:authenticated");
    if (!proxy->groups_header)
        return groups;
    g_auto(GStrv) lines = http_header_values(request, proxy->groups_header);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) names =
            g_strsplit(*line, proxy->groups_separator ? proxy->groups_separator : ",", -1);
        for (char **name = names; *name; name++)
            if (*g_strstrip(*name))
                json_array_append_new(groups, prefixed(proxy, *name));
    }
    return groups;
}

json_t *proxy_identify(const ProxyOptions *proxy, HttpRequest *request, GError **error)
{
    const char *header = proxy->user_header ? proxy->user_header : USUAL_USER_HEADER;
    g_auto(GStrv) users = http_header_values(request, header);
    if (!proxy_is_on(proxy) || !users[0])
        return NULL;
    GError *fault = NULL;
    bool is_proxy = proves_itself(proxy, request, &fault);
    if (fault)
        g_propagate_error(error, fault);
    else if (!is_proxy)
        error_set(error, ERROR_UNIDENTIFIED,
                  "%s is believed only from the proxy, and this request has neither its secret nor "
                  "its certificate",
                  header);
    else if (users[1] || !*users[0] || !g_utf8_validate(users[0], -1, NULL))
        error_set(error, ERROR_UNIDENTIFIED, "the proxy must send one %s, with a name in UTF-8",
                  header);
    else
        return json_pack("{so so}", "user", prefixed(proxy, users[0]), "groups",
                         list_groups(proxy, request));
    return NULL;
}
