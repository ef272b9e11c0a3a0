#include "cli/via_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "service/state_dir.h"

/* The sockets to try, in order. */
static GStrv list_sockets(void)
{
    const char *chosen = g_getenv("GPUAAS_SOCKET");
    g_autofree char *own_folder = state_dir_of_user();
    g_autofree char *own = g_build_filename(own_folder, STATE_DIR_SOCKET, NULL);
    if (chosen && *chosen)
        return g_strdupv((char *[]){(char *)chosen, NULL});
    return g_strdupv((char *[]){STATE_DIR_OF_SYSTEM "/" STATE_DIR_SOCKET,
                                "/run/gpuaas/" STATE_DIR_SOCKET, own, NULL});
}

/* Returns 0 if something was listening, else an errno. A path too long for an address goes by
 * descriptor. */
static int try_socket(const char *path, Transfer *transfer)
{
    int socket_file = open(path, O_PATH | O_CLOEXEC);
    if (socket_file < 0)
        return errno;
    g_autofree char *alias = g_strdup_printf("/proc/self/fd/%d", socket_file);
    g_autofree char *url = g_strconcat("http://localhost", transfer->path, NULL);
    g_autoptr(CURL) handle = curl_easy_init();
    curl_easy_setopt(handle, CURLOPT_UNIX_SOCKET_PATH,
                     strlen(path) < sizeof(struct sockaddr_un){0}.sun_path ? path : alias);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_URL, url);
    transfer_run(transfer, handle);
    close(socket_file);
    if (transfer->result != CURLE_COULDNT_CONNECT)
        return 0;
    long cause = 0;
    curl_easy_getinfo(handle, CURLINFO_OS_ERRNO, &cause);
    return cause ? (int)cause : ECONNREFUSED;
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

bool via_socket_send(Transfer *transfer, GError **error)
{
    g_auto(GStrv) sockets = list_sockets();
    char **socket = sockets;
    int cause = 0;
    while (*socket && (cause = try_socket(*socket, transfer)))
        socket++;
    if (!*socket)
        return explain_absence(sockets, cause, error);
    if (transfer->result != CURLE_OK && !transfer->interrupted)
        error_set(error, ERROR_UNAVAILABLE,
                  "the service at %s did not answer (%s); once it is back, 'gpuaas jobs' shows "
                  "what it has done",
                  *socket, curl_easy_strerror(transfer->result));
    return transfer->result == CURLE_OK;
}
