#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

enum {
    KEY_USAGE = 0x7000
};

/* Set only in the child of command_inspect(). */
static struct {
    Inspector inspect;
    void *context;
} inspection;

/* In place of argp's own, which lack -h and don't notice a full disk. Its errors name --usage. */
static const struct argp_option HELP_OPTIONS[] = {
    {"help", 'h', NULL, 0, "Print this help", -1},
    {"usage", KEY_USAGE, NULL, OPTION_HIDDEN},
    {0},
};

static error_t parse_help_option(int key, char *value G_GNUC_UNUSED, struct argp_state *state)
{
    if (key != 'h' && key != KEY_USAGE)
        return ARGP_ERR_UNKNOWN;
    /* Leaves out a paragraph on how short options take their values. */
    g_setenv("ARGP_HELP_FMT", "no-dup-args-note", FALSE);
    argp_state_help(state, stdout,
                    key == 'h' ? ARGP_HELP_STD_HELP & ~ARGP_HELP_EXIT_OK : ARGP_HELP_USAGE);
    exit(command_finish(EXIT_DONE));
}

void command_parse(const struct argp *parser, int argc, char **argv, void *arguments)
{
    static const struct argp help = {HELP_OPTIONS, parse_help_option};
    const struct argp_child children[] = {{parser}, {&help}, {0}};
    const struct argp whole = {.children = children};
    g_auto(Syntax) syntax = syntax_of(argv[0], &whole);
    if (inspection.inspect) {
        argv[argc - 1] = NULL; /* the --help */
        bool is_done = inspection.inspect(&syntax, argv + 1, inspection.context);
        _exit(command_finish(is_done ? EXIT_DONE : EXIT_FAILED));
    }
    g_autofree char *misspelling = syntax_find_misspelling(&syntax, argv + 1, argc - 1);
    if (misspelling) {
        command_say("%s", misspelling);
        exit(EXIT_USAGE);
    }
    argp_err_exit_status = EXIT_USAGE;
    argp_parse(&whole, argc, argv, ARGP_IN_ORDER | ARGP_NO_HELP, NULL, arguments);
}

bool command_inspect(const Command *command, char **words, Inspector inspect, void *context)
{
    pid_t child = fflush(stdout) == 0 ? fork() : -1;
    if (child == 0) {
        inspection.inspect = inspect;
        inspection.context = context;
        guint count = g_strv_length(words);
        char **argv = g_new0(char *, count + 3);
        argv[0] = g_strconcat("gpuaas ", command->name, NULL);
        memcpy(argv + 1, words, count * sizeof *words);
        argv[count + 1] = "--help"; /* since some act at once if they are given nothing */
        command->run((int)count + 2, argv);
        _exit(EXIT_FAILED);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return false;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
        raise(SIGPIPE);
    return status == 0;
}

int command_finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    /* Where SIGPIPE is ignored. A reader that has had enough needs no message. */
    if (errno != EPIPE)
        command_say("cannot write the output: %s", strerror(errno));
    return status == EXIT_DONE ? EXIT_FAILED : status;
}

void command_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(line);
    fprintf(stderr, "gpuaas: %s\n", printable);
}

int command_fail(const GError *error)
{
    command_say("%s", error->message);
    ErrorCode code = error_code(error);
    return code == ERROR_INPUT || code == ERROR_NOT_FOUND ? EXIT_USAGE : EXIT_FAILED;
}

void command_print_json(const json_t *value)
{
    /* Escaping all but ASCII keeps the control characters above it off the terminal too. */
    json_dumpf(value, stdout, JSON_OUTPUT_FLAGS | JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
}

int command_show(const json_t *answer, const GError *error, bool json,
                 void (*print)(const json_t *answer))
{
    if (!answer)
        return command_fail(error);
    if (json)
        command_print_json(answer);
    else
        print(answer);
    return EXIT_DONE;
}
