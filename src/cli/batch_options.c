#include "cli/batch_options.h"

#include "base/json.h"

enum {
    KEY_AFTER = 0x400,
    KEY_REGARDLESS,
    KEY_HOLD,
    KEY_SIGNAL,
};

static const struct argp_option OPTIONS[] = {
    {"after", KEY_AFTER, "ID[,ID...]", 0,
     "Wait until these jobs of your team have succeeded, and be cancelled if one does not"},
    {"regardless", KEY_REGARDLESS, NULL, 0, "With --after: run however those jobs end"},
    {"hold", KEY_HOLD, NULL, 0, "Do not start until 'gpuaas release'"},
    {"signal", KEY_SIGNAL, "NAME", 0, "Give notice by this signal, such as USR1 (default: TERM)"},
    {0},
};

static void add_after(json_t *request, const char *ids, const struct argp_state *state)
{
    if (!*ids)
        argp_error(state, "--after is empty; give the id of a job, or leave it out");
    const char *earlier = json_string_value(json_object_get(request, "after"));
    g_autofree char *all = g_strconcat(ids, earlier ? "," : NULL, earlier, NULL);
    json_object_set_new(request, "after", json_text(all));
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    json_t *request = state->input;
    switch (key) {
    case KEY_AFTER:
        add_after(request, value, state);
        return 0;
    case KEY_REGARDLESS:
        json_object_set_new(request, "regardless", json_true());
        return 0;
    case KEY_HOLD:
        json_object_set_new(request, "hold", json_true());
        return 0;
    case KEY_SIGNAL:
        json_object_set_new(request, "signal", json_text(value));
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp BATCH_OPTIONS_PARSER = {OPTIONS, parse_option};
