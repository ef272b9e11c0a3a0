#include "cli/command.h"

#include <stdio.h>

#include "base/text.h"

void command_parse(const struct argp *parser, int argc, char **argv, void *arguments)
{
    argp_err_exit_status = EXIT_USAGE;
    argp_parse(parser, argc, argv, ARGP_IN_ORDER, NULL, arguments);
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
