/* What the subcommands of `gpuaas requirements` share. */
#pragma once

#include "cli/command.h"
#include "requirements/filter.h"

typedef enum {
    FORMAT_TERMINAL,
    FORMAT_MARKDOWN,
    FORMAT_CSV,
    FORMAT_HTML,
    FORMAT_XLSX,
    FORMAT_JSON,
    FORMAT_COUNT,
} Format;

/* As sets of bits, these say what a subcommand takes. */
typedef enum {
    TAKES_FROM = 1 << 0,
    TAKES_OUTPUT = 1 << 1,
    TAKES_FORCE = 1 << 2,
    TAKES_ROW_FILTERS = 1 << 3,
    TAKES_COMPARING = 1 << 4,
    TAKES_DERIVING = 1 << 5,
} Takes;

typedef struct {
    GPtrArray *arguments;
    const char *from; /* NULL: the built-in requirements */
    const char *output;
    Format format;
    GPtrArray *filters[FILTER_COUNT];
    bool notes;
    bool force;
    bool check;
    bool count_skips;
} RequirementsOptions;

typedef struct {
    const char *name;
    const char *summary;
    const char *usage; /* of its arguments */
    const char *help;  /* what follows the options in --help */
    unsigned least_arguments;
    unsigned most_arguments;
    unsigned takes;
    unsigned formats; /* a bit for each Format; the lowest is the default */
    int (*run)(const RequirementsOptions *options);
} Subcommand;

/* In cmd_requirements_*.c. */
extern const Subcommand requirements_check, requirements_copy, requirements_prd;
extern const Subcommand requirements_compare;
extern const Subcommand requirements_sheet, requirements_import, requirements_reviews;
extern const Subcommand requirements_derive;

/* Parses the arguments, and runs the subcommand. In requirements_options.c. */
int subcommand_run(const Subcommand *subcommand, int argc, char **argv);

/* Says the errors; if there are none, it warns of the rest and returns true. In
 * requirements_problems.c. */
bool requirements_say_problems(const Problems *problems);
