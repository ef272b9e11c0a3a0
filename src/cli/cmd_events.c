/* gpuaas events: what has happened to the jobs and budgets that the caller may see. */
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/print.h"

enum {
    KEY_AFTER = 0x100,
    KEY_TEAM,
    KEY_USER,
    KEY_JSON,
    /* How far back to start, in records of the audit log. */
    RECENT_RECORDS = 1000,
};

static const struct argp_option OPTIONS[] = {
    {"follow", 'f', NULL, 0,
     "Go on printing events as they happen, across restarts of the service"},
    {"after", KEY_AFTER, "ID", 0, "Start after this event; 0 gives all (default: recent ones)"},
    {"team", KEY_TEAM, "TEAM", 0, "Only this team's"},
    {"user", KEY_USER, "USER", 0, "Only those of this user's jobs"},
    {"json", KEY_JSON, NULL, 0, "Print a JSON object on each line"},
    {0},
};

typedef struct {
    bool follow;
    bool json;
    int64_t after; /* or -1 */
    const char *team;
    const char *user;
} Options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    switch (key) {
    case 'f':
        options->follow = true;
        return 0;
    case KEY_JSON:
        options->json = true;
        return 0;
    case KEY_TEAM:
        options->team = value;
        return 0;
    case KEY_USER:
        options->user = value;
        return 0;
    case KEY_AFTER:
        if (!quantity_parse_integer(value, 0, UNLIMITED, &options->after, NULL))
            argp_error(state, "--after takes the id of an event, or 0");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void print_event(const Options *options, const json_t *event)
{
    if ((options->team && !g_str_equal(options->team, client_text(event, "team"))) ||
        (options->user && !g_str_equal(options->user, client_text(event, "user"))))
        return;
    if (options->json) {
        json_dumpf(event, stdout, JSON_OUTPUT_FLAGS | JSON_COMPACT | JSON_ENSURE_ASCII);
        putchar('\n');
        return;
    }
    print_line("%" PRId64 "  %s  %s  %s", client_integer(event, "id"),
               print_moment(event, "at").text, client_text(event, "team"),
               client_text(event, "message"));
}

static json_t *get_page(int64_t after, bool wait, GError **error)
{
    g_autofree char *path =
        g_strdup_printf("/events?after=%" PRId64 "&wait=%s", after, wait ? "true" : "false");
    return client_get(path, error);
}

static json_t *await_page(int64_t after, GError **error)
{
    for (bool has_said = false;; has_said = true) {
        json_t *page = get_page(after, true, error);
        if (page || !client_is_unreachable(*error))
            return page;
        if (!has_said)
            command_say("the service is away; waiting for it");
        g_clear_error(error);
        g_usleep(G_USEC_PER_SEC);
    }
}

/* With no events asked for, poll() hears only that the reader has gone. */
static bool is_being_read(void)
{
    return fflush(stdout) == 0 && poll(&(struct pollfd){STDOUT_FILENO}, 1, 0) <= 0;
}

static bool show_events(const Options *options, GError **error)
{
    g_autoptr(json_t) first = get_page(MAX(options->after, 0), false, error);
    if (!first)
        return false;
    int64_t last = client_integer(first, "last");
    int64_t after = options->after >= 0 ? options->after : MAX(last - RECENT_RECORDS, 0);
    while ((options->follow || after < last) && is_being_read()) {
        g_autoptr(json_t) page =
            options->follow ? await_page(after, error) : get_page(after, false, error);
        if (!page)
            return false;
        if (client_flag(page, "missed") && (options->follow || options->after >= 0))
            command_say("some events after %" PRId64 " are no longer kept", after);
        const json_t *events = json_object_get(page, "events");
        for (size_t i = 0; i < json_array_size(events); i++)
            print_event(options, json_array_get(events, i));
        after = client_integer(page, "next");
    }
    return true;
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option,
        .doc = "Prints what has happened to the jobs and budgets that you may see, oldest first."
               "\vExample:\n"
               "  gpuaas events --follow --team vision"};
    Options options = {.after = -1};
    client_parse(&parser, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    return show_events(&options, &error) ? EXIT_DONE : command_fail(error);
}

const Command cmd_events = {"events", "Show or follow what happens to jobs", run};
