#include "kube/dcgm_source.h"

#include <string.h>

#include "base/quantity.h"
#include "input/file.h"
#include "kubeapi/exchange.h"

#define DEFAULT_INTERVAL_MS (30 * SECOND_MS)

static bool check_url(const DcgmOptions *options, GError **error)
{
    g_autoptr(GUri) url = g_uri_parse(options->url, G_URI_FLAGS_ENCODED, NULL);
    bool is_secure = url && g_str_equal(g_uri_get_scheme(url), "https");
    if (!url || (!is_secure && !g_str_equal(g_uri_get_scheme(url), "http")) ||
        !g_uri_get_host(url) || !*g_uri_get_host(url) || g_uri_get_userinfo(url) ||
        g_uri_get_query(url) || g_uri_get_fragment(url))
        return error_set(error, ERROR_INPUT,
                         "--prometheus needs a URL such as http://prometheus.monitoring:9090, with "
                         "no password or query");
    return is_secure || (!options->ca_path && !options->token_path) ||
           error_set(error, ERROR_INPUT,
                     "--prometheus-ca and --prometheus-token-file need a URL with https://");
}

static bool read_interval(const char *text, Millis *interval, GError **error)
{
    return !text ||
           (quantity_parse_duration(text, interval, NULL) && *interval && *interval <= HOUR_MS) ||
           error_set(error, ERROR_INPUT,
                     "--prometheus-interval needs a duration above 0 and up to 1h, not '%.40s'",
                     text);
}

static bool read_files(KubeConfig *server, const DcgmOptions *options, GError **error)
{
    if (options->ca_path) {
        server->authority_pem = file_read_text(options->ca_path, KUBE_MOST_FILE_MIB, error);
        if (!server->authority_pem)
            return false;
        if (!strstr(server->authority_pem, "-----BEGIN CERTIFICATE-----"))
            return error_set(error, ERROR_INPUT, "--prometheus-ca: %s holds no certificate in PEM",
                             options->ca_path);
    }
    server->token_file = g_strdup(options->token_path);
    g_autoptr(KubeCredential) credential = kube_credential_fetch(server, false, error);
    return credential != NULL;
}

bool dcgm_source_init(DcgmSource *source, const DcgmOptions *options, GError **error)
{
    *source = (DcgmSource){.interval = DEFAULT_INTERVAL_MS};
    if (!options->url)
        return (!options->ca_path && !options->token_path && !options->interval) ||
               error_set(error, ERROR_INPUT, "say where Prometheus is, with --prometheus URL");
    if (!check_url(options, error) || !read_interval(options->interval, &source->interval, error))
        return false;
    size_t length = strlen(options->url);
    source->server = g_new0(KubeConfig, 1);
    source->server->server = g_strndup(options->url, length - (options->url[length - 1] == '/'));
    return read_files(source->server, options, error);
}

void dcgm_source_clear(DcgmSource *source)
{
    g_clear_pointer(&source->server, kube_config_destroy);
}

static int should_give_up(void *give_up, curl_off_t to_receive G_GNUC_UNUSED,
                          curl_off_t received G_GNUC_UNUSED, curl_off_t to_send G_GNUC_UNUSED,
                          curl_off_t sent G_GNUC_UNUSED)
{
    return g_atomic_int_get((int *)give_up);
}

static json_t *read_answer(const KubeExchange *exchange, GError **error)
{
    int status = kube_exchange_status(exchange);
    g_autoptr(json_t) answer =
        json_loadb(exchange->received->str, exchange->received->len, 0, NULL);
    json_t *series = json_object_get(json_object_get(answer, "data"), "result");
    if (status == 200 && json_is_array(series))
        return json_incref(series);
    const char *cause = json_string_value(json_object_get(answer, "error"));
    if (!cause)
        cause = status == 401 || status == 403 ? "check --prometheus-token-file"
                                               : "that is no query's result; check --prometheus";
    error_set(error, ERROR_FAILED, "Prometheus answered with status %d: %.200s", status, cause);
    return NULL;
}

json_t *dcgm_source_query(const DcgmSource *source, const char *query, int *give_up, GError **error)
{
    /* Each time, since tokens rotate. */
    g_autoptr(KubeCredential) credential = kube_credential_fetch(source->server, false, error);
    if (!credential)
        return NULL;
    g_autofree char *escaped = g_uri_escape_string(query, NULL, FALSE);
    g_autofree char *path = g_strconcat("/api/v1/query?query=", escaped, NULL);
    g_autoptr(KubeExchange) exchange =
        kube_exchange_create(source->server, credential, KUBE_GET, path, NULL, KUBE_TIMEOUT_MS);
    curl_easy_setopt(exchange->handle, CURLOPT_XFERINFOFUNCTION, should_give_up);
    curl_easy_setopt(exchange->handle, CURLOPT_XFERINFODATA, give_up);
    curl_easy_setopt(exchange->handle, CURLOPT_NOPROGRESS, 0L);
    CURLcode result = curl_easy_perform(exchange->handle);
    if (result == CURLE_OK)
        return read_answer(exchange, error);
    /* Not libcurl's details, whose timings would make each failure a new line in the log. */
    error_set(error, ERROR_FAILED, "no answer from Prometheus: %s; check %s",
              curl_easy_strerror(result),
              result == CURLE_PEER_FAILED_VERIFICATION ? "--prometheus-ca" : "--prometheus");
    return NULL;
}
