/* gpuaas jobs: lists the jobs, and why each one waits. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/quantity.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/table.h"

enum {
    KEY_ALL = 0x100,
    KEY_JSON
};
enum {
    MOST_NAME_LETTERS = 30
};

typedef struct {
    bool all;
    bool json;
} Options;

static const struct argp_option OPTIONS[] = {
    {"all", KEY_ALL, NULL, 0, "Also the jobs that have ended"},
    {"json", KEY_JSON, NULL, 0, "Print JSON"},
    {0},
};

static error_t parse_option(int key, char *value G_GNUC_UNUSED, struct argp_state *state)
{
    Options *options = state->input;
    options->all |= key == KEY_ALL;
    options->json |= key == KEY_JSON;
    return key == KEY_ALL || key == KEY_JSON ? 0 : ARGP_ERR_UNKNOWN;
}

static json_t *fetch(bool all, GError **error)
{
    g_autoptr(json_t) jobs = json_array();
    for (JobId after = 0;;) {
        g_autofree char *path =
            g_strdup_printf("/jobs?all=%s&after=%" PRId64, all ? "true" : "false", after);
        g_autoptr(json_t) page = client_get(path, error);
        if (!page)
            return NULL;
        if (!json_array_size(page))
            return g_steal_pointer(&jobs);
        json_array_extend(jobs, page);
        after = client_integer(json_array_get(page, json_array_size(page) - 1), "id");
    }
}

static void add_name(Table *table, const json_t *job)
{
    const char *name = client_text(job, *client_text(job, "name") ? "name" : "command");
    if (g_utf8_strlen(name, -1) <= MOST_NAME_LETTERS) {
        table_add(table, "%s", *name ? name : "-");
        return;
    }
    g_autofree char *start = g_utf8_substring(name, 0, MOST_NAME_LETTERS - 1);
    table_add(table, "%s…", start);
}

static void add_gpus(Table *table, const json_t *job)
{
    double gpus = client_number(job, "gpus");
    const json_t *replica = json_array_get(json_object_get(job, "placement"), 0);
    const char *model = client_text(replica ? replica : job, "model");
    table_add(table, "%g%s%s%s", gpus, gpus && client_flag(job, "fake_gpus") ? " fake" : "",
              *model ? " " : "", model);
}

/* How long it has waited, has run, or ran. */
static void add_time(Table *table, const json_t *job, bool waits)
{
    double from = client_number(job, waits ? "queued_at" : "started_at");
    double to = client_number(job, "ended_at");
    if (!to)
        to = (double)g_get_real_time() / G_USEC_PER_SEC;
    table_add(table, "%s", from ? quantity_duration((Millis)(to - from) * SECOND_MS).text : "-");
}

static void add_job(Table *table, const json_t *job, const char *owner_key)
{
    const char *state = client_text(job, "state");
    const char *tier = client_text(job, "tier");
    bool waits = g_str_equal(state, "waiting");
    bool tier_matters = client_flag(job, "preemptible") || g_str_equal(tier, "guaranteed");
    table_add(table, "%" PRId64, client_integer(job, "id"));
    add_name(table, job);
    table_add(table, "%s", client_text(job, "team"));
    table_add(table, "%s", client_text(job, owner_key));
    add_gpus(table, job);
    table_add(table, "%s", state);
    table_add(table, "%s", tier_matters ? tier : "-");
    add_time(table, job, waits);
    bool is_plain = g_strv_contains((const char *[]){"running", "succeeded", NULL}, state);
    g_autofree char *subject = g_strdup_printf("job %" PRId64 " ", client_integer(job, "id"));
    const char *message = is_plain ? "" : client_text(job, "message");
    if (*message)
        table_add_note(table, message + (g_str_has_prefix(message, subject) ? strlen(subject) : 0));
}

static void print_table(const json_t *jobs)
{
    bool has_namespaces = *client_text(json_array_get(jobs, 0), "namespace");
    g_autoptr(Table) table =
        table_create((const char *[]){">ID", "NAME", "TEAM", has_namespaces ? "NAMESPACE" : "USER",
                                      "GPUS", "STATE", "TIER", ">TIME", NULL});
    for (size_t i = 0; i < json_array_size(jobs); i++)
        add_job(table, json_array_get(jobs, i), has_namespaces ? "namespace" : "user");
    table_print(table);
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option, .doc = "Lists the jobs that wait or run, and why they wait."};
    Options options = {0};
    client_parse(&parser, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) jobs = fetch(options.all, &error);
    if (!jobs)
        return command_fail(error);
    if (options.json)
        command_print_json(jobs);
    else if (json_array_size(jobs))
        print_table(jobs);
    else
        puts(options.all ? "No job has been submitted."
                         : "No job waits or runs; --all shows past ones.");
    return EXIT_DONE;
}

const Command cmd_jobs = {"jobs", "List jobs, and why they wait", run};
