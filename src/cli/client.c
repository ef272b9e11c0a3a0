#include "cli/client.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "service/state_dir.h"

enum {
    TIMEOUT_S = 60,
    POLL_MS = 1000,
};

static GQuark unreachable_domain(void)
{
    return g_quark_from_static_string("gpuaas-unreachable");
}

bool client_is_unreachable(const GError *error)
{
    return error->domain == unreachable_domain();
}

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

typedef struct {
    const char *url;
    const char *body; /* NULL for GET */
    int interrupt;    /* or -1 */

    CURLcode result;
    bool interrupted;
    int connect_errno;
    long status;
    GString *answer;
} Transfer;

static size_t collect(char *bytes, size_t size, size_t count, void *answer)
{
    g_string_append_len(answer, bytes, (gssize)(size * count));
    return size * count;
}

static void drive(CURL *request, Transfer *transfer)
{
    CURLM *multi = curl_multi_init();
    curl_multi_add_handle(multi, request);
    struct curl_waitfd interrupt = {transfer->interrupt, CURL_WAIT_POLLIN};
    int running = 0;
    while (curl_multi_perform(multi, &running) == CURLM_OK && running && !interrupt.revents)
        curl_multi_poll(multi, &interrupt, transfer->interrupt >= 0, POLL_MS, NULL);
    int queued = 0;
    const CURLMsg *done = curl_multi_info_read(multi, &queued);
    transfer->interrupted = !done && interrupt.revents;
    transfer->result = done ? done->data.result : CURLE_RECV_ERROR;
    curl_multi_remove_handle(multi, request);
    curl_multi_cleanup(multi);
}

static void transfer_through(const char *address, Transfer *transfer)
{
    CURL *request = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(request, CURLOPT_UNIX_SOCKET_PATH, address);
    curl_easy_setopt(request, CURLOPT_PROXY, "");
    curl_easy_setopt(request, CURLOPT_URL, transfer->url);
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_TIMEOUT, (long)TIMEOUT_S);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(request, CURLOPT_WRITEDATA, transfer->answer);
    if (transfer->body) {
        curl_easy_setopt(request, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(request, CURLOPT_POSTFIELDS, transfer->body);
    }
    drive(request, transfer);
    long cause = 0;
    curl_easy_getinfo(request, CURLINFO_OS_ERRNO, &cause);
    curl_easy_getinfo(request, CURLINFO_RESPONSE_CODE, &transfer->status);
    transfer->connect_errno = cause ? (int)cause : ECONNREFUSED;
    curl_easy_cleanup(request);
    curl_slist_free_all(headers);
}

/* Returns whether something was listening. A path too long for an address goes by descriptor. */
static bool try_socket(const char *path, Transfer *transfer)
{
    int socket_file = open(path, O_PATH | O_CLOEXEC);
    if (socket_file < 0) {
        transfer->connect_errno = errno;
        return false;
    }
    g_autofree char *alias = g_strdup_printf("/proc/self/fd/%d", socket_file);
    transfer_through(strlen(path) < sizeof(struct sockaddr_un){0}.sun_path ? path : alias,
                     transfer);
    close(socket_file);
    return transfer->result != CURLE_COULDNT_CONNECT;
}

static void explain_absence(char **sockets, int cause, GError **error)
{
    g_autofree char *places = g_strjoinv(" or ", sockets);
    if (cause == EACCES && !sockets[1])
        g_set_error(error, unreachable_domain(), 0,
                    "you may not reach %s; ask the admin to let all users into its folders",
                    places);
    else
        g_set_error(error, unreachable_domain(), 0,
                    "no service is running at %s; start one with 'gpuaas serve', or set "
                    "GPUAAS_SOCKET to the gpuaas.sock in its --state folder",
                    places);
}

static json_t *read_answer(const Transfer *transfer, GError **error)
{
    g_autoptr(json_t) answer = json_loadb(transfer->answer->str, transfer->answer->len, 0, NULL);
    if (answer && transfer->status == 200)
        return g_steal_pointer(&answer);
    const char *message = client_text(answer, "message");
    if (transfer->status == 413)
        error_set(error, ERROR_INPUT, "the command and its environment are too large; trim them");
    else if (!*message)
        error_set(error, ERROR_FAILED,
                  "the answer (HTTP %ld) is not from gpuaas; check GPUAAS_SOCKET",
                  transfer->status);
    else if (transfer->status == 503)
        g_set_error_literal(error, unreachable_domain(), 0, message);
    else if (transfer->status == 400 || transfer->status == 404)
        error_set(error, transfer->status == 400 ? ERROR_INPUT : ERROR_NOT_FOUND, "%s", message);
    else
        error_set(error, transfer->status == 403 ? ERROR_DENIED : ERROR_FAILED, "%s", message);
    return NULL;
}

static json_t *call(const char *path, const char *body, int interrupt, GError **error)
{
    g_autofree char *url = g_strconcat("http://localhost/api/v1", path, NULL);
    g_autoptr(GString) answer = g_string_new(NULL);
    Transfer transfer = {.url = url, .body = body, .interrupt = interrupt, .answer = answer};
    g_auto(GStrv) sockets = list_sockets();
    char **socket = sockets;
    while (*socket && !try_socket(*socket, &transfer))
        socket++;
    if (!*socket)
        explain_absence(sockets, transfer.connect_errno, error);
    else if (transfer.result == CURLE_OK)
        return read_answer(&transfer, error);
    else if (!transfer.interrupted)
        g_set_error(error, unreachable_domain(), 0,
                    "the service at %s did not answer (%s); once it is back, 'gpuaas jobs' shows "
                    "what it has done",
                    *socket, curl_easy_strerror(transfer.result));
    return NULL;
}

json_t *client_get(const char *path, GError **error)
{
    return call(path, NULL, -1, error);
}

json_t *client_get_unless(const char *path, int interrupt, GError **error)
{
    return call(path, NULL, interrupt, error);
}

json_t *client_post(const char *path, const json_t *body, GError **error)
{
    g_autofree char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    return call(path, text ? text : "", -1, error);
}

char *client_job_path(JobId job, const char *rest)
{
    return g_strdup_printf("/jobs/%" PRId64 "%s", job, rest);
}

const char *client_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int64_t client_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

double client_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool client_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}
