#include "cli/session.h"

#include <inttypes.h>

#include "cli/client.h"
#include "cli/job_state.h"
#include "cli/print.h"

enum {
    KEY_FOR = 0x200,
    KEY_BORROW,
    KEY_DRY_RUN,
};

static const struct argp_option OPTIONS[] = {
    {"for", KEY_FOR, "TIME", 0, "How long, from its start: 4h. The same as --time-limit"},
    {"borrow", KEY_BORROW, NULL, 0,
     "Take another team's idle GPUs if need be, and be ended when it wants them back"},
    {"dry-run", KEY_DRY_RUN, NULL, 0, "Say what would happen, and submit nothing"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    JobOptions *options = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = options->request;
    else if (key == KEY_FOR)
        json_object_set_new(options->request, "time_limit", json_text(value));
    else if (key == KEY_BORROW)
        json_object_set_new(options->request, "borrow", json_true());
    else if (key == KEY_DRY_RUN)
        options->dry_run = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp *session_parser(void)
{
    static const struct argp_child children[] = {{&JOB_REQUEST_PARSER}, {0}};
    static const struct argp parser = {OPTIONS, parse_option, .children = children};
    return &parser;
}

void session_parse_id(const char *text, struct argp_state *state, JobId *id)
{
    if (*id != NO_ID || !quantity_parse_integer(text, 0, UNLIMITED, id, NULL))
        argp_error(state, "give one job's id, or none, and a time with --for; 'gpuaas jobs' lists "
                          "the ids");
}

JobId session_choose(bool shells_too, GError **error)
{
    JobId id = NO_ID;
    const char *inherited = g_getenv("GPUAAS_JOB_ID");
    if (inherited && quantity_parse_integer(inherited, 0, UNLIMITED, &id, NULL))
        return id;
    g_autoptr(json_t) jobs = client_list_jobs(false, error);
    g_autoptr(GString) ids = g_string_new(NULL);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        if (!client_flag(job, shells_too ? "interactive" : "reservation") ||
            !g_str_equal(client_text(job, "user"), g_get_user_name()) || job_is(job, "stopping"))
            continue;
        id = client_integer(job, "id");
        g_string_append_printf(ids, "%s%" PRId64, count++ ? ", " : "", id);
    }
    if (count > 1)
        error_set(error, ERROR_INPUT, "you have several; give one of the ids %s", ids->str);
    else if (jobs && !count)
        error_set(error, ERROR_INPUT, "you have no reservation%s; give a job's id",
                  shells_too ? " or shell" : "");
    return count == 1 ? id : NO_ID;
}

char *session_describe_end(const json_t *job)
{
    g_autoptr(json_t) end = json_pack(
        "{sf}", "at", client_number(job, "started_at") + client_number(job, "time_limit"));
    return g_strconcat("until ", print_moment(end, "at").text, NULL);
}
