/* gpuaas book, bookings and unbook: GPUs that a team owns for a while. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/calendar.h"
#include "cli/client.h"
#include "cli/job_options.h"
#include "cli/print.h"

static void say_booking(const json_t *booking, const char *outcome)
{
    const char *model = client_text(booking, "model");
    int64_t gpus = client_integer(booking, "gpus");
    command_say("booking %" PRId64 " is %s: %" PRId64 " %s%sGPU%s for team %s, from %s until %s",
                client_integer(booking, "id"), outcome, gpus, model, *model ? " " : "",
                gpus == 1 ? "" : "s", client_text(booking, "team"),
                print_moment(booking, "from").text, print_moment(booking, "until").text);
}

static void print_made(const json_t *booking)
{
    say_booking(booking, "made");
    printf("%" PRId64 "\n", client_integer(booking, "id"));
}

static void print_withdrawn(const json_t *booking)
{
    say_booking(booking, "withdrawn");
}

static void print_list(const json_t *bookings)
{
    g_autoptr(Table) table = table_create(
        (const char *[]){">ID", "TEAM", ">GPUS", "MODEL", "FROM", "UNTIL", "BY", NULL});
    for (size_t i = 0; i < json_array_size(bookings); i++) {
        const json_t *booking = json_array_get(bookings, i);
        calendar_add_id(table, booking);
        table_add(table, "%s", client_text(booking, "team"));
        table_add(table, "%" PRId64, client_integer(booking, "gpus"));
        table_add(table, "%s",
                  *client_text(booking, "model") ? client_text(booking, "model") : "-");
        calendar_add_window(table, booking);
    }
    table_print(table);
}

static int run_book(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {
        {"team", CALENDAR_KEY_TEAM, "TEAM", 0, "Who gets them"},
        {"gpus", CALENDAR_KEY_GPUS, "N", 0, "How many, out of those that no team owns"},
        {"model", CALENDAR_KEY_MODEL, "MODEL", 0, "Which, if there are several kinds"},
        {"from", CALENDAR_KEY_FROM, "TIME", 0, "When they are the team's (default: now)"},
        {"until", CALENDAR_KEY_UNTIL, "TIME", 0, "When that ends"},
        {"for", CALENDAR_KEY_FOR, "DURATION", 0, "Or how long it lasts: 4h, 2d"},
        CALENDAR_JSON_OPTION,
        {0},
    };
    static const CalendarCommand BOOK = {
        OPTIONS, NULL,
        "Books GPUs for a team, and prints the booking's id. They are lent until it begins, and "
        "are free by then. For admins." CALENDAR_TIMES_HELP "\n\nExample:\n"
        "  gpuaas book --team vision --gpus 4 --from 09:00 --for 8h",
        "/bookings", print_made};
    return calendar_run(&BOOK, argc, argv);
}

static int run_bookings(int argc, char **argv)
{
    static const CalendarList LIST = {"Lists the bookings that aren't over."
                                      "\vExample:\n"
                                      "  gpuaas bookings",
                                      "/bookings", "Nothing is booked.", print_list};
    return calendar_list(&LIST, argc, argv);
}

static int run_unbook(int argc, char **argv)
{
    bool json = false;
    int64_t id =
        job_options_parse_id(argc, argv, "booking",
                             "Withdraws a booking. Jobs on its GPUs go on as borrowers. For admins."
                             "\vExample:\n"
                             "  gpuaas unbook 3",
                             &json);
    g_autofree char *path = g_strdup_printf("/bookings/%" PRId64 "/cancel", id);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) booking = client_post(path, NULL, &error);
    return command_show(booking, error, json, print_withdrawn);
}

const Command cmd_book = {"book", "Book GPUs for a team", run_book};
const Command cmd_bookings = {"bookings", "List bookings", run_bookings};
const Command cmd_unbook = {"unbook", "Withdraw a booking", run_unbook};
