/* gpuaas container: inside a job, `docker run` or `podman run` with only the job's GPUs, and no
 * longer than the job. It becomes the engine's client, so that signals, the terminal and the exit
 * status are that program's, and leaves a keeper behind in the job to remove the container. */
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "local/launch.h"
#include "local/supervisor.h"
#include "local/terms.h"

#define CLIENT_LABEL "io.gpuaas.client"

typedef struct {
    char **words; /* the whole command */
    int run_at;   /* what comes before `run` is the engine, with its own options */
} Invocation;

static error_t parse_option(int key, char *value G_GNUC_UNUSED, struct argp_state *state)
{
    Invocation *call = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "the command is missing, as in: docker run IMAGE");
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    call->words = state->argv + state->next - 1;
    state->next = state->argc;
    while (call->words[call->run_at] && !g_str_equal(call->words[call->run_at], "run"))
        call->run_at++;
    if (!call->run_at || !call->words[call->run_at])
        argp_error(state, "the command must be 'docker run ...' or 'podman run ...'");
    for (char **word = call->words + call->run_at; *word; word++)
        if (g_regex_match_simple("^(--gpus=all|(--device=)?nvidia.com/gpu=.*)$", *word, G_REGEX_RAW,
                                 0) ||
            (g_str_equal(*word, "--gpus") && g_strcmp0(word[1], "all") == 0))
            argp_error(state, "leave out '%s': the job's own GPUs are passed for you",
                       g_str_has_prefix(*word, "--gpus") ? "--gpus all" : "--device");
    return 0;
}

static GPtrArray *engine_command(const Invocation *call, const char *verb)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < call->run_at; i++)
        g_ptr_array_add(words, g_strdup(call->words[i]));
    g_ptr_array_add(words, g_strdup(verb));
    return words;
}

/* ---- The keeper ---- */

static sigset_t notice_signals(void)
{
    sigset_t set = supervisor_passed_signals();
    sigaddset(&set, SIGALRM);
    return set;
}

/* Gives the words that it has printed. */
static GStrv ask_engine(const Invocation *call, const char *verb, const char *option,
                        char *const *arguments)
{
    g_autoptr(GPtrArray) words = engine_command(call, verb);
    if (option)
        g_ptr_array_add(words, g_strdup(option));
    for (; *arguments; arguments++)
        g_ptr_array_add(words, g_strdup(*arguments));
    g_ptr_array_add(words, NULL);
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, (char **)words->pdata, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL,
                 NULL, NULL);
    return g_strsplit(output ? g_strstrip(output) : "", "\n", -1);
}

/* The client passes notice on to the container, so that has its time for as long as the client
 * lives. One that is detached, or whose client was killed, runs until the job ends. */
static void keep(const Invocation *call, ProcessId client, int client_fd)
{
    sigset_t notice = notice_signals();
    struct pollfd gone = {client_fd, POLLIN};
    while (!gone.revents)
        poll(&gone, 1, -1);
    g_autofree char *filter =
        g_strconcat("--filter=label=" CLIENT_LABEL "=", process_to_text(client).text, NULL);
    g_auto(GStrv) left = ask_engine(call, "ps", "-aq", (char *[]){filter, NULL});
    if (sigtimedwait(&notice, NULL, *left ? NULL : &(struct timespec){0}) < 0 && !*left)
        return;
    /* Asked again, as the job's notice may have cut the first question short. */
    g_auto(GStrv) ids = ask_engine(call, "ps", "-aq", (char *[]){filter, NULL});
    if (!*ids)
        return;
    g_strfreev(ask_engine(call, "stop", NULL, ids));
    g_strfreev(ask_engine(call, "rm", "-f", ids));
}

/* A grandchild, as the client would not expect a child. It has signals blocked from its birth. */
static bool start_keeper(const Invocation *call, ProcessId client, GError **error)
{
    sigset_t notice = notice_signals();
    sigset_t before;
    sigprocmask(SIG_BLOCK, &notice, &before);
    int client_fd = process_open(client);
    pid_t child = client_fd < 0 ? -1 : fork();
    if (child == 0) {
        setsid();
        pid_t keeper = fork();
        if (keeper == 0) {
            int nothing = open("/dev/null", O_RDWR);
            for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
                dup2(nothing, fd);
            keep(call, client, client_fd);
        }
        _exit(keeper < 0);
    }
    int status = 1;
    bool is_started = child > 0 && waitpid(child, &status, 0) == child && status == 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return is_started || error_set(error, ERROR_FAILED, "cannot start the container's keeper");
}

/* ---- The client ---- */

static bool is_podman(const Invocation *call)
{
    for (int i = 0; i < call->run_at; i++)
        if (g_regex_match_simple("(^|/)podman(-remote)?$", call->words[i], G_REGEX_RAW, 0))
            return true;
    return false;
}

/* By UUID, as the engine numbers the GPUs its own way. CUDA's images ask for all by a variable. */
static void add_gpus(GPtrArray *words, const Invocation *call)
{
    const char *list = g_getenv("GPUAAS_GPU_UUIDS");
    bool has_none = !list || !*list || g_strcmp0(g_getenv("GPUAAS_FAKE_GPUS"), "1") == 0;
    if (!has_none && !is_podman(call)) {
        g_ptr_array_add(words, g_strdup_printf("--gpus=\"device=%s\"", list));
        return;
    }
    g_ptr_array_add(words, g_strdup("--env=NVIDIA_VISIBLE_DEVICES=void"));
    g_auto(GStrv) uuids = g_strsplit(has_none ? "" : list, ",", -1);
    for (char **uuid = uuids; *uuid; uuid++)
        g_ptr_array_add(words, g_strconcat("--device=nvidia.com/gpu=", *uuid, NULL));
}

static void add_variables(GPtrArray *words)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "GPUAAS_"))
            g_ptr_array_add(words, g_strdup_printf("--env=%s=%s", *name, g_getenv(*name)));
}

/* Those that the variables name. A colon would be taken for the end of the path. */
static void add_files(GPtrArray *words)
{
    const char *const names[] = {"GPUAAS_DEADLINE_FILE", "GPUAAS_CHECKPOINT_FILE"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = g_getenv(names[i]);
        if (path && !strchr(path, ':'))
            g_ptr_array_add(words, g_strdup_printf("--volume=%s:%s", path, path));
    }
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        NULL, parse_option, "docker|podman run [OPTION...] IMAGE [COMMAND...]",
        "Inside a job, runs a container with only the job's GPUs, and removes it when the job "
        "ends.\vExample:\n"
        "  gpuaas run --gpus 2 -- gpuaas container docker run IMAGE"};
    Invocation call = {0};
    command_parse(&parser, argc, argv, &call);
    if (!g_getenv(TERMS_RUN_VARIABLE)) {
        command_say("this works inside a job: gpuaas run --gpus 1 -- gpuaas container docker run "
                    "IMAGE");
        return EXIT_USAGE;
    }
    g_autoptr(GError) error = NULL;
    ProcessFacts self = {0};
    process_look_up(getpid(), &self);
    if (!start_keeper(&call, self.id, &error))
        return command_fail(error);
    g_autoptr(GPtrArray) words = engine_command(&call, "run");
    g_ptr_array_add(words, g_strdup("--rm"));
    g_ptr_array_add(words,
                    g_strconcat("--label=" CLIENT_LABEL "=", process_to_text(self.id).text, NULL));
    add_gpus(words, &call);
    add_variables(words);
    add_files(words);
    for (char **word = call.words + call.run_at + 1; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    g_ptr_array_add(words, NULL);
    launch_exec((char **)words->pdata, (char *[]){NULL});
}

const Command cmd_container = {"container", "Inside a job, run a container on the job's GPUs", run};
