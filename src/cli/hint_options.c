#include "cli/hint_options.h"

#include <string.h>

enum {
    COLUMN = 0x400,
    FILL,
    UNIT,
    HEADER,
    OTHER_TEAMS,
    DATE_ORDER,
    TIMEZONE,
};

static const struct argp_option OPTIONS[] = {
    {"column", COLUMN, "OURS=THEIRS", 0,
     "Take one of our columns from this heading, as in team=Project; repeat it for others"},
    {"fill", FILL, "OURS=VALUE", 0, "For jobs with nothing in this column, as in checkpoint=30m"},
    {"unit", UNIT, "OURS=UNIT", 0,
     "Of plain numbers in a column of times or memory, as in duration=h"},
    {"header", HEADER, "NAME,...", 0, "The columns of a jobs file that has no header"},
    {"other-teams", OTHER_TEAMS, "TEAM", 0, "Give it the jobs of teams that the policy lacks"},
    {"date-order", DATE_ORDER, "ORDER", 0, "How to read 01/02/30: dmy, mdy or ymd"},
    {"timezone", TIMEZONE, "ZONE", 0,
     "Of dates that name none, such as Europe/Paris; otherwise the policy's"},
    {0},
};

static void add_setting(GPtrArray **list, char *value, const char *example,
                        const struct argp_state *state)
{
    if (!strchr(value, '='))
        argp_error(state, "give a column and a value, as in %s", example);
    if (!*list)
        *list = g_ptr_array_new();
    g_ptr_array_add(*list, value);
}

static DateOrders parse_order(const char *word, const struct argp_state *state)
{
    DateOrders order = !g_ascii_strcasecmp(word, "dmy")   ? DATE_DAY_FIRST
                       : !g_ascii_strcasecmp(word, "mdy") ? DATE_MONTH_FIRST
                       : !g_ascii_strcasecmp(word, "ymd") ? DATE_YEAR_FIRST
                                                          : 0;
    if (!order)
        argp_error(state, "--date-order is dmy (day first), mdy (month first) or ymd");
    return order;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    FileHints *hints = state->input;
    switch (key) {
    case COLUMN:
        add_setting(&hints->columns, value, "--column team=Project", state);
        return 0;
    case FILL:
        add_setting(&hints->fills, value, "--fill checkpoint=30m", state);
        return 0;
    case UNIT:
        add_setting(&hints->units, value, "--unit duration=h", state);
        return 0;
    case HEADER:
        hints->header = g_strdelimit(value, "|\n", ',');
        return 0;
    case OTHER_TEAMS:
        hints->other_teams = value;
        return 0;
    case DATE_ORDER:
        hints->date_order = parse_order(value, state);
        return 0;
    case TIMEZONE:
        g_clear_pointer(&hints->zone, g_time_zone_unref);
        hints->zone = g_time_zone_new_identifier(value);
        if (!hints->zone)
            argp_error(state, "--timezone needs a zone such as Europe/Paris, UTC or +01:00");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp HINT_PARSER = {OPTIONS, parse_option};

void hints_clear(FileHints *hints)
{
    g_clear_pointer(&hints->columns, g_ptr_array_unref);
    g_clear_pointer(&hints->fills, g_ptr_array_unref);
    g_clear_pointer(&hints->units, g_ptr_array_unref);
    g_clear_pointer(&hints->zone, g_time_zone_unref);
}

bool hints_need_jobs(const FileHints *hints)
{
    return hints->columns || hints->fills || hints->units || hints->header || hints->other_teams;
}
