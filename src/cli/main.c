/* Finds the command and runs it. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/client.h"
#include "cli/command.h"

static const Command *const COMMANDS[] = {
    &cmd_run,        &cmd_submit,     &cmd_shell,        &cmd_reserve,
    &cmd_extend,     &cmd_status,     &cmd_web,          &cmd_jobs,
    &cmd_why,        &cmd_logs,       &cmd_events,       &cmd_cancel,
    &cmd_wait,       &cmd_hold,       &cmd_release,      &cmd_priority,
    &cmd_rerun,      &cmd_checkpoint, &cmd_adopt,        &cmd_container,
    &cmd_pause,      &cmd_resume,     &cmd_book,         &cmd_bookings,
    &cmd_unbook,     &cmd_drain,      &cmd_drains,       &cmd_undrain,
    &cmd_usage,      &cmd_inventory,  &cmd_audit,        &cmd_init,
    &cmd_serve,      &cmd_doctor,     &cmd_leave,        &cmd_policy,
    &cmd_import,     &cmd_simulate,   &cmd_requirements, &cmd_supervise,
    &cmd_probe_gpus, &cmd_relay,      &cmd_courier,      &cmd_follow_process,
};

static void print_help(FILE *out)
{
    fputs("Usage: gpuaas COMMAND [OPTION...]\n"
          "Teams own GPUs, borrow what is idle, and get theirs back.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (COMMANDS[i]->summary)
            fprintf(out, "  %-13s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\n'gpuaas COMMAND --help' describes one, and 'gpuaas --version' gives the version.\n",
          out);
}

static int refuse_unknown(const char *name)
{
    const char *listed[G_N_ELEMENTS(COMMANDS) + 1] = {NULL};
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (COMMANDS[i]->summary)
            listed[count++] = COMMANDS[i]->name;
    g_autofree char *suggestion = text_suggest(name, listed);
    command_say("unknown command '%s'; %s", name, suggestion);
    return EXIT_USAGE;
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
    if (argc < 2 || client_option_words(argv[1])) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name)) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (g_str_equal(name, "--version")) {
        puts("gpuaas " GPUAAS_VERSION);
        return EXIT_DONE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_str_equal(name, COMMANDS[i]->name)) {
            g_autofree char *full_name = g_strconcat("gpuaas ", name, NULL);
            argv[1] = full_name;
            if (COMMANDS[i]->summary && COMMANDS[i] != &cmd_serve)
                conceal_arguments(argc, argv);
            return COMMANDS[i]->run(argc - 1, argv + 1);
        }
    }
    return refuse_unknown(name);
}

int main(int argc, char **argv)
{
    /* Only the width of characters follows the locale; numbers and messages never do. */
    setlocale(LC_CTYPE, "");
    if (g_str_equal(program_invocation_short_name, "kubectl-gpuaas"))
        client_prefer_cluster();
    int status = dispatch(argc, argv);
    client_close();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        command_say("cannot write the output: %s", strerror(errno));
        return status == EXIT_DONE ? EXIT_FAILED : status;
    }
    return status;
}
