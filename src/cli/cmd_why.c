/* gpuaas why: explains one job. */
#include <inttypes.h>
#include <string.h>

#include "base/quantity.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/why_text.h"

enum {
    KEY_JSON = 0x100
};

typedef struct {
    const char *job;
    bool json;
} Options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    switch (key) {
    case KEY_JSON:
        options->json = true;
        return 0;
    case ARGP_KEY_ARG:
        if (options->job)
            argp_error(state, "give one job at a time");
        options->job = value;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "the job's id or name is missing; 'gpuaas jobs' lists them");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool is_name_in(const json_t *job, const char *own, const char *name)
{
    g_autofree char *full = g_strconcat(client_text(job, "namespace"), "/", own, NULL);
    return *own && (g_str_equal(name, own) || g_str_equal(name, full));
}

static bool is_called(const json_t *job, const char *name)
{
    const json_t *pods = json_object_get(job, "pods");
    for (size_t i = 0; i < json_array_size(pods); i++)
        if (is_name_in(job, json_string_value(json_array_get(pods, i)), name))
            return true;
    /* The extras of an elastic job share its name. */
    return !client_integer(job, "core") && is_name_in(job, client_text(job, "name"), name);
}

/* Appends the ids in order. */
static bool list_namesakes(const char *name, bool ended_too, GArray *ids, GError **error)
{
    g_autoptr(json_t) jobs = client_list_jobs(ended_too, error);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        JobId id = client_integer(json_array_get(jobs, i), "id");
        if (is_called(json_array_get(jobs, i), name))
            g_array_append_val(ids, id);
    }
    return jobs != NULL;
}

/* The live job of that name, or else the latest. */
static bool find_by_name(const char *name, JobId *id, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(JobId));
    if (!list_namesakes(name, false, ids, error))
        return false;
    if (ids->len > 1)
        return error_set(error, ERROR_INPUT,
                         "%u jobs are called '%s'; give an id, such as %" PRId64 " or %" PRId64,
                         ids->len, name, g_array_index(ids, JobId, 0),
                         g_array_index(ids, JobId, 1));
    if (!ids->len && !list_namesakes(name, true, ids, error))
        return false;
    if (!ids->len)
        return error_set(error, ERROR_NOT_FOUND,
                         "no job is called '%s'%s; 'gpuaas jobs --all' lists them", name,
                         strchr(name, '/') ? " (an ended gang goes by its own name)" : "");
    *id = g_array_index(ids, JobId, ids->len - 1);
    return true;
}

static int run(int argc, char **argv)
{
    static const struct argp_option flags[] = {{"json", KEY_JSON, NULL, 0, "Print JSON"}, {0}};
    Options options = {0};
    client_parse(&(struct argp){flags, parse_option, "JOB",
                                "Says why a job waits and what would let it start, who can preempt "
                                "it, or how it ended.\vJOB is an id or a name; on Kubernetes also "
                                "NAMESPACE/POD or NAMESPACE/GANG."
                                "\n\nExample:\n"
                                "  gpuaas why 12"},
                 argc, argv, &options);
    g_autoptr(GError) error = NULL;
    JobId id = NO_ID;
    if (!quantity_parse_integer(options.job, 0, UNLIMITED, &id, NULL) &&
        !find_by_name(options.job, &id, &error))
        return command_fail(error);
    g_autofree char *path = client_job_path(id, "/why");
    g_autoptr(json_t) why = client_get(path, &error);
    return command_show(why, error, options.json, why_print);
}

const Command cmd_why = {"why", "Explain why a job waits, or who can preempt it", run};
