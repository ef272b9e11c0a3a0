/* gpuaas usage: GPU-hours and their cost, by team, user, model and period. */
#include "base/quantity.h"
#include "cli/client.h"
#include "cli/print.h"
#include "cli/report.h"
#include "service/usage_grid.h"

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
         "Any of team, user and model, and one of hour, day, week and month, with commas "
         "(default: team)"},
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
        "period is this month unless you give another, by the clocks of the policy's time zone."
        "\vExample:\n"
        "  gpuaas usage --period last-month --by team,user --output usage.xlsx"};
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
    g_autoptr(Grid) grid = usage_grid_create(usage, report.format != REPORT_TABLE);
    return report_write_grid(&report, grid);
}

const Command cmd_usage = {"usage", "Report GPU-hours and their cost", run_usage};
