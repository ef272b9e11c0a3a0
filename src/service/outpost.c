#include "service/outpost.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "service/clock.h"
#include "service/log.h"

enum {
    FIRST_RESTART_MS = 250,
    LAST_RESTART_MS = 60000,
    MOST_MESSAGE_BYTES = 64 << 10,
};

struct Outpost {
    OutpostSpec spec;
    struct event *start;
    Millis started_at;
    Millis restart_ms;
    GPid pid;
    struct bufferevent *line; /* NULL while it is down */
};

static void stop(Outpost *outpost)
{
    if (!outpost->line)
        return;
    g_clear_pointer(&outpost->line, bufferevent_free);
    kill(outpost->pid, SIGKILL);
    waitpid(outpost->pid, NULL, 0);
}

static void start_later(Outpost *outpost, const char *cause)
{
    log_line("warning: 'gpuaas %s' will be started again: %s", outpost->spec.command, cause);
    stop(outpost);
    if (clock_now() - outpost->started_at > LAST_RESTART_MS)
        outpost->restart_ms = 0;
    outpost->restart_ms = CLAMP(outpost->restart_ms * 2, FIRST_RESTART_MS, LAST_RESTART_MS);
    clock_set_timer(outpost->start, clock_now() + outpost->restart_ms);
}

static void on_closed(struct bufferevent *line G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                      void *outpost)
{
    start_later(outpost, "it has ended");
}

static void on_readable(struct bufferevent *line, void *context)
{
    Outpost *outpost = context;
    struct evbuffer *input = bufferevent_get_input(line);
    for (char *text; (text = evbuffer_readln(input, NULL, EVBUFFER_EOL_LF)); free(text)) {
        g_autoptr(json_t) message = json_loads(text, 0, NULL);
        if (message && outpost->spec.on_message)
            outpost->spec.on_message(outpost->spec.context, message);
    }
    if (evbuffer_get_length(input) > MOST_MESSAGE_BYTES)
        start_later(outpost, "its message is too long");
}

/* Out of the terminal's reach, whose ^C is for the service. */
static void detach(void *context G_GNUC_UNUSED)
{
    setsid();
}

static int spawn(Outpost *outpost, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set_errno(error, ERROR_FAILED, "cannot create a socket");
        return -1;
    }
    const char *arguments[] = {"/proc/self/exe", "gpuaas", outpost->spec.command, NULL};
    bool spawned = g_spawn_async_with_pipes_and_fds(
        NULL, arguments, NULL,
        G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, detach,
        NULL, ends[1], -1, -1, &outpost->spec.passed, &(int){OUTPOST_PASSED_FD},
        outpost->spec.passed >= 0, &outpost->pid, NULL, NULL, NULL, error);
    close(ends[1]);
    if (spawned)
        return ends[0];
    close(ends[0]);
    return -1;
}

static void start(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Outpost *outpost = context;
    g_autoptr(GError) error = NULL;
    outpost->started_at = clock_now();
    int line = spawn(outpost, &error);
    if (line < 0) {
        start_later(outpost, error->message);
        return;
    }
    evutil_make_socket_nonblocking(line);
    outpost->line =
        bufferevent_socket_new(event_get_base(outpost->start), line, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(outpost->line, on_readable, NULL, on_closed, outpost);
    bufferevent_enable(outpost->line, EV_READ);
    g_autoptr(json_t) greeting = json_pack("{ss}", "log_format", log_format());
    outpost_send(outpost, greeting);
    if (outpost->spec.on_start)
        outpost->spec.on_start(outpost->spec.context);
}

Outpost *outpost_create(struct event_base *loop, OutpostSpec spec)
{
    Outpost *outpost = g_new(Outpost, 1);
    *outpost = (Outpost){spec, evtimer_new(loop, start, outpost)};
    clock_set_timer(outpost->start, 0);
    return outpost;
}

void outpost_destroy(Outpost *outpost)
{
    if (!outpost)
        return;
    stop(outpost);
    event_free(outpost->start);
    g_free(outpost);
}

void outpost_restart(Outpost *outpost)
{
    stop(outpost);
    clock_set_timer(outpost->start, 0);
}

void outpost_send(Outpost *outpost, const json_t *message)
{
    g_autofree char *text = json_dumps(message, JSON_COMPACT);
    if (outpost->line)
        evbuffer_add_printf(bufferevent_get_output(outpost->line), "%s\n", text);
}

bool outpost_join(GError **error)
{
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_NAME, "gpuaas-outpost");
    int type = 0;
    bool is_linked =
        getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0;
    g_autoptr(json_t) greeting = is_linked ? outpost_receive() : NULL;
    const char *format = json_string_value(json_object_get(greeting, "log_format"));
    return format ? log_set_format(format, error)
                  : error_set(error, ERROR_INPUT, "only 'gpuaas serve' runs this command");
}

bool outpost_drop_privilege(GError **error)
{
    if (geteuid() == 0) {
        const struct passwd *account = getpwnam("gpuaas");
        account = account && account->pw_uid ? account : getpwnam("nobody");
        uid_t uid = account ? account->pw_uid : 65534;
        gid_t gid = account ? account->pw_gid : 65534;
        if (setgroups(0, NULL) != 0 || setresgid(gid, gid, gid) != 0 ||
            setresuid(uid, uid, uid) != 0)
            return error_set_errno(error, ERROR_FAILED, "cannot give up root");
        /* It holds secrets, which the account's other processes must not read. */
        prctl(PR_SET_DUMPABLE, 0L);
    }
    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    return true;
}

json_t *outpost_receive(void)
{
    g_autofree char *line = NULL;
    size_t size = 0;
    return getline(&line, &size, stdin) > 0 ? json_loads(line, 0, NULL) : NULL;
}

void outpost_reply(const json_t *message)
{
    static GMutex lock;
    g_autofree char *text = json_dumps(message, JSON_COMPACT);
    g_mutex_lock(&lock);
    dprintf(STDIN_FILENO, "%s\n", text);
    g_mutex_unlock(&lock);
}
