/* gpuaas drain, drains and undrain: times in which nothing new starts on a node or a GPU. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/calendar.h"
#include "cli/client.h"

static void print_list(const json_t *drains)
{
    g_autoptr(Table) table =
        table_create((const char *[]){">ID", "NODE", ">GPU", "FROM", "UNTIL", "BY", NULL});
    for (size_t i = 0; i < json_array_size(drains); i++) {
        const json_t *drain = json_array_get(drains, i);
        calendar_add_id(table, drain);
        table_add(table, "%s", client_text(drain, "node"));
        if (json_is_null(json_object_get(drain, "gpu")))
            table_add(table, "all");
        else
            table_add(table, "%" PRId64, client_integer(drain, "gpu"));
        calendar_add_window(table, drain);
    }
    table_print(table);
}

static void print_made(const json_t *drains)
{
    command_say("nothing new starts here in this time; jobs that run are left alone");
    print_list(drains);
}

static void print_withdrawn(const json_t *drains)
{
    command_say("these drains are withdrawn");
    print_list(drains);
}

static int run_drain(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {
        {"gpu", CALENDAR_KEY_GPU, "N", 0, "Only this GPU; may be repeated (default: all)"},
        {"from", CALENDAR_KEY_FROM, "TIME", 0, "When it begins (default: now)"},
        {"until", CALENDAR_KEY_UNTIL, "TIME", 0, "When it ends (default: on 'gpuaas undrain')"},
        {"for", CALENDAR_KEY_FOR, "DURATION", 0, "Or how long it lasts: 4h, 2d"},
        CALENDAR_JSON_OPTION,
        {0},
    };
    static const CalendarCommand DRAIN = {
        OPTIONS, "[NODE]",
        "Keeps new jobs off a node or some of its GPUs, and stops none that runs. NODE may be a "
        "pattern, and isn't needed on a server. For admins." CALENDAR_TIMES_HELP "\n\nExample:\n"
        "  gpuaas drain --gpu 2 --for 4h",
        "/drains", print_made};
    return calendar_run(&DRAIN, argc, argv);
}

static int run_drains(int argc, char **argv)
{
    static const CalendarList LIST = {"Lists the drains that aren't over."
                                      "\vExample:\n"
                                      "  gpuaas drains",
                                      "/drains", "Nothing is drained.", print_list};
    return calendar_list(&LIST, argc, argv);
}

static int run_undrain(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {
        {"gpu", CALENDAR_KEY_GPU, "N", 0, "Only the drains of this GPU; may be repeated"},
        {"id", CALENDAR_KEY_ID, "ID", 0, "Only this one, as 'gpuaas drains' lists it"},
        CALENDAR_JSON_OPTION,
        {0},
    };
    static const CalendarCommand UNDRAIN = {
        OPTIONS, "[NODE]",
        "Withdraws a node's drains, present and future, other than the policy file's. For admins."
        "\vExample:\n"
        "  gpuaas undrain --gpu 2",
        "/drains/cancel", print_withdrawn};
    return calendar_run(&UNDRAIN, argc, argv);
}

const Command cmd_drain = {"drain", "Keep new jobs off a node or a GPU", run_drain};
const Command cmd_drains = {"drains", "List drains", run_drains};
const Command cmd_undrain = {"undrain", "Withdraw drains", run_undrain};
