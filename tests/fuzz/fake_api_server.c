#include "fuzz/fake_api_server.h"

#include <curl/curl.h>
#include <string.h>

#include "fuzz/fuzz.h"

typedef struct {
    CURL *handle;
    char *url;
    void *owner;
    curl_write_callback write;
    void *write_context;

    CURLM *multi; /* while it is under way */
    long status;
    const char *unsent; /* NULL until a reply is chosen */
    bool is_ending;
    bool is_reported;
} Transfer;

typedef struct {
    curl_multi_timer_callback call;
    void *context;
} Alarm;

static GStrv replies;
static GList *unused;    /* of those */
static GList *transfers; /* of Transfer */
static GHashTable *alarms;

char *fake_api_server_load(const char *script)
{
    g_autofree char *lines = g_strconcat("\n", script, NULL);
    g_clear_pointer(&unused, g_list_free);
    g_strfreev(replies);
    replies = g_strsplit(lines, "\n--- ", -1);
    for (guint i = g_strv_length(replies); i-- > 1;)
        unused = g_list_prepend(unused, replies[i]);
    return g_strdup(replies[0] + (*replies[0] == '\n'));
}

KubeClient *fake_api_server_create_client(struct event_base *loop)
{
    static const KubeConfig config = {.namespace = "gpuaas", .server = "https://cluster.invalid"};
    KubeClient *client = kube_client_create(loop, &config, NULL);
    g_assert(client);
    return client;
}

static void choose_reply(Transfer *transfer)
{
    for (GList *each = unused; each; each = each->next) {
        char *rest = NULL;
        guint64 status = g_ascii_strtoull(each->data, &rest, 10);
        size_t length = strcspn(rest, "\n");
        g_autofree char *word = g_strstrip(g_strndup(rest, length));
        if (strstr(transfer->url, word)) {
            transfer->status = (long)(status % 1000);
            transfer->unsent = rest + length + (rest[length] == '\n');
            unused = g_list_delete_link(unused, each);
            return;
        }
    }
    if (!strstr(transfer->url, "watch=")) {
        transfer->status = 404;
        transfer->unsent = "{}";
    }
}

static Transfer *transfer_of(CURL *handle)
{
    for (const GList *each = transfers; each; each = each->next)
        if (((Transfer *)each->data)->handle == handle)
            return each->data;
    transfers = g_list_append(transfers, g_memdup2(&(Transfer){handle}, sizeof(Transfer)));
    return g_list_last(transfers)->data;
}

static Alarm *alarm_of(CURLM *multi)
{
    if (!alarms)
        alarms = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(alarms, multi))
        g_hash_table_insert(alarms, multi, g_new0(Alarm, 1));
    return g_hash_table_lookup(alarms, multi);
}

static void wake(CURLM *multi)
{
    alarm_of(multi)->call(multi, 0, alarm_of(multi)->context);
}

/* ---- One request ---- */

STAND_IN_FOR(curl_easy_setopt);
CURLcode fake_curl_easy_setopt(CURL *handle, CURLoption option, ...)
{
    Transfer *transfer = transfer_of(handle);
    va_list value;
    va_start(value, option);
    if (option == CURLOPT_URL) {
        g_free(transfer->url);
        transfer->url = g_strdup(va_arg(value, const char *));
    } else if (option == CURLOPT_PRIVATE) {
        transfer->owner = va_arg(value, void *);
    } else if (option == CURLOPT_WRITEFUNCTION) {
        transfer->write = va_arg(value, curl_write_callback);
    } else if (option == CURLOPT_WRITEDATA) {
        transfer->write_context = va_arg(value, void *);
    }
    va_end(value);
    return CURLE_OK;
}

STAND_IN_FOR(curl_easy_getinfo);
CURLcode fake_curl_easy_getinfo(CURL *handle, CURLINFO info, ...)
{
    va_list value;
    va_start(value, info);
    if (info == CURLINFO_PRIVATE)
        *va_arg(value, char **) = transfer_of(handle)->owner;
    else if (info == CURLINFO_RESPONSE_CODE)
        *va_arg(value, long *) = transfer_of(handle)->status;
    va_end(value);
    return CURLE_OK;
}

STAND_IN_FOR(curl_easy_cleanup);
void fake_curl_easy_cleanup(CURL *handle)
{
    g_autofree Transfer *transfer = transfer_of(handle);
    transfers = g_list_remove(transfers, transfer);
    g_free(transfer->url);
    real_curl_easy_cleanup(handle);
}

STAND_IN_FOR(curl_easy_perform);
CURLcode fake_curl_easy_perform(CURL *handle)
{
    Transfer *transfer = transfer_of(handle);
    choose_reply(transfer);
    if (transfer->unsent)
        transfer->write((char *)transfer->unsent, 1, strlen(transfer->unsent),
                        transfer->write_context);
    return CURLE_OK;
}

/* ---- Many at once ---- */

STAND_IN_FOR(curl_multi_setopt);
CURLMcode fake_curl_multi_setopt(CURLM *multi, CURLMoption option, ...)
{
    va_list value;
    va_start(value, option);
    if (option == CURLMOPT_TIMERFUNCTION)
        alarm_of(multi)->call = va_arg(value, curl_multi_timer_callback);
    else if (option == CURLMOPT_TIMERDATA)
        alarm_of(multi)->context = va_arg(value, void *);
    va_end(value);
    return CURLM_OK;
}

STAND_IN_FOR(curl_multi_cleanup);
CURLMcode fake_curl_multi_cleanup(CURLM *multi)
{
    g_free(alarm_of(multi));
    g_hash_table_remove(alarms, multi);
    return real_curl_multi_cleanup(multi);
}

STAND_IN_FOR(curl_multi_add_handle);
CURLMcode fake_curl_multi_add_handle(CURLM *multi, CURL *handle)
{
    Transfer *transfer = transfer_of(handle);
    transfer->multi = multi;
    transfer->unsent = NULL;
    transfer->is_ending = transfer->is_reported = false;
    choose_reply(transfer);
    wake(multi);
    return CURLM_OK;
}

STAND_IN_FOR(curl_multi_remove_handle);
CURLMcode fake_curl_multi_remove_handle(G_GNUC_UNUSED CURLM *multi, CURL *handle)
{
    transfer_of(handle)->multi = NULL;
    return CURLM_OK;
}

/* A body comes in ever shorter pieces, which end in the middle of its lines. */
STAND_IN_FOR(curl_multi_socket_action);
CURLMcode fake_curl_multi_socket_action(CURLM *multi, G_GNUC_UNUSED curl_socket_t socket,
                                        G_GNUC_UNUSED int ready, int *running)
{
    *running = 0;
    for (const GList *each = transfers; each; each = each->next) {
        Transfer *transfer = each->data;
        if (transfer->multi != multi || !transfer->unsent || transfer->is_ending)
            continue;
        size_t left = strlen(transfer->unsent);
        size_t length = left - left / 8;
        if (length)
            transfer->write((char *)transfer->unsent, 1, length, transfer->write_context);
        transfer->unsent += length;
        transfer->is_ending = length == left;
        *running += !transfer->is_ending;
    }
    if (*running)
        wake(multi);
    return CURLM_OK;
}

STAND_IN_FOR(curl_multi_info_read);
CURLMsg *fake_curl_multi_info_read(CURLM *multi, int *left)
{
    static CURLMsg message = {CURLMSG_DONE, .data.result = CURLE_OK};
    *left = 0;
    for (const GList *each = transfers; each; each = each->next) {
        Transfer *transfer = each->data;
        if (transfer->multi == multi && transfer->is_ending && !transfer->is_reported) {
            transfer->is_reported = true;
            message.easy_handle = transfer->handle;
            return &message;
        }
    }
    return NULL;
}
