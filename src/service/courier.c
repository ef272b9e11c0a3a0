/* Each post has a thread to itself, so none waits for another, not even to look a name up. The
 * service sends one at a time for each webhook, which bounds them. */
#include "service/courier.h"

#include <curl/curl.h>

#include "service/outpost.h"

enum {
    TIMEOUT_S = 10
};

static size_t discard(char *bytes G_GNUC_UNUSED, size_t size, size_t count,
                      void *context G_GNUC_UNUSED)
{
    return size * count;
}

static void *post(void *item)
{
    g_autoptr(json_t) order = item;
    CURL *handle = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(handle, CURLOPT_URL, json_string_value(json_object_get(order, "url")));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, json_string_value(json_object_get(order, "body")));
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "gpuaas");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, (long)TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, discard);
    CURLcode result = curl_easy_perform(handle);
    long status = 0;
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after_s);
    g_autoptr(json_t) answer =
        json_pack("{sO sI sI ss}", "id", json_object_get(order, "id"), "status", (json_int_t)status,
                  "retry_after_s", (json_int_t)retry_after_s, "fault", curl_easy_strerror(result));
    outpost_reply(answer);
    curl_easy_cleanup(handle);
    curl_slist_free_all(headers);
    return NULL;
}

bool courier_run(GError **error)
{
    if (!outpost_join(error) || !outpost_drop_privilege(error))
        return false;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    for (json_t *order; (order = outpost_receive());)
        g_thread_unref(g_thread_new("post", post, order));
    return true;
}
