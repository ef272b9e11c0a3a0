#include "local/policy_file.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/file.h"
#include "local/notify.h"
#include "local/policy_changes.h"
#include "service/log.h"

enum {
    MOST_MIB = 16
};

struct PolicyFile {
    char *path;
    char *text; /* of the policy in force; NULL for the default one */
    Service *service;
    struct event *hang_up;
};

char *policy_file_usual_path(void)
{
    const char *chosen = g_getenv("GPUAAS_CONFIG_DIR");
    g_autofree char *folder =
        chosen && *chosen
            ? g_canonicalize_filename(chosen, NULL)
            : g_build_filename(geteuid() == 0 ? "/etc" : g_get_user_config_dir(), "gpuaas", NULL);
    return g_build_filename(folder, "policy.yaml", NULL);
}

/* A broken link must not pass for no policy, which lets everyone in. */
char *policy_file_find(void)
{
    g_autofree char *path = policy_file_usual_path();
    struct stat facts;
    bool is_absent =
        lstat(path, &facts) != 0 && (errno == ENOENT || errno == ENOTDIR || errno == EACCES);
    return is_absent ? NULL : g_steal_pointer(&path);
}

static Policy *read_policy(const PolicyFile *file, char **text, GError **error)
{
    *text = file_read_text(file->path, MOST_MIB, error);
    return *text ? policy_parse(file->path, *text, error) : NULL;
}

Policy *policy_file_read_first(PolicyFile *file, GError **error)
{
    return file->path ? read_policy(file, &file->text, error) : policy_default();
}

/* Reading a pipe again would give nothing, or hold up the service. */
static bool check_is_file(const char *path, GError **error)
{
    return !g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           error_set(error, ERROR_INPUT,
                     "%s is not a regular file, so it cannot be read again; use one", path);
}

static json_t *log_each(const char *lead, const GPtrArray *lines)
{
    json_t *list = json_array();
    for (guint i = 0; i < lines->len; i++) {
        log_line("%s: %s", lead, (const char *)lines->pdata[i]);
        json_array_append_new(list, json_text(lines->pdata[i]));
    }
    return list;
}

/* Both texts have been read as policies. */
static json_t *report(const PolicyFile *file, const char *text)
{
    g_autoptr(Document) before = document_parse(file->path, file->text ? file->text : "{}", NULL);
    g_autoptr(Document) after = document_parse(file->path, text, NULL);
    g_autoptr(GPtrArray) changes = policy_changes_between(before, after);
    g_autoptr(GPtrArray) problems = scheduler_problems(service_scheduler(file->service));
    log_line("reloaded %s%s", file->path, changes->len ? "" : ": no setting has changed");
    json_t *changed = log_each("changed", changes);
    return json_pack("{so so so}", "policy", json_text(file->path), "changes", changed, "warnings",
                     log_each("warning", problems));
}

static json_t *apply(PolicyFile *file, GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(Policy) policy =
        check_is_file(file->path, error) ? read_policy(file, &text, error) : NULL;
    if (!policy)
        return NULL;
    if (g_strcmp0(text, file->text) != 0)
        service_set_policy(file->service, g_steal_pointer(&policy));
    json_t *answer = report(file, text);
    g_free(file->text);
    file->text = g_steal_pointer(&text);
    return answer;
}

static json_t *read_again(PolicyFile *file, GError **error)
{
    if (!file->path && !(file->path = policy_file_find())) {
        g_autofree char *usual = policy_file_usual_path();
        error_set(error, ERROR_INPUT,
                  "the service has no policy file to read; write %s with 'gpuaas init', or restart "
                  "it with --policy FILE",
                  usual);
        log_line("%s", (*error)->message);
        return NULL;
    }
    /* Cleared first, so that each refusal is logged. */
    service_set_warning(file->service, SERVICE_POLICY_TOPIC, NULL);
    g_autoptr(GError) fault = NULL;
    json_t *answer = apply(file, &fault);
    if (answer)
        return answer;
    error_set(error, ERROR_INPUT, "%s (the last good policy stays)", fault->message);
    service_set_warning(file->service, SERVICE_POLICY_TOPIC, (*error)->message);
    service_refuse_policy(file->service, (*error)->message);
    return NULL;
}

static json_t *reload(void *file, GError **error)
{
    notify_reloading();
    json_t *answer = read_again(file, error);
    notify_ready(answer ? "reloaded the policy" : (*error)->message);
    return answer;
}

static void on_hang_up(evutil_socket_t signal G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *file)
{
    g_autoptr(GError) logged = NULL;
    json_decref(reload(file, &logged));
}

PolicyFile *policy_file_create(struct event_base *loop, const char *path)
{
    PolicyFile *file = g_new(PolicyFile, 1);
    *file = (PolicyFile){.path = path ? g_strdup(path) : policy_file_find(),
                         .hang_up = evsignal_new(loop, SIGHUP, on_hang_up, file)};
    event_add(file->hang_up, NULL);
    return file;
}

void policy_file_attach(PolicyFile *file, Service *service)
{
    file->service = service;
    service_set_reloader(service, reload, file);
}

void policy_file_destroy(PolicyFile *file)
{
    if (!file)
        return;
    event_free(file->hang_up);
    g_free(file->path);
    g_free(file->text);
    g_free(file);
}
