/* The line is a socket, and the release a descriptor sent over it: a file in memory with the
 * orders, which may be too long for any buffer. The replicas of a job get the same file, which is
 * written only when all have it, and read only when the line closes. So wherever the service dies,
 * all find their orders or none does. */
#include "local/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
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

/* Not by fork(), whose cost grows with the service's memory. Returns 0 or an errno. */
static int start_detached(JobId job, int line, int log, pid_t *pid)
{
    sigset_t all;
    memset(&all, 0xff, sizeof all); /* sigfillset() omits glibc's own, which would be ignored */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    bool is_planned =
        posix_spawn_file_actions_adddup2(&files, line, STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1) == 0 &&
        posix_spawn_file_actions_addchdir_np(&files, "/") == 0;
    g_autofree char *id = g_strdup_printf("%" PRId64, job);
    /* This very program, even if an upgrade has replaced its file. */
    int cause = is_planned ? posix_spawn(pid, "/proc/self/exe", &files, &attributes,
                                         (char *[]){"gpuaas", "supervise", id, NULL}, environ)
                           : ENOMEM;
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

int spawn_supervisor(JobId job, int log, ProcessId *supervisor, GError **error)
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0) {
        error_set_errno(error, ERROR_FAILED, "cannot create a socket");
        return -1;
    }
    pid_t pid = 0;
    int cause = start_detached(job, line[1], log, &pid);
    close(line[1]);
    ProcessFacts facts;
    if (cause) {
        error_set(error, ERROR_FAILED, "cannot start the supervisor: %s", g_strerror(cause));
    } else if (process_look_up(pid, &facts)) {
        if (inherited_file_limit.rlim_max)
            prlimit(pid, RLIMIT_NOFILE, &inherited_file_limit, NULL);
        *supervisor = facts.id;
        return line[0];
    } else {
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
