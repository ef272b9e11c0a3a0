/* gpuaas usage: GPU-hours and their cost, by team, user, model and period. */
#include "base/quantity.h"
#include "cli/client.h"
#include "cli/print.h"
#include "cli/report.h"

static const GridColumn FIGURES[] = {
    {"owned", 14, .is_number = true},      {"used", 14, .is_number = true},
    {"guaranteed", 14, .is_number = true}, {"borrowed", 14, .is_number = true},
    {"lent", 14, .is_number = true},       {"idle", 14, .is_number = true},
    {"lost", 14, .is_number = true},       {"estimated", 14, .is_number = true},
    {"cost", 14, .is_number = true},
};

/* The last, the cost, only where there are prices. */
static size_t count_figures(const json_t *usage)
{
    return G_N_ELEMENTS(FIGURES) - !*client_text(usage, "currency");
}

/* Enough for the reader to see something in a short period, or to add up a file. */
static int choose_decimals(const json_t *usage, ReportFormat format)
{
    const json_t *total = json_object_get(usage, "total");
    if (format != REPORT_TABLE)
        return 9;
    return MAX(client_number(total, "owned"), client_number(total, "used")) < 10 ? 4 : 2;
}

static void add_figures(Grid *grid, const json_t *usage, const json_t *row, ReportFormat format)
{
    for (size_t i = 0; i < count_figures(usage); i++)
        report_add_cell(grid, "%.*f", choose_decimals(usage, format),
                        client_number(row, FIGURES[i].heading));
}

static Grid *make_grid(const json_t *usage, ReportFormat format)
{
    const json_t *by = json_object_get(usage, "by");
    const json_t *rows = json_object_get(usage, "rows");
    const char *currency = format == REPORT_TABLE ? "" : client_text(usage, "currency");
    Grid *grid = grid_create("GPU-hours");
    for (size_t i = 0; i < json_array_size(by); i++)
        grid_add_columns(grid, &(GridColumn){json_string_value(json_array_get(by, i)), 24}, 1);
    grid_add_columns(grid, FIGURES, count_figures(usage));
    if (*currency)
        grid_add_columns(grid, &(GridColumn){"currency", 12}, 1);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (size_t j = 0; j < json_array_size(by); j++)
            grid_add(grid, client_text(json_array_get(rows, i), grid_column(grid, j)->heading));
        add_figures(grid, usage, json_array_get(rows, i), format);
        if (*currency)
            grid_add(grid, currency);
    }
    /* In a file it would be counted twice by whoever adds up a column. */
    if (format == REPORT_TABLE && json_array_size(rows) != 1) {
        for (size_t j = 0; j < json_array_size(by); j++)
            grid_add(grid, j ? " " : "(total)");
        add_figures(grid, usage, json_object_get(usage, "total"), format);
    }
    return grid;
}

static void print_title(const json_t *usage)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(client_text(usage, "timezone"));
    if (!zone)
        zone = g_time_zone_new_utc();
    const char *currency = client_text(usage, "currency");
    Millis from = (Millis)client_number(usage, "from") * SECOND_MS;
    print_line("GPU-hours from %s until %s%s%s",
               from ? quantity_moment(from, zone).text : "the start",
               quantity_moment((Millis)client_number(usage, "until") * SECOND_MS, zone).text,
               *currency ? ", and their cost in " : "", currency);
}

static int run_usage(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {
        {"by", REPORT_KEY_OWN_QUERY, "LIST", 0,
         "Any of team, user and model, and one of day, week and month, with commas (default: "
         "team)"},
        {"team", REPORT_KEY_OWN_QUERY + 1, "TEAM", 0, "Only this team's"},
        {"user", REPORT_KEY_OWN_QUERY + 2, "USER", 0, "Only this user's"},
        {"model", REPORT_KEY_OWN_QUERY + 3, "MODEL", 0, "Only on this model"},
        REPORT_PERIOD_OPTIONS,
        REPORT_OUTPUT_OPTIONS,
        {0},
    };
    static const struct argp PARSER = {
        OPTIONS, report_parse_option, NULL,
        "Reports the GPU-hours owned, used, lent, idle and lost to preemption, and their cost. The "
        "period is this month unless you give another, by the clocks of the policy's time zone."};
    g_auto(Report) report = report_create(OPTIONS);
    client_parse(&PARSER, argc, argv, &report);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_strconcat("/usage?", report.query->str, NULL);
    g_autoptr(json_t) usage = client_get(path, &error);
    if (!usage)
        return command_fail(error);
    const json_t *unpriced = json_object_get(usage, "unpriced_models");
    for (size_t i = 0; i < json_array_size(unpriced); i++)
        command_say("warning: some use of %s had no price at the time, and costs nothing here",
                    json_string_value(json_array_get(unpriced, i)));
    if (!json_array_size(json_object_get(usage, "rows")))
        command_say("no usage that you may see matches; check the names and the period");
    if (report.format == REPORT_JSON)
        return report_write_json(&report, usage);
    if (report.format == REPORT_TABLE)
        print_title(usage);
    g_autoptr(Grid) grid = make_grid(usage, report.format);
    return report_write_grid(&report, grid);
}

const Command cmd_usage = {"usage", "Report GPU-hours and their cost", run_usage};
