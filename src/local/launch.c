#include "local/launch.h"

#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "local/bytes.h"

enum {
    USUAL_UMASK = 022,
    LARGEST_UMASK = 0777,
};

const char *const LAUNCH_FIELDS[] = {"command", "directory", "environment", "umask", NULL};

void launch_capture_environment(json_t *request)
{
    json_object_set_new(request, "environment", bytes_list_to_json(environ));
}

bool launch_capture_surroundings(json_t *request, GError **error)
{
    g_autofree char *directory = getcwd(NULL, 0);
    if (!directory)
        return error_set_errno(error, ERROR_INPUT,
                               "change to another directory, as a job cannot run in this one");
    mode_t mask = umask(0);
    umask(mask);
    json_object_set_new(request, "directory", bytes_string_to_json(directory));
    launch_capture_environment(request);
    json_object_set_new(request, "umask", json_integer(mask));
    return true;
}

static bool read_fields(Launch *launch, const json_t *request, GError **error)
{
    launch->command = bytes_list_from_json(json_object_get(request, "command"));
    if (!launch->command || !launch->command[0])
        return error_set(error, ERROR_INPUT, "command: give a list of one or more strings");
    const json_t *environment = json_object_get(request, "environment");
    launch->environment = environment ? bytes_list_from_json(environment) : g_new0(char *, 1);
    if (!launch->environment)
        return error_set(error, ERROR_INPUT, "environment: give a list of NAME=VALUE strings");
    const json_t *directory = json_object_get(request, "directory");
    launch->directory = directory ? bytes_string_from_json(directory) : g_strdup("/");
    if (!launch->directory || !g_path_is_absolute(launch->directory))
        return error_set(error, ERROR_INPUT, "directory: give an absolute path");
    const json_t *mask = json_object_get(request, "umask");
    json_int_t bits = mask ? json_integer_value(mask) : USUAL_UMASK;
    if ((mask && !json_is_integer(mask)) || bits < 0 || bits > LARGEST_UMASK)
        return error_set(error, ERROR_INPUT, "umask: give a number from 0 to %d", LARGEST_UMASK);
    launch->umask = (mode_t)bits;
    return true;
}

Launch *launch_read(const json_t *request, uid_t uid, gid_t gid, const GArray *groups,
                    GError **error)
{
    g_autoptr(Launch) launch = g_new(Launch, 1);
    *launch = (Launch){.uid = uid, .gid = gid, .groups = g_array_copy((GArray *)groups)};
    return read_fields(launch, request, error) ? g_steal_pointer(&launch) : NULL;
}

void launch_destroy(Launch *launch)
{
    if (!launch)
        return;
    g_strfreev(launch->command);
    g_strfreev(launch->environment);
    g_free(launch->directory);
    g_array_unref(launch->groups);
    g_free(launch);
}

char *launch_to_text(const Launch *launch)
{
    json_t *groups = json_array();
    for (guint i = 0; i < launch->groups->len; i++)
        json_array_append_new(groups, json_integer(g_array_index(launch->groups, gid_t, i)));
    g_autoptr(json_t) whole =
        json_pack("{so so so si sI sI so}", "command", bytes_list_to_json(launch->command),
                  "environment", bytes_list_to_json(launch->environment), "directory",
                  bytes_string_to_json(launch->directory), "umask", (int)launch->umask, "uid",
                  (json_int_t)launch->uid, "gid", (json_int_t)launch->gid, "groups", groups);
    return json_dumps(whole, JSON_COMPACT);
}

Launch *launch_from_text(const char *text, GError **error)
{
    g_autoptr(json_t) whole = json_loads(text, 0, NULL);
    json_int_t uid = 0;
    json_int_t gid = 0;
    json_t *numbers = NULL;
    if (json_unpack(whole, "{sI sI so}", "uid", &uid, "gid", &gid, "groups", &numbers) != 0) {
        error_set(error, ERROR_FAILED, "the stored command is damaged");
        return NULL;
    }
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(gid_t));
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        gid_t group = (gid_t)json_integer_value(json_array_get(numbers, i));
        g_array_append_val(groups, group);
    }
    return launch_read(whole, (uid_t)uid, (gid_t)gid, groups, error);
}

char *launch_command_line(const Launch *launch)
{
    GString *line = g_string_new(NULL);
    for (char **word = launch->command; *word; word++) {
        size_t plain = strspn(*word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=./:,@%");
        g_autofree char *quoted = plain && !(*word)[plain] ? NULL : g_shell_quote(*word);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted ? quoted : *word);
    }
    return g_string_free(line, FALSE);
}

G_NORETURN static void give_up(const char *verb, const char *object, int status)
{
    const char *cause = strerror(errno);
    dprintf(STDERR_FILENO, "gpuaas: cannot %s '%s': %s\n", verb, text_printable(object), cause);
    _exit(status);
}

static bool become_user(const Launch *launch)
{
    /* A service that isn't root has only its own user's jobs. */
    if (geteuid() != 0)
        return setuid(launch->uid) == 0;
    return setgroups(launch->groups->len, (const gid_t *)(void *)launch->groups->data) == 0 &&
           setgid(launch->gid) == 0 && setuid(launch->uid) == 0;
}

void launch_enter(const Launch *launch)
{
    if (!become_user(launch))
        give_up("become the user who submitted", launch->command[0], EXIT_CANNOT_EXECUTE);
    umask(launch->umask);
    if (chdir(launch->directory) != 0)
        give_up("enter the directory", launch->directory, EXIT_CANNOT_EXECUTE);
    environ = launch->environment;
}

void launch_exec(char *const *command, char *const *variables)
{
    GStrv environment = g_strdupv(environ);
    for (; *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        /* Unlike setting, this deals with every copy of a name that is there twice. */
        environment = g_environ_unsetenv(environment, parts[0]);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    execvpe(command[0], command, environment);
    give_up("run", command[0], errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}
