/* gpuaas init: writes a starter policy for this server. */
#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "local/policy_file.h"
#include "local/starter_policy.h"
#include "local/unix_groups.h"

enum {
    KEY_OUTPUT = 'o',
    KEY_FORCE = 0x100,
    KEY_GROUPS,
    KEY_NO_TEAMS,
    KEY_FAKE_GPUS,
};

static const struct argp_option OPTIONS[] = {
    {"groups", KEY_GROUPS, "LIST", 0,
     "Make teams of these Unix groups: vision,speech (default: those that people are in)"},
    {"no-teams", KEY_NO_TEAMS, NULL, 0,
     "For a lab without teams: users take turns (the default with fewer than two groups)"},
    {"fake-gpus", KEY_FAKE_GPUS, "LIST", 0, "Pretend to have these GPUs: 4xH100,4xA100"},
    {"output", KEY_OUTPUT, "FILE", 0,
     "Write it here, or with - print it (default: where 'gpuaas serve' looks)"},
    {"force", KEY_FORCE, NULL, 0, "Replace the file if it exists"},
    {0},
};

typedef struct {
    const char *groups;
    const char *fake_gpus;
    const char *output;
    bool no_teams;
    bool force;
} Options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    switch (key) {
    case KEY_GROUPS:
        options->groups = value;
        return 0;
    case KEY_FAKE_GPUS:
        options->fake_gpus = value;
        return 0;
    case KEY_OUTPUT:
        options->output = value;
        return 0;
    case KEY_NO_TEAMS:
        options->no_teams = true;
        return 0;
    case KEY_FORCE:
        options->force = true;
        return 0;
    case ARGP_KEY_END:
        if (options->groups && options->no_teams)
            argp_error(state, "give --groups or --no-teams, not both");
        if ((options->groups && !*options->groups) || (options->output && !*options->output))
            argp_error(state, "--groups and --output cannot be empty");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static GStrv take_groups(const char *list, GError **error)
{
    g_auto(GStrv) groups = g_strsplit(list, ",", 0);
    for (char **group = groups; *group && !*error; group++) {
        if (!getgrnam(*group))
            error_set(error, ERROR_INPUT, "there is no Unix group '%s'; 'getent group' lists them",
                      *group);
        else if (!starter_policy_can_name(*group))
            error_set(error, ERROR_INPUT, "a team cannot be named '%s'; leave it out", *group);
        else if (g_strv_contains((const char **)group + 1, *group))
            error_set(error, ERROR_INPUT, "--groups has '%s' twice", *group);
    }
    return *error ? NULL : g_steal_pointer(&groups);
}

static GStrv find_groups(void)
{
    GStrv groups = unix_groups_find_teams();
    size_t kept = 0;
    for (char **at = groups; *at; at++) {
        g_autofree char *group = g_steal_pointer(at);
        if (starter_policy_can_name(group))
            groups[kept++] = g_steal_pointer(&group);
        else
            command_say("leaving out the group '%s', as a team cannot have that name", group);
    }
    /* One team has nobody to share with but its own users. */
    if (kept == 1)
        g_clear_pointer(&groups[0], g_free);
    return groups;
}

static bool refuse_existing(const char *path, GError **error)
{
    return error_set(error, ERROR_FAILED,
                     "%s exists, and is left as it is; see the new one with --output -, or replace "
                     "it with --force",
                     path);
}

static bool check_place(const char *path, bool force, GError **error)
{
    struct stat facts;
    if (lstat(path, &facts) != 0)
        return true;
    if (!S_ISREG(facts.st_mode))
        return error_set(error, ERROR_INPUT, "%s is not a regular file; choose another --output",
                         path);
    return force || refuse_existing(path, error);
}

/* The file appears whole or not at all. Unlike rename(), link() never replaces one. */
static bool save(const char *path, const char *text, bool force, GError **error)
{
    umask(022);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int file = g_mkdir_with_parents(folder, 0755) == 0 ? g_mkstemp(draft) : -1;
    bool saved = file >= 0 && dprintf(file, "%s", text) == (int)strlen(text) &&
                 fchmod(file, 0644) == 0 && fsync(file) == 0 &&
                 (force ? rename(draft, path) : link(draft, path)) == 0;
    if (!saved && errno == EEXIST)
        refuse_existing(path, error);
    else if (!saved)
        error_set_errno(error, ERROR_FAILED, "cannot write %s", path);
    if (file >= 0) {
        close(file);
        unlink(draft);
    }
    return saved;
}

static void say_what_is_next(const Options *options, const char *path, char **groups)
{
    g_autofree char *teams = g_strjoinv(", ", groups);
    if (*groups)
        command_say("wrote %s, with a team for each of %s", path, teams);
    else
        command_say("wrote %s, for a lab with no teams: users take turns, and a job runs for at "
                    "most a day%s",
                    path, options->no_teams ? "" : " (for teams, give --groups A,B)");
    command_say("read it, and start 'gpuaas serve%s'; if that runs already, 'gpuaas policy reload'",
                options->output ? " --policy FILE" : "");
}

static bool init(const Options *options, GError **error)
{
    g_autofree char *path = options->output ? g_strdup(options->output) : policy_file_usual_path();
    bool prints = g_str_equal(path, "-");
    if (!prints && !check_place(path, options->force, error))
        return false;
    g_auto(GStrv) groups = options->groups     ? take_groups(options->groups, error)
                           : options->no_teams ? g_new0(char *, 1)
                                               : find_groups();
    if (!groups)
        return false;
    g_autoptr(GArray) gpus =
        options->fake_gpus ? gpus_fake(options->fake_gpus, error) : gpus_discover(error);
    g_autofree char *text = gpus ? starter_policy_write(gpus, groups, error) : NULL;
    if (!text || (!prints && !save(path, text, options->force, error)))
        return false;
    if (prints)
        fputs(text, stdout);
    else
        say_what_is_next(options, path, groups);
    return true;
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option,
        .doc = "Writes a commented starter policy from this server's GPUs and Unix groups, or one "
               "for a lab with no teams."
               "\vExample:\n"
               "  gpuaas init --groups vision,speech"};
    Options options = {0};
    command_parse(&parser, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    return init(&options, &error) ? EXIT_DONE : command_fail(error);
}

const Command cmd_init = {"init", "Write a starter policy for this server", run};
