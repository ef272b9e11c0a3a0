/* gpuaas reserve: waits for GPUs, says how to use them, and leaves them reserved. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/client.h"
#include "cli/follower.h"
#include "cli/job_state.h"
#include "cli/session.h"
#include "cli/signals.h"

enum {
    KEY_NO_WAIT = 0x100,
    KEY_SHOW,
    KEY_JSON,
};

typedef struct {
    JobOptions job;
    bool no_wait;
    bool show;
    JobId id; /* to show */
} Options;

static const struct argp_option OPTIONS[] = {
    {"no-wait", KEY_NO_WAIT, NULL, 0, "Leave it in the queue, if it cannot start now"},
    {"show", KEY_SHOW, NULL, 0, "Reserve nothing, but print the same of one that you have"},
    {"json", KEY_JSON, NULL, 0, "Print the job as JSON, with the variables in \"environment\""},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &options->job;
    else if (key == KEY_NO_WAIT)
        options->no_wait = true;
    else if (key == KEY_SHOW)
        options->show = true;
    else if (key == KEY_JSON)
        options->job.json = true;
    else if (key == ARGP_KEY_ARG && options->show)
        session_parse_id(value, state, &options->id);
    else if (key == ARGP_KEY_ARG)
        argp_error(state, "a reservation has no command, and its time is given as in --for 4h");
    else if (key == ARGP_KEY_END && options->show &&
             (json_object_size(options->job.request) > 1 || options->job.dry_run))
        argp_error(state, "--show changes nothing; 'gpuaas extend' gives more time");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* ---- How to use it ---- */

/* One that still waits has no GPUs, and so its programs see none. */
static json_t *list_variables(const json_t *job)
{
    const json_t *place = json_array_get(json_object_get(job, "placement"), 0);
    const json_t *indexes = json_object_get(place, "gpus");
    g_autoptr(GString) visible = g_string_new(NULL);
    g_autoptr(GString) uuids = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(indexes); i++) {
        const char *uuid = json_string_value(json_array_get(json_object_get(place, "uuids"), i));
        g_autofree char *index =
            g_strdup_printf("%d", (int)json_integer_value(json_array_get(indexes, i)));
        bool has_no_index = uuid && g_str_has_prefix(uuid, "MIG-");
        g_string_append_printf(visible, "%s%s", i ? "," : "", has_no_index ? uuid : index);
        g_string_append_printf(uuids, "%s%s", i ? "," : "", uuid ? uuid : "");
    }
    double count = (double)json_array_size(indexes) * MIN(client_number(job, "gpus"), 1);
    return json_pack("{ss ss ss so ss so}", "CUDA_VISIBLE_DEVICES", visible->str,
                     "CUDA_DEVICE_ORDER", "PCI_BUS_ID", "GPUAAS_GPU_UUIDS", uuids->str,
                     "GPUAAS_GPUS", json_sprintf("%g", count), "GPUAAS_FAKE_GPUS",
                     client_flag(job, "fake_gpus") ? "1" : "0", "GPUAAS_JOB_ID",
                     json_sprintf("%" PRId64, client_integer(job, "id")));
}

/* On one line, so that eval needs no quotes around it. */
static void print_export(json_t *variables)
{
    const char *name = NULL;
    const json_t *value = NULL;
    fputs("export", stdout);
    json_object_foreach(variables, name, value) {
        g_autofree char *printable = text_printable(json_string_value(value));
        g_autofree char *quoted = g_shell_quote(printable);
        printf(" %s=%s", name, quoted);
    }
    putchar('\n');
}

static void advise(const json_t *job, const json_t *variables)
{
    int64_t id = client_integer(job, "id");
    if (!client_number(job, "started_at")) {
        command_say("job %" PRId64 " waits: %s", id, client_text(job, "message"));
        command_say("its time runs from its start; 'gpuaas reserve --show %" PRId64
                    "' waits for that, and prints its GPUs",
                    id);
        return;
    }
    g_autofree char *end = session_describe_end(job);
    command_say("reserved %s, when what you run on them is ended; 'gpuaas extend %" PRId64
                " --for 1h' adds time, and 'gpuaas release %" PRId64 "' gives them back",
                end, id, id);
    command_say("in a notebook, before anything uses CUDA: import os; os.environ.update("
                "CUDA_VISIBLE_DEVICES=\"%s\", CUDA_DEVICE_ORDER=\"PCI_BUS_ID\")",
                client_text(variables, "CUDA_VISIBLE_DEVICES"));
    if (isatty(STDOUT_FILENO))
        command_say("in a shell, paste the next line, or: eval \"$(gpuaas reserve --show %" PRId64
                    ")\"",
                    id);
}

static int report(json_t *job, bool json)
{
    const char *state = client_text(job, "state");
    if (!g_str_equal(state, "running") && !g_str_equal(state, "waiting")) {
        command_say("nothing is reserved: %s", client_text(job, "message"));
        return EXIT_FAILED;
    }
    json_t *variables = list_variables(job);
    json_object_set_new(job, "environment", variables);
    if (json) {
        command_print_json(job);
    } else {
        advise(job, variables);
        print_export(variables);
    }
    return EXIT_DONE;
}

/* ---- Waiting for it ---- */

/* Returns the exit status. Without `signals`, one that ends us leaves the job in the queue. */
static int await(Follower *follower, const Signals *signals, const Options *options)
{
    g_autoptr(GError) error = NULL;
    struct signalfd_siginfo got;
    while (!options->no_wait && job_is_waiting(follower->job)) {
        if (!follower_wait(follower, signals ? signals->fd : -1, &error))
            return command_fail(error);
        if (signals && read(signals->fd, &got, sizeof got) == sizeof got) {
            if (!follower_withdraw(follower))
                command_say("job %" PRId64 " stays in the queue; once the service is back, run "
                            "'gpuaas release %" PRId64 "'",
                            follower->id, follower->id);
            signals_yield_to((int)got.ssi_signo);
            return EXIT_BY_SIGNAL + (int)got.ssi_signo;
        }
    }
    return report(follower->job, options->job.json);
}

static int follow(json_t *job, const Signals *signals, const Options *options)
{
    Follower follower;
    follower_init(&follower, job);
    int status = await(&follower, signals, options);
    follower_clear(&follower);
    return status;
}

static int show(const Options *options)
{
    g_autoptr(GError) error = NULL;
    JobId id = options->id == NO_ID ? session_choose(false, &error) : options->id;
    g_autofree char *path = client_job_path(id, "");
    g_autoptr(json_t) job = id == NO_ID ? NULL : client_get(path, &error);
    if (job && !client_flag(job, "reservation"))
        error_set(&error, ERROR_INPUT, "job %" PRId64 " is not a reservation", id);
    if (error)
        return command_fail(error);
    return job_is_waiting(job) ? follow(job, NULL, options) : report(job, options->job.json);
}

static int reserve(const Options *options)
{
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGHUP);
    Signals signals;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) job = signals_catch(&signals, ending, &error)
                                ? client_submit(options->job.request, &error)
                                : NULL;
    return job ? follow(job, &signals, options) : command_fail(error);
}

static int run(int argc, char **argv)
{
    const struct argp_child children[] = {{session_parser()}, {0}};
    const struct argp parser = {
        OPTIONS, parse_option, "--for TIME\n--show [ID]",
        "Waits for GPUs, and reserves them for a notebook, an editor or anything else that you "
        "start yourself. It borrows from no owner unless you ask. When the reservation ends, so do "
        "your processes on its GPUs.\vExamples:\n"
        "  gpuaas reserve --gpus 1 --for 4h\n"
        "  eval \"$(gpuaas reserve --show)\"",
        children};
    g_autoptr(json_t) request = json_pack("{ss}", "session", "reservation");
    Options options = {.job.request = request, .id = NO_ID};
    client_parse(&parser, argc, argv, &options);
    if (options.job.dry_run)
        return job_options_dry_run(&options.job);
    return options.show ? show(&options) : reserve(&options);
}

const Command cmd_reserve = {"reserve", "Reserve GPUs for a notebook or an editor", run};
