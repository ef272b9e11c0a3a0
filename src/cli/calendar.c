#include "cli/calendar.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/client.h"
#include "cli/print.h"
#include "service/clock.h"
#include "service/moment.h"

typedef struct {
    const CalendarCommand *command;
    json_t *request;
    bool json;
} Arguments;

static void add_gpu(json_t *request, const char *value, struct argp_state *state)
{
    int64_t index = 0;
    if (!quantity_parse_integer(value, 0, MOST_GPUS_PER_NODE - 1, &index, NULL))
        argp_error(state, "--gpu takes one index, as 'gpuaas status' shows it; repeat it for more");
    if (!json_object_get(request, "gpus"))
        json_object_set_new(request, "gpus", json_array());
    json_array_append_new(json_object_get(request, "gpus"), json_integer(index));
}

/* Anything but a time by this machine's clocks is left for the service, which has its own. */
static json_t *field_value(int key, const char *value)
{
    bool is_moment = key == CALENDAR_KEY_FROM || key == CALENDAR_KEY_UNTIL;
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    Millis moment = 0;
    if (is_moment && g_ascii_isdigit(*value) &&
        moment_parse(value, zone, clock_now(), &moment, NULL))
        return json_milli(MAX(moment, 0));
    return json_text(value);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Arguments *arguments = state->input;
    const struct argp_option *option = arguments->command->options;
    while (option->name && option->key != key)
        option++;
    if (key == CALENDAR_KEY_JSON)
        arguments->json = true;
    else if (key == CALENDAR_KEY_GPU)
        add_gpu(arguments->request, value, state);
    else if (key == ARGP_KEY_ARG && arguments->command->usage && state->arg_num == 0)
        json_object_set_new(arguments->request, "node", json_text(value));
    else if (option->name)
        json_object_set_new(arguments->request, option->name, field_value(key, value));
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int calendar_run(const CalendarCommand *command, int argc, char **argv)
{
    g_autoptr(json_t) request = json_object();
    Arguments arguments = {command, request};
    client_parse(&(struct argp){command->options, parse_option, command->usage, command->help},
                 argc, argv, &arguments);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer = client_post(command->path, request, &error);
    return command_show(answer, error, arguments.json, command->print);
}

void calendar_add_id(Table *table, const json_t *entry)
{
    if (client_integer(entry, "id"))
        table_add(table, "%" PRId64, client_integer(entry, "id"));
    else
        table_add(table, "-");
}

void calendar_add_window(Table *table, const json_t *entry)
{
    table_add(table, "%s", print_moment(entry, "from").text);
    table_add(table, "%s", print_moment(entry, "until").text);
    table_add(table, "%s", client_integer(entry, "id") ? client_text(entry, "by") : "the policy");
}

typedef struct {
    bool past;
    bool json;
} ListOptions;

static error_t parse_list_option(int key, char *value G_GNUC_UNUSED, struct argp_state *state)
{
    ListOptions *options = state->input;
    if (key == CALENDAR_KEY_PAST)
        options->past = true;
    else if (key == CALENDAR_KEY_JSON)
        options->json = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int calendar_list(const CalendarList *list, int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {
        {"past", CALENDAR_KEY_PAST, NULL, 0, "Instead, those that ended in the last 90 days"},
        CALENDAR_JSON_OPTION,
        {0},
    };
    ListOptions options = {0};
    client_parse(&(struct argp){OPTIONS, parse_list_option, NULL, list->help}, argc, argv,
                 &options);
    g_autofree char *path = g_strconcat(list->path, options.past ? "?past=true" : "", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer = client_get(path, &error);
    if (!answer || options.json || json_array_size(answer))
        return command_show(answer, error, options.json, list->print);
    puts(options.past ? "None has ended in the last 90 days." : list->none);
    return EXIT_DONE;
}
