/* The plugin writes to memory files, not pipes: it can't block on us, and a helper that it leaves
 * running (a browser, an agent) can't keep us waiting for the end of its output. */
#include "kubeapi/plugin.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "kubeapi/timing.h"

#define PATIENCE_MS MINUTE_MS
#define EARLY_RENEWAL_MS (10 * SECOND_MS)

enum {
    MOST_OUTPUT_BYTES = 1 << 20,
    MOST_COMPLAINT_BYTES = 500,
};

static json_t *describe_cluster(const KubeConfig *config)
{
    const char *pem = config->authority_pem;
    g_autofree char *authority = pem ? g_base64_encode((const guchar *)pem, strlen(pem)) : NULL;
    return json_pack("{s:s, s:s*, s:s*, s:s*}", "server", config->server, "tls-server-name",
                     config->tls_server_name, "proxy-url", config->proxy_url,
                     "certificate-authority-data", authority);
}

static char **make_environment(const KubeConfig *config, bool on_terminal)
{
    char **env = g_get_environ();
    for (char **variable = config->plugin.env; *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        env = g_environ_setenv(env, parts[0], parts[1], true);
    }
    g_autoptr(json_t) question =
        json_pack("{s:s, s:s, s:{s:b, s:o*}}", "apiVersion", config->plugin.api_version, "kind",
                  "ExecCredential", "spec", "interactive", on_terminal, "cluster",
                  config->plugin.wants_cluster ? describe_cluster(config) : NULL);
    g_autofree char *text = json_dumps(question, JSON_COMPACT);
    return g_environ_setenv(env, "KUBERNETES_EXEC_INFO", text, true);
}

static bool has_printed_too_much(int out, int err)
{
    return MAX(lseek(out, 0, SEEK_CUR), lseek(err, 0, SEEK_CUR)) > MOST_OUTPUT_BYTES;
}

/* False if it took too long, or printed too much. */
static bool await_exit(GPid pid, int out, int err, Millis deadline, int *status)
{
    while (waitpid(pid, status, WNOHANG) == 0) {
        if (timing_now() >= deadline || has_printed_too_much(out, err)) {
            kill(pid, SIGKILL);
            waitpid(pid, status, 0);
            return false;
        }
        g_usleep(5000);
    }
    return !has_printed_too_much(out, err);
}

static char *read_start(int file, size_t most_bytes)
{
    char *text = g_malloc(most_bytes + 1);
    ssize_t length = pread(file, text, most_bytes, 0);
    text[MAX(length, 0)] = '\0';
    return g_strstrip(text);
}

static bool execute(const KubeConfig *config, bool interactive, int out, int err, GError **error)
{
    const KubePlugin *plugin = &config->plugin;
    bool on_terminal = interactive && plugin->wants_terminal && isatty(STDIN_FILENO);
    if (plugin->needs_terminal && !on_terminal)
        return error_set(error, ERROR_FAILED, "it needs a terminal (interactiveMode: Always)");
    g_auto(GStrv) env = make_environment(config, on_terminal);
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        (on_terminal ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    GPid pid;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_fds(NULL, plugin->command, env, flags, NULL, NULL, &pid, -1, out,
                                interactive ? -1 : err, &cause))
        return error_set(error, ERROR_FAILED, "%s; %s", cause->message,
                         plugin->install_hint ? plugin->install_hint : "install it on PATH");
    int status = 0;
    if (!await_exit(pid, out, err, interactive ? NEVER : timing_now() + PATIENCE_MS, &status))
        return error_set(error, ERROR_FAILED, "it took over a minute, or printed over 1 MiB");
    if (g_spawn_check_wait_status(status, &cause))
        return true;
    g_autofree char *said = read_start(err, MOST_COMPLAINT_BYTES);
    return error_set(error, ERROR_FAILED, "%s", *said ? said : cause->message);
}

static char *copy_field(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text ? g_strdup(text) : NULL;
}

/* No error quotes the answer, which is a secret. */
static bool read_answer(int out, const char *api_version, KubeCredential *credential,
                        GError **error)
{
    g_autofree char *text = read_start(out, MOST_OUTPUT_BYTES);
    g_autoptr(json_t) answer = json_loads(text, 0, NULL);
    if (g_strcmp0(json_string_value(json_object_get(answer, "apiVersion")), api_version) != 0)
        return error_set(error, ERROR_FAILED, "it must print an ExecCredential of %s, in JSON",
                         api_version);
    const json_t *status = json_object_get(answer, "status");
    credential->token = copy_field(status, "token");
    credential->certificate_pem = copy_field(status, "clientCertificateData");
    credential->key_pem = copy_field(status, "clientKeyData");
    if (!credential->certificate_pem != !credential->key_pem ||
        !(credential->token || credential->key_pem))
        return error_set(error, ERROR_FAILED, "it gave neither a token nor a certificate and key");

    g_autofree char *expiry = copy_field(status, "expirationTimestamp");
    if (!expiry)
        return true;
    g_autoptr(GDateTime) at = g_date_time_new_from_iso8601(expiry, NULL);
    if (!at)
        return error_set(error, ERROR_FAILED, "its expirationTimestamp is not an RFC 3339 time");
    Millis left = g_date_time_to_unix(at) * SECOND_MS - g_get_real_time() / 1000;
    credential->lasts_ms = MAX(left - EARLY_RENEWAL_MS, left / 2);
    return true;
}

/* It can't grow: a child of the plugin that prints for ever would otherwise fill the memory, even
 * after the plugin has been killed. */
static int create_output_file(const char *name)
{
    int file = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file >= 0 && (ftruncate(file, (off_t)2 * MOST_OUTPUT_BYTES) != 0 ||
                      fcntl(file, F_ADD_SEALS, F_SEAL_GROW) != 0)) {
        close(file);
        return -1;
    }
    return file;
}

bool kube_plugin_run(const KubeConfig *config, bool interactive, KubeCredential *credential,
                     GError **error)
{
    int out = create_output_file("plugin-out");
    int err = create_output_file("plugin-err");
    bool done = out < 0 || err < 0
                    ? error_set_errno(error, ERROR_FAILED, "cannot make a file for its output")
                    : execute(config, interactive, out, err, error) &&
                          read_answer(out, config->plugin.api_version, credential, error);
    if (out >= 0)
        close(out);
    if (err >= 0)
        close(err);
    if (!done)
        g_prefix_error(error,
                       "the kubeconfig's exec plugin %s failed: ", config->plugin.command[0]);
    return done;
}
