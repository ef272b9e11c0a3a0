/* The line is a socket, and the release a descriptor sent over it: a file in memory with the
 * orders, which may be too long for any buffer. The replicas of a job get the same file, which is
 * written only when all have it, and read only when the line closes. So wherever the service dies,
 * all find their orders or none does. */
#include "local/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct rlimit inherited_file_limit;

void spawn_raise_file_limit(void)
{
    if (getrlimit(RLIMIT_NOFILE, &inherited_file_limit) == 0) {
        rlim_t most = inherited_file_limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
    }
}

static void detach(void *context G_GNUC_UNUSED)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    if (inherited_file_limit.rlim_max)
        setrlimit(RLIMIT_NOFILE, &inherited_file_limit);
}

int spawn_supervisor(JobId job, int log, ProcessId *supervisor, GError **error)
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0) {
        error_set_errno(error, ERROR_FAILED, "cannot create a socket");
        return -1;
    }
    g_autofree char *id = g_strdup_printf("%" PRId64, job);
    /* This very program, even if an upgrade has replaced its file. */
    char *arguments[] = {"/proc/self/exe", "gpuaas", "supervise", id, NULL};
    GSpawnFlags flags =
        G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL;
    GPid pid = 0;
    bool spawned = g_spawn_async_with_fds("/", arguments, NULL, flags, detach, NULL, &pid, line[1],
                                          -1, log, error);
    close(line[1]);
    ProcessFacts facts;
    if (spawned && process_look_up(pid, &facts)) {
        *supervisor = facts.id;
        return line[0];
    }
    if (spawned) {
        error_set_errno(error, ERROR_FAILED, "cannot identify the supervisor");
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    close(line[0]);
    return -1;
}

/* Which replica it is for, with room for one descriptor. */
typedef struct {
    guint replica;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
} Envelope;

static void envelope_init(Envelope *envelope)
{
    *envelope = (Envelope){
        .data = {&envelope->replica, sizeof envelope->replica},
        .message = {.msg_iov = &envelope->data,
                    .msg_iovlen = 1,
                    .msg_control = envelope->control,
                    .msg_controllen = sizeof envelope->control},
    };
}

static bool send_file(int line, int file, guint replica)
{
    Envelope envelope;
    envelope_init(&envelope);
    envelope.replica = replica;
    struct cmsghdr *header = (struct cmsghdr *)(void *)envelope.control;
    *header = (struct cmsghdr){CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &file, sizeof file);
    return sendmsg(line, &envelope.message, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof replica;
}

static int receive_file(int line, guint *replica)
{
    Envelope envelope;
    envelope_init(&envelope);
    int file = -1;
    if (recvmsg(line, &envelope.message, MSG_CMSG_CLOEXEC) == sizeof *replica &&
        CMSG_FIRSTHDR(&envelope.message))
        memcpy(&file, CMSG_DATA(CMSG_FIRSTHDR(&envelope.message)), sizeof file);
    *replica = envelope.replica;
    return file;
}

bool spawn_release(const GArray *lines, const json_t *terms, const char *launch, GError **error)
{
    g_autoptr(json_t) orders = json_pack("{sO ss}", "terms", terms, "launch", launch);
    g_autofree char *text = json_dumps(orders, JSON_COMPACT);
    int file = memfd_create("gpuaas-orders", MFD_CLOEXEC);
    bool sent = file >= 0;
    for (guint replica = 0; sent && replica < lines->len; replica++)
        sent = send_file(g_array_index(lines, int, replica), file, replica);
    sent = sent && write(file, text, strlen(text)) == (ssize_t)strlen(text);
    if (!sent)
        error_set_errno(error, ERROR_FAILED, "cannot reach the supervisor");
    if (file >= 0)
        close(file);
    return sent;
}

/* NULL if there are none, or only a part. */
static json_t *await_orders(int line, guint *replica)
{
    int file = receive_file(line, replica);
    if (file < 0)
        return NULL;
    char byte;
    while (read(line, &byte, 1) < 0 && errno == EINTR)
        continue;
    g_autoptr(GMappedFile) text = g_mapped_file_new_from_fd(file, FALSE, NULL);
    close(file);
    return text ? json_loadb(g_mapped_file_get_contents(text), g_mapped_file_get_length(text), 0,
                             NULL)
                : NULL;
}

bool spawn_await_release(Terms **terms, Launch **launch, GError **error)
{
    guint replica = 0;
    g_autoptr(json_t) orders = await_orders(STDIN_FILENO, &replica);
    if (!orders)
        return error_set(error, ERROR_FAILED, "the service did not hand over a command to run");
    close(STDIN_FILENO);
    if (open("/dev/null", O_RDONLY) != STDIN_FILENO)
        return error_set_errno(error, ERROR_FAILED, "cannot open /dev/null");
    *terms = terms_read(json_array_get(json_object_get(orders, "terms"), replica), error);
    if (*terms)
        *launch = launch_from_text(json_string_value(json_object_get(orders, "launch")), error);
    return *terms && *launch;
}
