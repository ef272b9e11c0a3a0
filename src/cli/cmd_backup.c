/* gpuaas backup and restore: copy the ledger out of a state folder, and back in. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "service/backup.h"

enum {
    KEY_STATE = 0x100,
    KEY_FORCE,
};

#define STATE_OPTION \
    { \
        "state", KEY_STATE, "DIR", 0, \
            "The service's state folder (default: that of GPUAAS_SOCKET, or as for 'serve')" \
    }

typedef struct {
    const char *state;
    const char *file;
    bool force;
} Options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    if (key == KEY_STATE)
        options->state = value;
    else if (key == KEY_FORCE)
        options->force = true;
    else if (key == ARGP_KEY_ARG && !options->file)
        options->file = value;
    else if (key == ARGP_KEY_END && (!options->file || !*options->file))
        argp_error(state, "the backup's file is missing; give it as in: /backup/gpuaas.db");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static char *usual_state(void)
{
    const char *socket = g_getenv("GPUAAS_SOCKET");
    if (socket && *socket)
        return g_path_get_dirname(socket);
    return geteuid() == 0 ? g_strdup(STATE_DIR_OF_SYSTEM) : state_dir_of_user();
}

static int back_up(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {
        STATE_OPTION, {"force", KEY_FORCE, NULL, 0, "Replace the file if it exists"}, {0}};
    static const struct argp PARSER = {
        OPTIONS, parse_option, "FILE",
        "Copies the ledger as it is at one moment, while the service runs, and checks the copy. It "
        "has the queue, the history, usage and the audit log, but not the policy file or the jobs' "
        "output. Keep it private: it has the environments of live jobs. With - it goes to standard "
        "output.\v"
        "Examples:\n"
        "  gpuaas backup /backup/gpuaas.db\n"
        "  gpuaas backup - | gzip > gpuaas.db.gz"};
    g_autofree char *usual = usual_state();
    Options options = {usual};
    command_parse(&PARSER, argc, argv, &options);
    bool prints = g_str_equal(options.file, "-");
    if (prints && isatty(STDOUT_FILENO)) {
        command_say("a backup is not text; name a file, or redirect the output");
        return EXIT_USAGE;
    }
    g_autoptr(GError) error = NULL;
    LedgerContents contents;
    if (!(prints ? backup_to_stream(options.state, stdout, &contents, &error)
                 : backup_to_file(options.state, options.file, options.force, &contents, &error)))
        return command_fail(error);
    command_say("backed up %s; jobs: %" PRId64 " ended, %" PRId64 " waiting or running",
                options.state, contents.ended, contents.live);
    return EXIT_DONE;
}

static int restore(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {STATE_OPTION, {0}};
    static const struct argp PARSER = {
        OPTIONS, parse_option, "FILE",
        "Checks a backup, and makes it the ledger. Stop the service first. The ledger that was "
        "there is kept, in a folder beside it. With - it reads standard input.\v"
        "Examples:\n"
        "  gpuaas restore /backup/gpuaas.db\n"
        "  zcat gpuaas.db.gz | gpuaas restore -"};
    g_autofree char *usual = usual_state();
    Options options = {usual};
    command_parse(&PARSER, argc, argv, &options);
    bool reads = g_str_equal(options.file, "-");
    if (reads && isatty(STDIN_FILENO)) {
        command_say("a backup cannot be typed; name a file, or pipe one in");
        return EXIT_USAGE;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *kept = NULL;
    LedgerContents contents;
    bool is_restored = reads
                           ? backup_restore_stream(options.state, stdin, &contents, &kept, &error)
                           : backup_restore(options.state, options.file, &contents, &kept, &error);
    if (kept)
        command_say("the ledger that was there is now in %s", kept);
    if (!is_restored)
        return command_fail(error);
    command_say("restored %s; jobs: %" PRId64 " ended, %" PRId64 " waiting or running",
                options.state, contents.ended, contents.live);
    command_say("start the service%s",
                contents.live
                    ? "; on a server, it holds each waiting job whose log has gone on since"
                    : "");
    return EXIT_DONE;
}

const Command cmd_backup = {"backup", "Copy the ledger, while the service runs", back_up};
const Command cmd_restore = {"restore", "Make a backup the ledger", restore};
