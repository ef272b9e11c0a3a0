#include "kubeapi/credential.h"

#include "input/file.h"
#include "kubeapi/plugin.h"

/* The kubelet replaces a token at least two minutes before it expires. */
#define REREAD_MS MINUTE_MS

static bool load(const char *text, const char *path, char **into, Millis *lasts_ms, GError **error)
{
    if (!path) {
        *into = g_strdup(text);
        return true;
    }
    *lasts_ms = REREAD_MS;
    *into = file_read_text(path, KUBE_MOST_FILE_MIB, error);
    return *into != NULL;
}

static bool load_all(const KubeConfig *config, KubeCredential *credential, GError **error)
{
    Millis *lasts_ms = &credential->lasts_ms;
    return load(config->token, config->token_file, &credential->token, lasts_ms, error) &&
           load(config->certificate_pem, config->certificate_file, &credential->certificate_pem,
                lasts_ms, error) &&
           load(config->key_pem, config->key_file, &credential->key_pem, lasts_ms, error);
}

/* It goes into a header, where a line break would start another. */
static bool tidy_token(char *token, const char *origin, GError **error)
{
    const char *at = g_strstrip(token);
    while (g_ascii_isgraph(*at))
        at++;
    return (*token && !*at) ||
           error_set(error, ERROR_INPUT, "the token from %s must be one word of ASCII", origin);
}

KubeCredential *kube_credential_fetch(const KubeConfig *config, bool interactive, GError **error)
{
    g_autoptr(KubeCredential) credential = g_new0(KubeCredential, 1);
    credential->lasts_ms = NEVER;
    if (!(config->plugin.command ? kube_plugin_run(config, interactive, credential, error)
                                 : load_all(config, credential, error)))
        return NULL;
    const char *origin = config->token_file ? config->token_file : "the kubeconfig";
    if (credential->token && !tidy_token(credential->token, origin, error))
        return NULL;
    return g_steal_pointer(&credential);
}

void kube_credential_destroy(KubeCredential *credential)
{
    if (!credential)
        return;
    g_free(credential->token);
    g_free(credential->certificate_pem);
    g_free(credential->key_pem);
    g_free(credential);
}
