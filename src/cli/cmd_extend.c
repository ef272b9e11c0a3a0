/* gpuaas extend: gives a shell or a reservation more time. */
#include "cli/client.h"
#include "cli/session.h"

enum {
    KEY_FOR = 0x100,
    KEY_JSON
};

typedef struct {
    JobId id;
    const char *more;
    bool json;
} Options;

static const struct argp_option OPTIONS[] = {
    {"for", KEY_FOR, "TIME", 0, "How much longer, after its present end: 2h"},
    {"json", KEY_JSON, NULL, 0, "Print JSON"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    if (key == KEY_FOR)
        options->more = value;
    else if (key == KEY_JSON)
        options->json = true;
    else if (key == ARGP_KEY_ARG)
        session_parse_id(value, state, &options->id);
    else if (key == ARGP_KEY_END && !options->more)
        argp_error(state, "say how much longer, as in --for 2h");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void tell(const json_t *job)
{
    g_autofree char *end = client_number(job, "started_at") ? session_describe_end(job) : NULL;
    const json_t *events = json_object_get(job, "events");
    command_say("%s, %s",
                client_text(json_array_get(events, json_array_size(events) - 1), "message"),
                end ? end : "once it starts");
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option, "[ID]",
        "Gives a reservation or a shell more time. With no id, it is the one that you are in, or "
        "else your only one."
        "\vExample:\n"
        "  gpuaas extend 12 --for 2h"};
    Options options = {NO_ID};
    client_parse(&parser, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    JobId id = options.id == NO_ID ? session_choose(true, &error) : options.id;
    if (id == NO_ID)
        return command_fail(error);
    g_autofree char *path = client_job_path(id, "/extend");
    g_autoptr(json_t) request = json_pack("{so}", "for", json_text(options.more));
    g_autoptr(json_t) job = client_post(path, request, &error);
    return command_show(job, error, options.json, tell);
}

const Command cmd_extend = {"extend", "Give a reservation or a shell more time", run};
