#include "kubeapi/config.h"

#include <string.h>

#include "input/file.h"

KubeConfig *kube_config_in_cluster(const char *directory, GError **error)
{
    const char *host = g_getenv("KUBERNETES_SERVICE_HOST");
    const char *port = g_getenv("KUBERNETES_SERVICE_PORT");
    if (!host || !*host || !port || !*port) {
        error_set(error, ERROR_INPUT,
                  "this is not a pod: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not "
                  "set; outside a cluster, use --kubeconfig");
        return NULL;
    }
    g_autoptr(KubeConfig) config = g_new0(KubeConfig, 1);
    config->server = strchr(host, ':') ? g_strdup_printf("https://[%s]:%s", host, port)
                                       : g_strdup_printf("https://%s:%s", host, port);
    config->token_file = g_canonicalize_filename("token", directory);
    g_autofree char *authority = g_build_filename(directory, "ca.crt", NULL);
    g_autofree char *namespace = g_build_filename(directory, "namespace", NULL);
    if (!(config->authority_pem = file_read_text(authority, KUBE_MOST_FILE_MIB, error)) ||
        !(config->namespace = file_read_text(namespace, KUBE_MOST_FILE_MIB, error))) {
        g_prefix_error(error, "the pod needs automountServiceAccountToken: ");
        return NULL;
    }
    g_strstrip(config->namespace);
    return g_steal_pointer(&config);
}

void kube_config_destroy(KubeConfig *config)
{
    if (!config)
        return;
    g_free(config->context);
    g_free(config->namespace);
    g_free(config->server);
    g_free(config->tls_server_name);
    g_free(config->proxy_url);
    g_free(config->authority_pem);
    g_free(config->token);
    g_free(config->token_file);
    g_free(config->certificate_pem);
    g_free(config->certificate_file);
    g_free(config->key_pem);
    g_free(config->key_file);
    g_strfreev(config->plugin.command);
    g_strfreev(config->plugin.env);
    g_free(config->plugin.api_version);
    g_free(config->plugin.install_hint);
    g_free(config);
}
