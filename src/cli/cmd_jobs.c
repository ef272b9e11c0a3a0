/* gpuaas jobs: lists the jobs, and why each one waits. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/quantity.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/estimate_text.h"
#include "cli/idle_note.h"
#include "cli/job_state.h"
#include "cli/session.h"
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

static void add_name(Table *table, const json_t *job)
{
    const char *name = client_text(job, *client_text(job, "name") ? "name" : "command");
    if (g_utf8_strlen(name, -1) <= MOST_NAME_LETTERS) {
        table_add(table, "%s",
                  *name                             ? name
                  : client_flag(job, "reservation") ? "(reservation)"
                                                    : "-");
        return;
    }
    g_autofree char *start = g_utf8_substring(name, 0, MOST_NAME_LETTERS - 1);
    table_add(table, "%s…", start);
}

/* The further replicas of an elastic job, which are shown as part of it. */
typedef struct {
    int64_t running;
    double gpus;
    const json_t *next; /* the first that waits */
} Extras;

static bool is_extra(const json_t *job)
{
    return client_integer(json_object_get(job, "replicas"), "first") > 0;
}

/* They follow their core in the list. */
static Extras count_extras(const json_t *jobs, size_t core)
{
    Extras extras = {0};
    JobId id = client_integer(json_array_get(jobs, core), "id");
    for (size_t i = core + 1;
         client_integer(json_array_get(jobs, i), "core") == id && is_extra(json_array_get(jobs, i));
         i++) {
        const json_t *extra = json_array_get(jobs, i);
        if (*client_text(extra, "tier")) {
            extras.running++;
            extras.gpus += client_number(extra, "gpus");
        } else if (!extras.next && job_is_waiting(extra)) {
            extras.next = extra;
        }
    }
    return extras;
}

static void add_replicas_note(Table *table, const json_t *job, Extras extras)
{
    int64_t least = client_integer(json_object_get(job, "replicas"), "min");
    int64_t most = client_integer(json_object_get(job, "replicas"), "max");
    if (least == most)
        return;
    g_autofree char *note = g_strdup_printf(
        "runs %" PRId64 " of %" PRId64 "-%" PRId64 " replicas%s%s", least + extras.running, least,
        most, extras.next ? "; the next waits: " : "", client_text(extras.next, "message"));
    table_add_note(table, note);
}

static void add_running_note(Table *table, const json_t *job, Extras extras)
{
    add_replicas_note(table, job, extras);
    if (!client_flag(job, "interactive") || !client_number(job, "time_limit"))
        return;
    g_autofree char *end = session_describe_end(job);
    table_add_note(table, end);
}

static void add_gpus(Table *table, const json_t *job, Extras extras)
{
    const json_t *replica = json_array_get(json_object_get(job, "placement"), 0);
    double gpus = client_number(job, "gpus") + extras.gpus;
    if (client_flag(job, "exclusive"))
        gpus = MAX(gpus, (double)json_array_size(json_object_get(replica, "gpus")));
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

static void add_wait_note(Table *table, const json_t *job)
{
    const json_t *estimate = json_object_get(job, "estimate");
    g_autofree char *when = json_is_object(estimate) && !*client_text(estimate, "unknown")
                                ? estimate_text(estimate)
                                : g_strdup("unknown");
    g_autofree char *note =
        g_strdup_printf("%s. Expected start: %s", client_text(job, "message"), when);
    table_add_note(table, note);
}

static void add_job(Table *table, const json_t *job, Extras extras, const char *owner_key)
{
    const char *state = client_text(job, "state");
    const char *tier = client_text(job, "tier");
    bool waits = g_str_equal(state, "waiting");
    bool tier_matters = client_flag(job, "preemptible") || g_str_equal(tier, "guaranteed");
    table_add(table, "%" PRId64, client_integer(job, "id"));
    add_name(table, job);
    table_add(table, "%s", client_text(job, "team"));
    table_add(table, "%s", client_text(job, owner_key));
    add_gpus(table, job, extras);
    table_add(table, "%s", state);
    table_add(table, "%s", tier_matters ? tier : "-");
    add_time(table, job, waits);
    bool is_plain = g_strv_contains((const char *[]){"running", "succeeded", NULL}, state);
    g_autofree char *subject = g_strdup_printf("job %" PRId64 " ", client_integer(job, "id"));
    const char *message = is_plain ? "" : client_text(job, "message");
    if (waits)
        add_wait_note(table, job);
    else if (*message)
        table_add_note(table, message + (g_str_has_prefix(message, subject) ? strlen(subject) : 0));
    else if (g_str_equal(state, "running") && !idle_note_job(table, job))
        add_running_note(table, job, extras);
}

static void print_table(const json_t *jobs)
{
    bool has_namespaces = *client_text(json_array_get(jobs, 0), "namespace");
    g_autoptr(Table) table =
        table_create((const char *[]){">ID", "NAME", "TEAM", has_namespaces ? "NAMESPACE" : "USER",
                                      "GPUS", "STATE", "TIER", ">TIME", NULL});
    JobId last_core = NO_ID;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        if (!is_extra(job))
            last_core = client_integer(job, "id");
        if (!is_extra(job) || client_integer(job, "core") != last_core)
            add_job(table, job, count_extras(jobs, i), has_namespaces ? "namespace" : "user");
    }
    table_print(table);
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {OPTIONS, parse_option,
                                       .doc = "Lists the jobs that wait or run, and why they wait."
                                              "\vExample:\n"
                                              "  gpuaas jobs --all"};
    Options options = {0};
    client_parse(&parser, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) jobs = client_list_jobs(options.all, &error);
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
