/* gpuaas audit: lists and exports the audit log. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/quantity.h"
#include "cli/audit_verify.h"
#include "cli/client.h"
#include "cli/print.h"
#include "cli/report.h"

enum {
    KEY_LAST = 0x100,
    KEY_AFTER,
    KEY_ALL,
    SHOWN_BY_DEFAULT = 50,
    ROWS_OF_A_WORKSHEET = 1048575,
};

typedef struct {
    Report report; /* first, for report_parse_option() */
    int64_t last;  /* 0 for all */
    int64_t after;
    bool all;
} Options;

/* JSON is written as it comes, since a whole log may not fit in memory. */
typedef struct {
    const Report *report;
    Grid *grid; /* for the other formats */
    FILE *file;
    int64_t count;
} Output;

/* A table has only the first few. */
static const GridColumn COLUMNS[] = {
    {"seq", 10, .is_number = true},
    {"time", 26},
    {"kind", 20},
    {"actor", 16},
    {"message", 70},
    {"team", 16},
    {"user", 16},
    {"job", 10},
    {"reason", 16},
    {"policy_version", 16, .is_number = true},
    {"details", 60},
    {"hash", 70},
};
enum {
    TABLE_COLUMNS = 5
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    switch (key) {
    case KEY_LAST:
        if (!quantity_parse_integer(value, 1, ROWS_OF_A_WORKSHEET, &options->last, NULL))
            argp_error(state, "--last: give a number from 1 to %d", ROWS_OF_A_WORKSHEET);
        return 0;
    case KEY_AFTER:
        if (!quantity_parse_integer(value, 0, UNLIMITED, &options->after, NULL))
            argp_error(state, "--after: give the number of a record");
        options->all = true;
        return 0;
    case KEY_ALL:
        options->all = true;
        return 0;
    default:
        return report_parse_option(key, value, state);
    }
}

static char *time_in_utc(const json_t *record)
{
    Millis at = (Millis)(client_number(record, "time") * SECOND_MS + 0.5);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(at / SECOND_MS);
    g_autofree char *seconds = time ? g_date_time_format(time, "%FT%T") : g_strdup("?");
    return g_strdup_printf("%s.%03dZ", seconds, (int)(at % SECOND_MS));
}

static char *cell_of(const json_t *record, const char *key, ReportFormat format)
{
    const json_t *value = json_object_get(record, key);
    if (g_str_equal(key, "time"))
        return format == REPORT_TABLE ? g_strdup(print_moment(record, key).text)
                                      : time_in_utc(record);
    if (!value || json_is_null(value) || json_is_string(value))
        return g_strdup(client_text(record, key));
    return json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_OUTPUT_FLAGS);
}

static void put(Output *output, const json_t *record)
{
    if (!output->grid) {
        g_autofree char *line = json_dumps(record, JSON_OUTPUT_FLAGS | JSON_ENSURE_ASCII);
        fprintf(output->file, "%s\n%s", output->count ? "," : "[", line);
    }
    for (size_t i = 0; output->grid && i < grid_column_count(output->grid); i++) {
        g_autofree char *cell = cell_of(record, COLUMNS[i].heading, output->report->format);
        grid_add(output->grid, cell);
    }
    output->count++;
}

static json_t *fetch_page(const Options *options, int64_t cursor, GError **error)
{
    g_autofree char *path =
        g_strdup_printf("/audit?%sorder=%s&after=%" PRId64, options->report.query->str,
                        options->last ? "newest" : "oldest", cursor);
    return client_get(path, error);
}

/* Both take the first page over. */
static bool put_all(const Options *options, json_t *first, Output *output, GError **error)
{
    for (json_t *next = first; next;) {
        g_autoptr(json_t) page = next;
        const json_t *records = json_object_get(page, "records");
        for (size_t i = 0; i < json_array_size(records); i++)
            put(output, json_array_get(records, i));
        if (output->grid && output->count > ROWS_OF_A_WORKSHEET)
            return error_set(error, ERROR_INPUT,
                             "over %d records match, which is more than a worksheet holds; choose "
                             "a period, or JSON",
                             ROWS_OF_A_WORKSHEET);
        if (!client_integer(page, "next"))
            return true;
        next = fetch_page(options, client_integer(page, "next"), error);
    }
    return false;
}

static bool put_last(const Options *options, json_t *first, Output *output, GError **error)
{
    g_autoptr(json_t) records = json_array();
    for (json_t *next = first; next;) {
        g_autoptr(json_t) page = next;
        json_array_extend(records, json_object_get(page, "records"));
        if (client_integer(page, "next") && json_array_size(records) < (size_t)options->last) {
            next = fetch_page(options, client_integer(page, "next"), error);
            continue;
        }
        for (size_t i = MIN(json_array_size(records), (size_t)options->last); i-- > 0;)
            put(output, json_array_get(records, i));
        return true;
    }
    return false;
}

static bool put_records(const Options *options, json_t *first, Output *output, GError **error)
{
    return (options->last ? put_last : put_all)(options, json_incref(first), output, error);
}

/* The array of an export that fails is left open, so that it can't pass for a whole one. */
static bool write_json(const Options *options, json_t *first, GError **error)
{
    const char *path = options->report.path;
    Output output = {&options->report, .file = path ? fopen(path, "we") : stdout};
    if (!output.file)
        return error_set_errno(error, ERROR_FAILED, "cannot write %s", path);
    bool is_whole = put_records(options, first, &output, error);
    if (is_whole)
        fputs(output.count ? "\n]\n" : "[]\n", output.file);
    bool has_failed = path && ferror(output.file); /* main() checks stdout */
    if (path && (fclose(output.file) != 0 || has_failed) && is_whole)
        return error_set_errno(error, ERROR_FAILED, "cannot write %s", path);
    return is_whole;
}

static int list(const Options *options)
{
    const Report *report = &options->report;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) first = fetch_page(options, options->after, &error);
    if (!first)
        return command_fail(error);
    if (report->format == REPORT_JSON)
        return write_json(options, first, &error) ? EXIT_DONE : command_fail(error);
    g_autoptr(Grid) grid = grid_create("Audit log");
    grid_add_columns(grid, COLUMNS,
                     report->format == REPORT_TABLE ? TABLE_COLUMNS : G_N_ELEMENTS(COLUMNS));
    Output output = {report, grid};
    if (!put_records(options, first, &output, &error))
        return command_fail(error);
    if (!output.count)
        command_say("no record that you may see matches");
    if (options->last && output.count == options->last && report->format == REPORT_TABLE)
        command_say("these are the last %" PRId64 "; --all lists every one", output.count);
    return report_write_grid(report, grid);
}

/* Past the options that choose a cluster. */
static int find_first_word(int argc, char **argv)
{
    int at = 1;
    while (at < argc && client_option_words(argv[at]))
        at += client_option_words(argv[at]);
    return at;
}

static int run_audit(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {
        {"kind", REPORT_KEY_OWN_QUERY, "KIND", 0, "Such as job.preempted, or job for all of those"},
        {"team", REPORT_KEY_OWN_QUERY + 1, "TEAM", 0, "Only this team's"},
        {"user", REPORT_KEY_OWN_QUERY + 2, "USER", 0, "Only this user's actions and jobs"},
        {"job", REPORT_KEY_OWN_QUERY + 3, "ID", 0, "Only this job's"},
        REPORT_PERIOD_OPTIONS,
        {"last", KEY_LAST, "N", 0, "Only the last N (default: 50 in a table, otherwise all)"},
        {"all", KEY_ALL, NULL, 0, "All, in a table too"},
        {"after", KEY_AFTER, "SEQ", 0, "All after this record, to continue an export"},
        REPORT_OUTPUT_OPTIONS,
        {0},
    };
    static const struct argp PARSER = {
        OPTIONS, parse_option, "\nverify [--state DIR] [--head HEAD]",
        "Lists who did what, when and why: all of it for admins, and their own team's for others. "
        "'gpuaas audit verify' checks that the log has not been tampered with."
        "\vExamples:\n"
        "  gpuaas audit --kind job.preempted --period week\n"
        "  gpuaas audit verify"};
    int word = find_first_word(argc, argv);
    if (word < argc && g_str_equal(argv[word], "verify")) {
        memmove(argv + 2, argv + 1, (size_t)(word - 1) * sizeof *argv);
        argv[1] = "gpuaas audit verify";
        return audit_verify_run(argc - 1, argv + 1);
    }
    g_auto(Report) report = report_create(OPTIONS);
    Options options = {report};
    client_parse(&PARSER, argc, argv, &options);
    if (options.last && options.all) {
        command_say("--last cannot go with --all or --after");
        return EXIT_USAGE;
    }
    if (!options.last && !options.all && options.report.format == REPORT_TABLE)
        options.last = SHOWN_BY_DEFAULT;
    return list(&options);
}

const Command cmd_audit = {"audit", "List, export or verify the audit log", run_audit};
