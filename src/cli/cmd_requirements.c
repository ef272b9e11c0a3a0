/* gpuaas requirements: finds the subcommand and runs it. */
#include <stdio.h>

#include "base/text.h"
#include "cli/requirements.h"

static const Subcommand *const SUBCOMMANDS[] = {
    &requirements_compare, &requirements_prd,  &requirements_sheet, &requirements_import,
    &requirements_reviews, &requirements_copy, &requirements_check, &requirements_derive,
};

static void print_help(FILE *out)
{
    fputs("Usage: gpuaas requirements COMMAND [OPTION...]\n"
          "What a shared GPU service must do, and which technology does it.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(SUBCOMMANDS); i++)
        fprintf(out, "  %-8s %s\n", SUBCOMMANDS[i]->name, SUBCOMMANDS[i]->summary);
    fputs("\n'gpuaas requirements COMMAND --help' describes one.\n", out);
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (g_strv_contains((const char *[]){"--help", "-h", "-?", "help", NULL}, name)) {
        print_help(stdout);
        return EXIT_DONE;
    }
    const char *names[G_N_ELEMENTS(SUBCOMMANDS) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(SUBCOMMANDS); i++) {
        names[i] = SUBCOMMANDS[i]->name;
        if (g_str_equal(name, names[i])) {
            g_autofree char *full_name = g_strjoin(" ", argv[0], name, NULL);
            argv[1] = full_name;
            return subcommand_run(SUBCOMMANDS[i], argc - 1, argv + 1);
        }
    }
    g_autofree char *suggestion = text_suggest(name, names);
    command_say("unknown command 'requirements %s'; %s", name, suggestion);
    return EXIT_USAGE;
}

const Command cmd_requirements = {"requirements", "Compare technologies against the requirements",
                                  run};
