/* gpuaas adopt: makes a job of a process that uses GPUs outside any. And that job's command. */
#include <poll.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/quantity.h"
#include "cli/client.h"
#include "cli/command.h"
#include "local/process_tree.h"
#include "local/run_files.h"
#include "local/supervisor.h"
#include "service/clock.h"

enum {
    KEY_JSON = 0x100,
    KEY_TEAM,
    KEY_NAME,
    KEY_CLASS,
    KEY_PRIORITY,
    KEY_TIME_LIMIT,
    KEY_GRACE,
};

enum {
    WATCH_MS = 100,
    /* At the deadline we are killed ourselves. */
    HEAD_START_MS = 2 * WATCH_MS,
};

static const struct argp_option OPTIONS[] = {
    {"team", KEY_TEAM, "TEAM", 0, "Whose job it becomes (default: your only team)"},
    {"name", KEY_NAME, "NAME", 0, "A label for the job"},
    {"class", KEY_CLASS, "standard|opportunistic", 0, "Its class (default: standard)"},
    {"priority", KEY_PRIORITY, "P", 0, "Within the team: a number, or a name from the policy"},
    {"time-limit", KEY_TIME_LIMIT, "TIME", 0, "End it this long from now: 90s, 1h30m"},
    {"grace", KEY_GRACE, "TIME", 0, "A longer notice before SIGKILL"},
    {"json", KEY_JSON, NULL, 0, "Print JSON"},
    {0},
};

typedef struct {
    json_t *request;
    bool json;
} Options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    int64_t pid = 0;
    switch (key) {
    case KEY_JSON:
        options->json = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 0 || !quantity_parse_integer(value, 1, INT32_MAX, &pid, NULL))
            argp_error(state, "give the number of one process; 'gpuaas status' lists them");
        json_object_set_new(options->request, "pid", json_integer(pid));
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "the pid is missing; 'gpuaas status' lists them");
        return 0;
    default:
        for (const struct argp_option *option = OPTIONS; option->name; option++) {
            if (option->key == key) {
                g_autofree char *field = g_strdelimit(g_strdup(option->name), "-", '_');
                json_object_set_new(options->request, field, json_text(value));
                return 0;
            }
        }
        return ARGP_ERR_UNKNOWN;
    }
}

static void print_id(const json_t *job)
{
    printf("%lld\n", (long long)client_integer(job, "id"));
}

static int adopt(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option, "PID",
        "Makes a job of a process of yours that uses GPUs outside any job, with its children, and "
        "prints the job's id. It goes on running, and is charged, preempted and cancelled like "
        "any other job."
        "\vExample:\n"
        "  gpuaas adopt --time-limit 8h 4321"};
    g_autoptr(json_t) request = json_object();
    Options options = {request};
    client_parse(&parser, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) job = client_post("/adoptions", request, &error);
    return command_show(job, error, options.json, print_id);
}

static void signal_family(GArray *family, int signal)
{
    process_tree_gather(family);
    for (guint i = 0; i < family->len; i++)
        process_signal(g_array_index(family, ProcessFacts, i).id, signal, 0);
}

static Millis deadline(void)
{
    return run_files_read_deadline(g_getenv("GPUAAS_DEADLINE_FILE"));
}

/* A wrapper script dies of the notice at once, and then only we know which its children were. */
static void see_out(GArray *family)
{
    for (process_tree_gather(family); family->len; process_tree_gather(family)) {
        if (clock_now() >= deadline() - HEAD_START_MS) {
            signal_family(family, SIGSTOP);
            signal_family(family, SIGKILL);
        }
        poll(NULL, 0, WATCH_MS);
    }
}

static int follow(int argc, char **argv)
{
    ProcessId process = process_from_text(argc > 1 ? argv[1] : NULL);
    sigset_t passed = supervisor_passed_signals();
    sigprocmask(SIG_BLOCK, &passed, NULL);
    struct pollfd sources[] = {{process_open(process), POLLIN},
                               {signalfd(-1, &passed, SFD_NONBLOCK), POLLIN}};
    if (sources[1].fd < 0 || (sources[0].fd < 0 && !process_is_gone(process))) {
        command_say("cannot follow process %d", process.pid);
        return EXIT_FAILED;
    }
    command_say("following process %d, whose output stays where it was", process.pid);
    g_autoptr(GArray) family = g_array_new(FALSE, FALSE, sizeof(ProcessFacts));
    g_array_append_vals(family, &(ProcessFacts){.id = process}, 1);
    while (sources[0].fd >= 0 && !sources[0].revents) {
        poll(sources, G_N_ELEMENTS(sources), -1);
        struct signalfd_siginfo signal;
        while (read(sources[1].fd, &signal, sizeof signal) == sizeof signal) {
            signal_family(family, (int)signal.ssi_signo);
            if (deadline() < NEVER) {
                signal_family(family, SIGCONT);
                see_out(family);
            }
        }
    }
    command_say("process %d has ended; only its parent knows its exit status", process.pid);
    return EXIT_DONE;
}

const Command cmd_adopt = {"adopt", "Make a job of a process that already uses GPUs", adopt};
const Command cmd_follow_process = {"follow-process", NULL, follow};
