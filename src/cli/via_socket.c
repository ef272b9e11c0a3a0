/* Without libcurl, which takes longer to load than the service takes to answer. */
#include "cli/via_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli/plain_http.h"
#include "service/state_dir.h"

enum {
    CONNECT_AGAIN_US = 20000,
    READ_BYTES = 64 << 10,
};

/* The sockets to try, in order. */
static GStrv list_sockets(void)
{
    const char *chosen = g_getenv("GPUAAS_SOCKET");
    if (chosen && *chosen)
        return g_strdupv((char *[]){(char *)chosen, NULL});
    g_autofree char *own_folder = state_dir_of_user();
    g_autofree char *own = g_build_filename(own_folder, STATE_DIR_SOCKET, NULL);
    return g_strdupv((char *[]){STATE_DIR_OF_SYSTEM "/" STATE_DIR_SOCKET,
                                "/run/gpuaas/" STATE_DIR_SOCKET, own, NULL});
}

/* Returns the events of `socket`, which may be -1; or 0 once the time is up or the caller has
 * interrupted. */
static int await(int socket, short events, Transfer *transfer, int64_t until_us)
{
    struct pollfd sources[] = {{socket, events}, {transfer->interrupt, POLLIN}};
    int64_t left_ms;
    while ((left_ms = (until_us - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND) > 0 &&
           poll(sources, G_N_ELEMENTS(sources), (int)left_ms) < 0 && errno == EINTR)
        continue;
    transfer->interrupted = !sources[0].revents && sources[1].revents;
    return sources[0].revents;
}

/* Returns 0 or an errno, which is EAGAIN if the service's backlog has stayed full. A path too long
 * for an address goes by descriptor. */
static int connect_to(int socket, const char *path, Transfer *transfer, int64_t until_us)
{
    int file = open(path, O_PATH | O_CLOEXEC);
    if (file < 0)
        return errno;
    struct sockaddr_un address = {AF_UNIX};
    if (g_strlcpy(address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path)
        g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
    int cause;
    while ((cause = connect(socket, (struct sockaddr *)&address, sizeof address) ? errno : 0) ==
               EAGAIN &&
           !transfer->interrupted && g_get_monotonic_time() < until_us)
        await(-1, 0, transfer, g_get_monotonic_time() + CONNECT_AGAIN_US);
    close(file);
    return cause;
}

/* Returns whether the service has closed the connection in time. It reads while it writes, since
 * a request that is too large is refused halfway. */
static bool converse(int socket, Transfer *transfer, int64_t until_us)
{
    g_autofree char *request = plain_http_request(transfer->path, transfer->body);
    size_t length = strlen(request);
    size_t sent = 0;
    g_string_truncate(transfer->answer, 0);
    for (int ready;
         (ready = await(socket, sent < length ? POLLIN | POLLOUT : POLLIN, transfer, until_us));) {
        char bytes[READ_BYTES];
        ssize_t count = ready == POLLOUT ? send(socket, request + sent, length - sent, MSG_NOSIGNAL)
                                         : recv(socket, bytes, sizeof bytes, 0);
        if (count < 0 && errno == EAGAIN)
            continue;
        if (ready == POLLOUT)
            sent = count < 0 ? length : sent + (size_t)count;
        else if (count > 0)
            g_string_append_len(transfer->answer, bytes, count);
        else
            return true;
    }
    return false;
}

static bool explain_absence(char **sockets, int cause, GError **error)
{
    g_autofree char *places = g_strjoinv(" or ", sockets);
    if (cause == EACCES && !sockets[1])
        return error_set(error, ERROR_UNAVAILABLE,
                         "you may not reach %s; ask the admin to let all users into its folders",
                         places);
    return error_set(error, ERROR_UNAVAILABLE,
                     "no service is running at %s; start one with 'gpuaas serve', or set "
                     "GPUAAS_SOCKET to the gpuaas.sock in its --state folder; for a cluster, use "
                     "'kubectl gpuaas'",
                     places);
}

static bool ask(int socket, Transfer *transfer, GError **error)
{
    int64_t until_us = g_get_monotonic_time() + TRANSFER_TIMEOUT_S * G_TIME_SPAN_SECOND;
    g_auto(GStrv) paths = list_sockets();
    char **path = paths;
    int cause = 0;
    while (*path && (cause = connect_to(socket, *path, transfer, until_us)) && cause != EAGAIN)
        path++;
    if (!*path)
        return explain_absence(paths, cause, error);
    bool has_closed = !cause && converse(socket, transfer, until_us);
    transfer->status = has_closed ? plain_http_unwrap(transfer->answer) : 0;
    if (!transfer->status && !transfer->interrupted)
        error_set(error, ERROR_UNAVAILABLE,
                  "the service at %s did not answer (%s); once it is back, 'gpuaas jobs' shows "
                  "what it has done",
                  *path, has_closed ? "the connection was closed" : "the time ran out");
    return transfer->status != 0;
}

bool via_socket_send(Transfer *transfer, GError **error)
{
    int line = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (line < 0)
        return error_set_errno(error, ERROR_UNAVAILABLE, "cannot create a socket");
    bool is_answered = ask(line, transfer, error);
    close(line);
    return is_answered;
}
