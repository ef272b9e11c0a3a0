#include "kubeapi/pool.h"

#include "kubeapi/timing.h"

struct KubePool {
    struct event_base *loop;
    CURLM *multi;
    struct event *timer;
    GHashTable *sockets; /* descriptor -> its event */
    size_t size;
    long http_version;
    KubePoolDone *done;
};

static void drive(evutil_socket_t socket, short what, void *context)
{
    KubePool *pool = context;
    int ready = (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0);
    int count;
    curl_multi_socket_action(pool->multi, ready ? socket : CURL_SOCKET_TIMEOUT, ready, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(pool->multi, &count));) {
        char *owner = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        if (message->msg == CURLMSG_DONE)
            pool->done(owner, message->data.result);
    }
}

static int watch_socket(CURL *handle G_GNUC_UNUSED, curl_socket_t socket, int wanted, void *context,
                        void *socket_context G_GNUC_UNUSED)
{
    KubePool *pool = context;
    g_hash_table_remove(pool->sockets, GINT_TO_POINTER(socket));
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    struct event *event = event_new(pool->loop, socket, (short)(what | EV_PERSIST), drive, pool);
    g_hash_table_insert(pool->sockets, GINT_TO_POINTER(socket), event);
    return event_add(event, NULL);
}

static int set_timer(CURLM *multi G_GNUC_UNUSED, long delay_ms, void *context)
{
    KubePool *pool = context;
    if (delay_ms < 0)
        event_del(pool->timer);
    else
        timing_set_timer(pool->timer, delay_ms);
    return 0;
}

KubePool *kube_pool_create(struct event_base *loop, KubePoolShape shape, KubePoolDone *done)
{
    KubePool *pool = g_new(KubePool, 1);
    *pool = (KubePool){
        .loop = loop,
        .multi = curl_multi_init(),
        .timer = evtimer_new(loop, drive, pool),
        .sockets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)event_free),
        .http_version = shape.http_version,
        .done = done,
    };
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_MAX_HOST_CONNECTIONS, shape.most_connections);
    return pool;
}

void kube_pool_destroy(KubePool *pool)
{
    if (!pool)
        return;
    g_assert(pool->size == 0);
    curl_multi_cleanup(pool->multi);
    g_hash_table_unref(pool->sockets);
    event_free(pool->timer);
    g_free(pool);
}

void kube_pool_add(KubePool *pool, CURL *handle, void *owner)
{
    curl_easy_setopt(handle, CURLOPT_PRIVATE, owner);
    if (pool->http_version)
        curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, pool->http_version);
    /* Share a connection that is being made, rather than make another. */
    curl_easy_setopt(handle, CURLOPT_PIPEWAIT, 1L);
    CURLMcode result = curl_multi_add_handle(pool->multi, handle);
    g_assert(result == CURLM_OK);
    pool->size++;
}

void kube_pool_remove(KubePool *pool, CURL *handle)
{
    curl_multi_remove_handle(pool->multi, handle);
    pool->size--;
}

size_t kube_pool_size(const KubePool *pool)
{
    return pool->size;
}
