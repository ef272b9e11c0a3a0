/* One table of options, of which each subcommand takes some. */
#include <string.h>
#include <unistd.h>

#include "base/guess.h"
#include "cli/requirements.h"
#include "export/output.h"

enum {
    FROM = 256,
    FORMAT,
    JSON,
    NOTES,
    FORCE,
    CHECK,
    COUNT_SKIPS,
    FILTER, /* plus a FilterKind */
    TAKES_FORMAT = TAKES_DERIVING << 1,
    TAKES_JSON = TAKES_DERIVING << 2,
};

static const struct {
    unsigned taken_with;
    struct argp_option option;
} OPTIONS[] = {
    {TAKES_FROM, {"from", FROM, "DIR", 0, "Use your own requirements, in DIR"}},
    {TAKES_OUTPUT, {"output", 'o', "FILE", 0, "Write to FILE"}},
    {TAKES_FORMAT,
     {"format", FORMAT, "FORMAT", 0,
      "The output's form (default: as FILE ends, or else the first)"}},
    {TAKES_JSON, {"json", JSON, NULL, 0, "The same as --format json"}},
    {TAKES_FORCE, {"force", FORCE, NULL, 0, "Replace the file if it exists"}},
    {TAKES_ROW_FILTERS,
     {"category", FILTER + FILTER_CATEGORY, "NAME", 0,
      "Only this category: a part of its name, its letters (OWN), functional or non-functional"}},
    {TAKES_ROW_FILTERS,
     {"keyword", FILTER + FILTER_KEYWORD, "must|should|may", 0, "Only those with this keyword"}},
    {TAKES_ROW_FILTERS, {"number", FILTER + FILTER_NUMBER, "NUMBER", 0, "Only this requirement"}},
    {TAKES_COMPARING,
     {"technology", FILTER + FILTER_TECHNOLOGY, "NAME", 0, "Only this technology"}},
    {TAKES_COMPARING, {"notes", NOTES, NULL, 0, "On a terminal, show notes and sources"}},
    {TAKES_DERIVING, {"check", CHECK, NULL, 0, "Write nothing, and fail if the column is stale"}},
    {TAKES_DERIVING,
     {"count-skips", COUNT_SKIPS, NULL, 0, "Let skipped tests lower a rating, as they do in CI"}},
};

/* The synonyms are the endings of file names. */
static const Word FORMATS[] = {
    {"terminal", "terminal", "txt|text"},
    {"markdown", "markdown", "md"},
    {"csv", "csv"},
    {"html", "html", "htm"},
    {"xlsx", "xlsx"},
    {"json", "json"},
};

typedef struct {
    const Subcommand *subcommand;
    const char *format; /* as given */
    RequirementsOptions options;
} Parsing;

static char *list_formats(unsigned formats)
{
    GString *names = g_string_new(NULL);
    for (Format format = 0; format < FORMAT_COUNT; format++)
        if (formats & 1U << format)
            g_string_append_printf(names, "%s%s", names->len ? "|" : "", FORMATS[format].name);
    return g_string_free(names, FALSE);
}

static const char *file_ending(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && !strchr(dot, '/') ? dot + 1 : NULL;
}

static bool choose_format(Parsing *parsing, GError **error)
{
    unsigned formats = parsing->subcommand->formats;
    const char *name = parsing->format ? parsing->format : file_ending(parsing->options.output);
    if (!formats)
        return true;
    int format = name ? word_parse(FORMATS, FORMAT_COUNT, name, NULL) : g_bit_nth_lsf(formats, -1);
    g_autofree char *choices = list_formats(formats);
    if (format < 0 || !(formats & 1U << format)) {
        g_auto(GStrv) names = g_strsplit(choices, "|", -1);
        g_autofree char *listed = g_strjoinv(", ", names);
        return error_set(error, ERROR_INPUT, "cannot write '%.40s'; give --format one of %s%s",
                         name, listed, guess_at(name ? name : "", (const char *const *)names).text);
    }
    parsing->options.format = format;
    return format != FORMAT_XLSX || parsing->options.output || !isatty(STDOUT_FILENO) ||
           error_set(error, ERROR_INPUT, "a workbook is not text; name a file with --output");
}

static bool check_output_is_no_input(const RequirementsOptions *options, GError **error)
{
    for (guint i = 0; i < options->arguments->len; i++)
        if (output_is_same_file(options->output, options->arguments->pdata[i]))
            return error_set(error, ERROR_INPUT, "--output would overwrite %s; name another file",
                             (const char *)options->arguments->pdata[i]);
    return true;
}

static void check_argument_count(const Parsing *parsing, const struct argp_state *state)
{
    const Subcommand *subcommand = parsing->subcommand;
    guint count = parsing->options.arguments->len;
    if (count < subcommand->least_arguments || count > subcommand->most_arguments)
        argp_error(state, "use it as: %s [OPTION...] %s", state->name,
                   subcommand->usage ? subcommand->usage : "");
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Parsing *parsing = state->input;
    RequirementsOptions *options = &parsing->options;
    if (key >= FILTER && key < FILTER + FILTER_COUNT)
        g_ptr_array_add(options->filters[key - FILTER], value);
    else if (key == ARGP_KEY_ARG)
        g_ptr_array_add(options->arguments, value);
    else if (key == FROM)
        options->from = value;
    else if (key == 'o')
        options->output = value;
    else if (key == FORMAT || key == JSON)
        parsing->format = key == JSON ? "json" : value;
    else if (key == NOTES)
        options->notes = true;
    else if (key == FORCE)
        options->force = true;
    else if (key == CHECK)
        options->check = true;
    else if (key == COUNT_SKIPS)
        options->count_skips = true;
    else if (key == ARGP_KEY_END)
        check_argument_count(parsing, state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void parse(Parsing *parsing, int argc, char **argv)
{
    const Subcommand *subcommand = parsing->subcommand;
    unsigned takes = subcommand->takes | (subcommand->formats ? TAKES_FORMAT : 0) |
                     (subcommand->formats & 1U << FORMAT_JSON ? TAKES_JSON : 0);
    struct argp_option taken[G_N_ELEMENTS(OPTIONS) + 1] = {{0}};
    g_autofree char *formats = list_formats(subcommand->formats);
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
        if (!(takes & OPTIONS[i].taken_with))
            continue;
        taken[count] = OPTIONS[i].option;
        if (taken[count].key == FORMAT)
            taken[count].arg = formats;
        count++;
    }
    g_autofree char *doc = g_strdup_printf("%s.\v%s", subcommand->summary, subcommand->help);
    /* argp's help leaks on an empty table. */
    command_parse(&(struct argp){count ? taken : NULL, parse_option, subcommand->usage, doc}, argc,
                  argv, parsing);
}

int subcommand_run(const Subcommand *subcommand, int argc, char **argv)
{
    Parsing parsing = {subcommand, .options.arguments = g_ptr_array_new()};
    RequirementsOptions *options = &parsing.options;
    for (FilterKind kind = 0; kind < FILTER_COUNT; kind++)
        options->filters[kind] = g_ptr_array_new();
    parse(&parsing, argc, argv);

    g_autoptr(GError) error = NULL;
    bool usable = choose_format(&parsing, &error) && check_output_is_no_input(options, &error);
    int status = usable ? subcommand->run(options) : command_fail(error);
    for (FilterKind kind = 0; kind < FILTER_COUNT; kind++)
        g_ptr_array_unref(options->filters[kind]);
    g_ptr_array_unref(options->arguments);
    return status;
}
