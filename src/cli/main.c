/* Finds the command and runs it. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/client.h"
#include "cli/command.h"

static const Command *const COMMANDS[] = {
    &cmd_run,
    &cmd_submit,
    &cmd_shell,
    &cmd_reserve,
    &cmd_extend,
    &cmd_status,
    &cmd_web,
    &cmd_jobs,
    &cmd_why,
    &cmd_logs,
    &cmd_events,
    &cmd_cancel,
    &cmd_wait,
    &cmd_hold,
    &cmd_release,
    &cmd_priority,
    &cmd_rerun,
    &cmd_checkpoint,
    &cmd_adopt,
    &cmd_container,
    &cmd_pause,
    &cmd_resume,
    &cmd_book,
    &cmd_bookings,
    &cmd_unbook,
    &cmd_drain,
    &cmd_drains,
    &cmd_undrain,
    &cmd_usage,
    &cmd_inventory,
    &cmd_audit,
    &cmd_init,
    &cmd_serve,
    &cmd_doctor,
    &cmd_backup,
    &cmd_restore,
    &cmd_leave,
    &cmd_policy,
    &cmd_import,
    &cmd_simulate,
    &cmd_requirements,
    &cmd_supervise,
    &cmd_probe_gpus,
    &cmd_relay,
    &cmd_courier,
    &cmd_follow_process,
    &cmd_manual,
    &cmd_complete,
    NULL,
};

const Command *const *command_all(void)
{
    return COMMANDS;
}

const Command *command_find(const char *name)
{
    const Command *const *command = COMMANDS;
    while (*command && !g_str_equal(name, (*command)->name))
        command++;
    return *command;
}

static void print_help(FILE *out)
{
    fputs("Usage: gpuaas COMMAND [OPTION...]\n" COMMAND_TAGLINE "\n\n", out);
    for (const Command *const *command = COMMANDS; *command; command++)
        if ((*command)->summary)
            fprintf(out, "  %-13s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'gpuaas COMMAND --help' describes one, and 'gpuaas --version' gives the version.\n"
          "Example: gpuaas run --gpus 2 -- python train.py\n",
          out);
}

static int refuse_unknown(const char *name)
{
    if (*name == '-') {
        const char *meant =
            text_nearest(name + strspn(name, "-"), (const char *[]){"help", "version", NULL});
        if (meant)
            command_say("unknown option '%.60s'; did you mean '--%s'?", name, meant);
        else
            command_say("give the command before '%.60s'; 'gpuaas --help' lists them", name);
        return EXIT_USAGE;
    }
    const char *listed[G_N_ELEMENTS(COMMANDS)] = {NULL};
    size_t count = 0;
    for (const Command *const *command = COMMANDS; *command; command++)
        if ((*command)->summary)
            listed[count++] = (*command)->name;
    const char *meant = text_nearest(name, listed);
    if (meant)
        command_say("unknown command '%.60s'; did you mean '%s'?", name, meant);
    else
        command_say("unknown command '%.60s'; 'gpuaas --help' lists them", name);
    return EXIT_USAGE;
}

/* The unlisted commands parse no options, and would set to work. A shell may be completing this. */
static bool wants_help_of_unlisted(const Command *command, const char *word)
{
    return !command->summary && command != &cmd_complete &&
           (g_strcmp0(word, "--help") == 0 || g_strcmp0(word, "-h") == 0);
}

static bool offers_verb(const Syntax *syntax, char **words G_GNUC_UNUSED, void *verb)
{
    return syntax_has_verb(syntax, verb);
}

/* "gpuaas help audit verify" becomes "gpuaas audit verify --help". Other words are dropped, since
 * after "run" they would be run. Returns the new argc. */
static int rephrase_help(int argc, char **argv)
{
    static char help[] = "--help";
    if (argc < 3 || !g_str_equal(argv[1], "help"))
        return argc;
    const Command *command = command_find(argv[2]);
    bool has_verb = argc > 3 && command && command->summary &&
                    command_inspect(command, (char *[]){NULL}, offers_verb, argv[3]);
    int words = has_verb ? 2 : 1;
    memmove(argv + 1, argv + 2, (size_t)words * sizeof *argv);
    argv[words + 1] = help;
    argv[words + 2] = NULL;
    return words + 2;
}

static void put_command_first(int argc, char **argv)
{
    int at = 1;
    while (at < argc && client_option_words(argv[at]))
        at += client_option_words(argv[at]);
    if (at >= argc)
        return;
    char *command = argv[at];
    memmove(argv + 2, argv + 1, (size_t)(at - 1) * sizeof *argv);
    argv[1] = command;
}

/* Anyone can read a process's arguments, and those of a job are its user's own. So a command works
 * on a copy, and a list of processes shows only its name. */
static void conceal_arguments(int argc, char **argv)
{
    static GStringChunk *volatile copies; /* never freed */
    copies = g_string_chunk_new(1);
    for (int i = 2; i < argc; i++) {
        char *shown = argv[i];
        argv[i] = g_string_chunk_insert(copies, shown);
        explicit_bzero(shown, strlen(shown));
    }
}

static int dispatch(int argc, char **argv)
{
    put_command_first(argc, argv);
    argc = rephrase_help(argc, argv);
    if (argc < 2 || client_option_words(argv[1])) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name)) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (g_strv_contains((const char *[]){"--version", "-V", "version", NULL}, name)) {
        puts("gpuaas " GPUAAS_VERSION);
        return EXIT_DONE;
    }
    const Command *command = command_find(name);
    if (!command)
        return refuse_unknown(name);
    if (wants_help_of_unlisted(command, argv[2])) {
        command_say("'%s' is for gpuaas's own use; 'gpuaas --help' lists the commands", name);
        return EXIT_USAGE;
    }
    g_autofree char *full_name = g_strconcat("gpuaas ", name, NULL);
    argv[1] = full_name;
    if (command->summary && command != &cmd_serve)
        conceal_arguments(argc, argv);
    return command->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    /* Only the width of characters follows the locale; numbers and messages never do. */
    setlocale(LC_CTYPE, "");
    if (g_str_equal(program_invocation_short_name, "kubectl-gpuaas"))
        client_prefer_cluster();
    int status = dispatch(argc, argv);
    client_close();
    return command_finish(status);
}
