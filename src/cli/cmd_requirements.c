/* gpuaas requirements: finds the subcommand and runs it. */
#include "base/text.h"
#include "cli/requirements.h"

static const Subcommand *const SUBCOMMANDS[] = {
    &requirements_compare, &requirements_prd,  &requirements_sheet, &requirements_import,
    &requirements_reviews, &requirements_copy, &requirements_check, &requirements_derive,
};

/* Reached only if the first word is no subcommand. */
static error_t parse_option(int key, char *value, struct argp_state *state)
{
    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr,
                        (ARGP_HELP_STD_HELP & ~ARGP_HELP_EXIT_OK) | ARGP_HELP_EXIT_ERR);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    if (g_str_equal(value, "help"))
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    *(const char **)state->input = value;
    state->next = state->argc;
    return 0;
}

static int run(int argc, char **argv)
{
    const char *names[G_N_ELEMENTS(SUBCOMMANDS) + 1] = {NULL};
    struct argp_option listed[G_N_ELEMENTS(SUBCOMMANDS) + 1] = {{0}};
    for (size_t i = 0; i < G_N_ELEMENTS(SUBCOMMANDS); i++) {
        names[i] = SUBCOMMANDS[i]->name;
        listed[i] = (struct argp_option){names[i], .flags = OPTION_DOC | OPTION_NO_USAGE,
                                         .doc = SUBCOMMANDS[i]->summary, .group = (int)i + 1};
        if (g_strcmp0(argv[1], names[i]) == 0) {
            g_autofree char *full_name = g_strjoin(" ", argv[0], names[i], NULL);
            argv[1] = full_name;
            return subcommand_run(SUBCOMMANDS[i], argc - 1, argv + 1);
        }
    }
    const struct argp parser = {listed, parse_option, "COMMAND [ARGUMENT...]",
                                "What a shared GPU service must do, and which technology does it.\v"
                                "'gpuaas requirements COMMAND --help' describes one.\n\n"
                                "Example:\n"
                                "  gpuaas requirements compare --keyword must"};
    const char *unknown = "";
    command_parse(&parser, argc, argv, (void *)&unknown);
    g_autofree char *suggestion = text_suggest(unknown, names);
    command_say("unknown command 'requirements %s'; %s", unknown, suggestion);
    return EXIT_USAGE;
}

const Command cmd_requirements = {"requirements", "Compare technologies against the requirements",
                                  run};
