/* Reads kubeconfig files as kubectl does: the first file to set a name wins, and a relative path
 * starts at the file that holds it. Unknown keys are passed over, since other tools add their own,
 * but one that would change who we are or whom we trust is refused. */
#include <string.h>

#include "base/text.h"
#include "input/document.h"
#include "input/file.h"
#include "kubeapi/config.h"

/* ---- Fields. One that is absent or empty leaves its target NULL. ---- */

static bool is_set(const Value *value)
{
    return value && (value->text ? value->kind == VALUE_TEXT && *value->text : value->count > 0);
}

static bool is_true(const Value *value)
{
    static const char *const words[] = {"true", "yes", "on", "y", NULL};
    g_autofree char *word = value && value->text ? g_ascii_strdown(value->text, -1) : NULL;
    return word && g_strv_contains(words, word);
}

static bool read_text(const Value *map, const char *key, char **text, GError **error)
{
    const Value *value = value_get(map, key);
    if (!is_set(value))
        return true;
    *text = g_strdup(value->text);
    return value_expect(value, VALUE_TEXT, key, "text", error);
}

static void make_absolute(const Value *origin, char **path)
{
    g_autofree char *file = g_canonicalize_filename(origin->path, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *given = *path;
    *path = g_canonicalize_filename(given, folder);
}

static bool read_path(const Value *map, const char *key, char **path, GError **error)
{
    if (!read_text(map, key, path, error))
        return false;
    if (*path)
        make_absolute(map, path);
    return true;
}

/* From KEY-data, or else the path in KEY. */
static bool read_pem(const Value *map, const char *key, char **pem, char **path, GError **error)
{
    g_autofree char *data_key = g_strconcat(key, "-data", NULL);
    g_autofree char *encoded = NULL;
    if (!read_text(map, data_key, &encoded, error))
        return false;
    if (!encoded)
        return read_path(map, key, path, error);
    size_t length;
    g_autofree char *decoded = (char *)g_base64_decode(encoded, &length);
    *pem = g_strndup(decoded, length);
    return (*pem && strstr(*pem, "-----BEGIN ")) ||
           value_fail(value_get(map, data_key), error, "%s must be a PEM file in base64", data_key);
}

/* ---- Clusters and users ---- */

static bool read_server(const Value *cluster, KubeConfig *config, GError **error)
{
    g_autofree char *given = NULL;
    if (!read_text(cluster, "server", &given, error))
        return false;
    if (!given)
        return value_fail(cluster, error, "the cluster has no server; add server: https://HOST");
    config->server = g_strconcat(strstr(given, "://") ? "" : "https://", given, NULL);
    for (char *last = strchr(config->server, '\0') - 1; *last == '/'; last--)
        *last = '\0';
    g_autoptr(GUri) uri = g_uri_parse(config->server, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !g_str_has_prefix(config->server, "https://") || !*g_uri_get_host(uri) ||
        g_uri_get_userinfo(uri) || g_uri_get_query(uri) || g_uri_get_fragment(uri))
        return value_fail(value_get(cluster, "server"), error,
                          "server must look like https://HOST:PORT");
    return true;
}

static bool read_cluster(const Value *cluster, KubeConfig *config, GError **error)
{
    const Value *insecure = value_get(cluster, "insecure-skip-tls-verify");
    if (is_true(insecure))
        return value_fail(insecure, error,
                          "insecure-skip-tls-verify is not supported, since anyone on the way "
                          "could take the credentials; set certificate-authority instead");
    g_autofree char *authority = NULL;
    if (!read_server(cluster, config, error) ||
        !read_text(cluster, "tls-server-name", &config->tls_server_name, error) ||
        !read_text(cluster, "proxy-url", &config->proxy_url, error) ||
        !read_pem(cluster, "certificate-authority", &config->authority_pem, &authority, error))
        return false;
    if (config->tls_server_name && strpbrk(config->tls_server_name, "/?#@ "))
        return value_fail(value_get(cluster, "tls-server-name"), error,
                          "tls-server-name must be a host's name");
    if (authority &&
        !(config->authority_pem = file_read_text(authority, KUBE_MOST_FILE_MIB, error)))
        return value_blame(value_get(cluster, "certificate-authority"), "certificate-authority",
                           error);
    return true;
}

static char *argument_of(const Value *item)
{
    return g_strdup(item->text);
}

static char *variable_of(const Value *item)
{
    const Value *name = value_get(item, "name");
    const Value *value = value_get(item, "value");
    if (!is_set(name) || !name->text || (value && !value->text))
        return NULL;
    return g_strconcat(name->text, "=", value ? value->text : "", NULL);
}

/* Adds what `text_of` makes of each item, which is NULL for a bad one. */
static bool read_list(const Value *map, const char *key, const char *example,
                      char *(*text_of)(const Value *), GStrvBuilder *texts, GError **error)
{
    const Value *list = value_get(map, key);
    if (list && !value_expect(list, VALUE_LIST, key, example, error))
        return false;
    for (size_t i = 0; list && i < list->count; i++) {
        g_autofree char *text = text_of(list->entries[i].value);
        if (!text)
            return value_fail(list->entries[i].value, error, "%s must be %s", key, example);
        g_strv_builder_add(texts, text);
    }
    return true;
}

static bool read_plugin(const Value *exec, KubePlugin *plugin, GError **error)
{
    g_autofree char *program = NULL;
    g_autofree char *mode = NULL;
    if (!read_text(exec, "command", &program, error) ||
        !read_text(exec, "apiVersion", &plugin->api_version, error) ||
        !read_text(exec, "installHint", &plugin->install_hint, error) ||
        !read_text(exec, "interactiveMode", &mode, error))
        return false;
    if (!program || !plugin->api_version)
        return value_fail(exec, error, "exec needs a command and an apiVersion");
    if (strchr(program, '/'))
        make_absolute(exec, &program);
    plugin->wants_cluster = is_true(value_get(exec, "provideClusterInfo"));
    plugin->wants_terminal = g_strcmp0(mode, "Never") != 0;
    plugin->needs_terminal = g_strcmp0(mode, "Always") == 0;

    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autoptr(GStrvBuilder) env = g_strv_builder_new();
    g_strv_builder_add(command, program);
    if (!read_list(exec, "args", "a list of words", argument_of, command, error) ||
        !read_list(exec, "env", "a list of {name: NAME, value: VALUE}", variable_of, env, error))
        return false;
    plugin->command = g_strv_builder_end(command);
    plugin->env = g_strv_builder_end(env);
    return true;
}

static bool read_user(const Value *user, KubeConfig *config, GError **error)
{
    static const char *const refused[] = {"auth-provider", "username", "as", "as-uid", "as-groups"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        if (is_set(value_get(user, refused[i])))
            return value_fail(value_get(user, refused[i]), error,
                              "'%s' is not supported; use a token, a client certificate or an "
                              "exec plugin",
                              refused[i]);
    if (!read_text(user, "token", &config->token, error) ||
        !read_path(user, "tokenFile", &config->token_file, error) ||
        !read_pem(user, "client-certificate", &config->certificate_pem, &config->certificate_file,
                  error) ||
        !read_pem(user, "client-key", &config->key_pem, &config->key_file, error))
        return false;
    bool has_certificate = config->certificate_pem || config->certificate_file;
    if (has_certificate != (config->key_pem || config->key_file))
        return value_fail(user, error, "client-certificate and client-key go together; add the %s",
                          has_certificate ? "key" : "certificate");
    const Value *exec = value_get(user, "exec");
    if (!is_set(exec) || has_certificate || config->token || config->token_file)
        return true;
    return read_plugin(exec, &config->plugin, error);
}

/* ---- Files ---- */

/* The settings of the cluster, user or context with this name. */
static const Value *find_named(const GPtrArray *files, const char *kind, const char *name,
                               GError **error)
{
    g_autofree char *plural = g_strconcat(kind, "s", NULL);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint f = 0; f < files->len; f++) {
        const Value *list = value_get(document_root(files->pdata[f]), plural);
        if (list && !value_expect(list, VALUE_LIST, plural, "a list", error))
            return NULL;
        for (size_t i = 0; list && i < list->count; i++) {
            const Value *its_name = value_get(list->entries[i].value, "name");
            const Value *settings = value_get(list->entries[i].value, kind);
            if (!its_name || !its_name->text || !settings)
                continue;
            if (strcmp(its_name->text, name) == 0)
                return value_expect(settings, VALUE_MAP, kind, "a map", error) ? settings : NULL;
            g_ptr_array_add(others, (char *)its_name->text);
        }
    }
    g_ptr_array_add(others, NULL);
    g_autofree char *advice = others->len > 1
                                  ? text_suggest(name, (const char *const *)others->pdata)
                                  : g_strdup_printf("add it under %s", plural);
    value_fail(document_root(files->pdata[0]), error, "there is no %s '%s'; %s", kind, name,
               advice);
    return NULL;
}

static bool read_context(const GPtrArray *files, KubeConfig *config, GError **error)
{
    g_autofree char *cluster_name = NULL;
    g_autofree char *user_name = NULL;
    const Value *context = find_named(files, "context", config->context, error);
    if (!context || !read_text(context, "cluster", &cluster_name, error) ||
        !read_text(context, "user", &user_name, error) ||
        !read_text(context, "namespace", &config->namespace, error))
        return false;
    if (!cluster_name)
        return value_fail(context, error, "the context names no cluster");
    if (!config->namespace)
        config->namespace = g_strdup("default");
    const Value *cluster = find_named(files, "cluster", cluster_name, error);
    if (!cluster || !read_cluster(cluster, config, error))
        return false;
    if (!user_name)
        return true;
    const Value *user = find_named(files, "user", user_name, error);
    return user && read_user(user, config, error);
}

static bool add_file(GPtrArray *files, const char *path, GError **error)
{
    Document *file = document_read(path, error);
    if (!file)
        return false;
    g_ptr_array_add(files, file);
    return value_expect(document_root(file), VALUE_MAP, "a kubeconfig", "a map", error);
}

static bool add_usual_files(GPtrArray *files, GError **error)
{
    const char *variable = g_getenv("KUBECONFIG");
    g_autofree char *list = variable && *variable
                                ? g_strdup(variable)
                                : g_build_filename(g_get_home_dir(), ".kube", "config", NULL);
    g_auto(GStrv) paths = g_strsplit(list, ":", -1);
    for (char **path = paths; *path; path++)
        if (g_file_test(*path, G_FILE_TEST_EXISTS) && !add_file(files, *path, error))
            return false;
    return files->len > 0 ||
           error_set(error, ERROR_NOT_FOUND, "there is no kubeconfig at %s; set KUBECONFIG", list);
}

KubeConfig *kube_config_read(const char *path, const char *context, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)document_destroy);
    if (!(path ? add_file(files, path, error) : add_usual_files(files, error)))
        return NULL;
    g_autoptr(KubeConfig) config = g_new0(KubeConfig, 1);
    config->context = g_strdup(context);
    for (guint f = 0; f < files->len && !config->context; f++)
        if (!read_text(document_root(files->pdata[f]), "current-context", &config->context, error))
            return NULL;
    if (!config->context) {
        value_fail(document_root(files->pdata[0]), error,
                   "there is no current-context; choose one with `kubectl config use-context`");
        return NULL;
    }
    return read_context(files, config, error) ? g_steal_pointer(&config) : NULL;
}
