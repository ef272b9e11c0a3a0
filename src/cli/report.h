/* What the commands that make a report share: the query, the formats and the file. */
#pragma once

#include "cli/command.h"
#include "export/grid.h"

typedef enum {
    REPORT_TABLE,
    REPORT_CSV,
    REPORT_JSON,
    REPORT_XLSX,
} ReportFormat;

/* An option with a key from REPORT_KEY_QUERY on becomes the parameter of its long name. */
enum {
    REPORT_KEY_FORMAT = 0x300,
    REPORT_KEY_JSON,
    REPORT_KEY_QUERY,
};

#define REPORT_OUTPUT_OPTIONS \
    {"format", REPORT_KEY_FORMAT, "table|csv|json|xlsx", 0, \
     "The output's form (default: as FILE ends)"}, \
        {"json", REPORT_KEY_JSON, NULL, 0, "The same as --format json"}, \
    { \
        "output", 'o', "FILE", 0, "Write it to this file" \
    }

#define REPORT_PERIOD_OPTIONS \
    {"period", REPORT_KEY_QUERY, "PERIOD", 0, \
     "2030-01, 2030-01-31, day, week, month, last-day, last-week, last-month or all"}, \
        {"from", REPORT_KEY_QUERY + 1, "TIME", 0, "Or from: -2h, 2030-01-31, '2030-01-31 09:00'"}, \
    { \
        "until", REPORT_KEY_QUERY + 2, "TIME", 0, "And until just before" \
    }
#define REPORT_KEY_OWN_QUERY (REPORT_KEY_QUERY + 3)

typedef struct {
    const struct argp_option *options;
    GString *query; /* "a=b&c=d&" */
    ReportFormat format;
    bool has_format;
    const char *path; /* or NULL for stdout */
} Report;

Report report_create(const struct argp_option *options);
void report_clear(Report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

/* For argp, whose input must begin with a Report. */
error_t report_parse_option(int key, char *value, struct argp_state *state);

/* Both return the exit status. */
int report_write_grid(const Report *report, const Grid *grid);
int report_write_json(const Report *report, const json_t *value);

/* Fills the grid's next cell. */
void report_add_cell(Grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);
