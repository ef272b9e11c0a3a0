/* Points a libcurl handle at the API server: address, trust, proxy and credential. */
#include <string.h>

#include "kubeapi/blocking.h"

struct KubeWire {
    struct curl_slist *connect_to;
};

static void set_pem(CURL *handle, CURLoption option, char *pem)
{
    struct curl_blob blob = {pem, strlen(pem), CURL_BLOB_COPY};
    curl_easy_setopt(handle, option, &blob);
}

static void set_trust(CURL *handle, const KubeConfig *config)
{
    curl_easy_setopt(handle, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    if (!config->authority_pem)
        return;
    /* Otherwise the system's authorities would be trusted as well. */
    curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    set_pem(handle, CURLOPT_CAINFO_BLOB, config->authority_pem);
}

static void set_credential(CURL *handle, const KubeCredential *credential)
{
    if (credential->token) {
        curl_easy_setopt(handle, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(handle, CURLOPT_XOAUTH2_BEARER, credential->token);
    }
    if (credential->certificate_pem) {
        set_pem(handle, CURLOPT_SSLCERT_BLOB, credential->certificate_pem);
        set_pem(handle, CURLOPT_SSLKEY_BLOB, credential->key_pem);
        /* Or OpenSSL would ask the terminal for an encrypted key's password. */
        curl_easy_setopt(handle, CURLOPT_KEYPASSWD, "");
    }
}

/* As kubectl does: proxy-url always, else HTTPS_PROXY and NO_PROXY, but never for loopback. */
static void set_proxy(CURL *handle, const char *proxy_url, const char *host)
{
    bool is_loopback = strcmp(host, "localhost") == 0 || strcmp(host, "::1") == 0 ||
                       (g_str_has_prefix(host, "127.") && g_hostname_is_ip_address(host));
    if (!proxy_url) {
        if (is_loopback)
            curl_easy_setopt(handle, CURLOPT_PROXY, "");
        return;
    }
    g_autoptr(GString) url = g_string_new(proxy_url);
    g_string_replace(url, "socks5://", "socks5h://", 1); /* the proxy resolves the name */
    curl_easy_setopt(handle, CURLOPT_PROXY, url->str);
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
}

/* libcurl checks the certificate against the URL's host, so tls-server-name goes there, and the
 * connection is diverted to the real one. */
static char *divert(KubeWire *wire, CURL *handle, GUri *server, const char *name)
{
    const char *host = g_uri_get_host(server);
    g_autofree char *rule =
        strchr(host, ':') ? g_strdup_printf("::[%s]:", host) : g_strdup_printf("::%s:", host);
    wire->connect_to = curl_slist_append(NULL, rule);
    curl_easy_setopt(handle, CURLOPT_CONNECT_TO, wire->connect_to);
    return g_uri_join(G_URI_FLAGS_ENCODED, "https", NULL, name, g_uri_get_port(server),
                      g_uri_get_path(server), NULL, NULL);
}

KubeWire *kube_wire_create(CURL *handle, const KubeConfig *config, const KubeCredential *credential,
                           const char *path)
{
    KubeWire *wire = g_new0(KubeWire, 1);
    g_autoptr(GUri) server = g_uri_parse(config->server, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *base = server && config->tls_server_name
                                ? divert(wire, handle, server, config->tls_server_name)
                                : g_strdup(config->server);
    g_autofree char *url = g_strconcat(base, path, NULL);
    curl_easy_setopt(handle, CURLOPT_URL, url);
    set_trust(handle, config);
    set_proxy(handle, config->proxy_url, server ? g_uri_get_host(server) : "");
    set_credential(handle, credential);
    return wire;
}

void kube_wire_destroy(KubeWire *wire)
{
    if (!wire)
        return;
    curl_slist_free_all(wire->connect_to);
    g_free(wire);
}
