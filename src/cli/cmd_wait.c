/* gpuaas wait: returns when jobs have ended, with their result. */
#include <inttypes.h>
#include <unistd.h>

#include "base/quantity.h"
#include "cli/client.h"
#include "cli/job_selection.h"
#include "cli/job_state.h"
#include "cli/job_watch.h"
#include "cli/timer.h"

enum {
    KEY_TIMEOUT = 0x100,
    EXIT_TIMED_OUT = 124, /* as timeout(1) has it */
};

static const struct argp_option OPTIONS[] = {
    {"timeout", KEY_TIMEOUT, "TIME", 0, "Give up after this long, with 124; the jobs go on"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    if (key != KEY_TIMEOUT)
        return ARGP_ERR_UNKNOWN;
    if (!quantity_parse_duration(value, state->input, NULL))
        argp_error(state, "--timeout takes a duration, such as 90s or 1h30m");
    return 0;
}

/* Brings the array up to date, and returns how many of its jobs were seen to end in a row. */
static size_t await_all(json_t *jobs, int timer, GError **error)
{
    size_t done = 0;
    while (done < json_array_size(jobs)) {
        const json_t *job = json_array_get(jobs, done);
        if (job_has_ended(job)) {
            if (!job_is(job, "succeeded"))
                job_say_state(job);
            done++;
            continue;
        }
        json_t *now = job_watch_refresh(job, true, timer, error);
        if (!now)
            break;
        json_array_set_new(jobs, done, now);
    }
    return done;
}

static int exit_status_of(const json_t *jobs)
{
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        int status = (int)client_integer(job, "exit_status");
        if (!job_is(job, "succeeded"))
            return status ? status : EXIT_FAILED;
    }
    return EXIT_DONE;
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option,
        .doc = "Waits until the jobs have ended, through preemptions and restarts of the service. "
               "Exits with 0 if all have succeeded; otherwise with the exit status of the first "
               "that has not, or with 1 if that is 0 or unknown."
               "\vExample:\n"
               "  gpuaas wait --timeout 1h 12 13"};
    Millis timeout = NEVER;
    g_auto(JobSelection) selection = {0};
    job_selection_parse(&selection, argc, argv, &parser, &timeout);
    g_autoptr(GError) error = NULL;
    int timer = timeout < NEVER ? timer_start(timeout, &error) : -1;
    g_autoptr(json_t) jobs = error ? NULL : job_selection_fetch(&selection, &error);
    size_t done = jobs ? await_all(jobs, timer, &error) : 0;
    if (timer >= 0)
        close(timer);
    if (error)
        return command_fail(error);
    if (done < json_array_size(jobs)) {
        const json_t *job = json_array_get(jobs, done);
        command_say("gave up after %s: job %" PRId64 " is still %s",
                    quantity_duration(timeout).text, client_integer(job, "id"),
                    client_text(job, "state"));
        return EXIT_TIMED_OUT;
    }
    if (selection.json)
        job_selection_print_json(&selection, jobs);
    return exit_status_of(jobs);
}

const Command cmd_wait = {"wait", "Wait for jobs to end, and exit as they did", run};
