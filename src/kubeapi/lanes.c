/* Requests are spread over several pools of one connection each, and the client's limits keep each
 * under the 100 streams that servers allow. Left to open a further connection itself, libcurl 7.88
 * puts requests on it before it is ready, and they fail. */
#include "kubeapi/lanes.h"

#include <glib.h>

enum {
    MOST_POOLS = 4
};

static const struct {
    int pools;
    KubePoolShape each;
} shapes[KUBE_LANES] = {
    [KUBE_LANE_REQUESTS] = {MOST_POOLS, {.most_connections = 1}},
    /* A connection for each, which its list hands on to its watch. On a shared one, libcurl 7.88
     * polls for every watch whenever one has news, and a large page sometimes stalls. */
    [KUBE_LANE_INFORMERS] = {1, {.http_version = CURL_HTTP_VERSION_1_1}},
    [KUBE_LANE_LEASE] = {1},
};

struct KubeLanes {
    struct event_base *loop;
    KubePoolDone *done;
    KubePool *pools[KUBE_LANES][MOST_POOLS]; /* NULL until needed */
    GPtrArray *draining;
};

KubeLanes *kube_lanes_create(struct event_base *loop, KubePoolDone *done)
{
    KubeLanes *lanes = g_new(KubeLanes, 1);
    *lanes = (KubeLanes){
        loop, done, .draining = g_ptr_array_new_with_free_func((GDestroyNotify)kube_pool_destroy)};
    return lanes;
}

void kube_lanes_destroy(KubeLanes *lanes)
{
    if (!lanes)
        return;
    for (int lane = 0; lane < KUBE_LANES; lane++)
        for (int i = 0; i < MOST_POOLS; i++)
            kube_pool_destroy(lanes->pools[lane][i]);
    g_ptr_array_unref(lanes->draining);
    g_free(lanes);
}

KubePool *kube_lanes_choose(KubeLanes *lanes, KubeLane lane)
{
    KubePool *emptiest = NULL;
    for (int i = 0; i < shapes[lane].pools; i++) {
        KubePool **pool = &lanes->pools[lane][i];
        if (!*pool)
            *pool = kube_pool_create(lanes->loop, shapes[lane].each, lanes->done);
        if (!emptiest || kube_pool_size(*pool) < kube_pool_size(emptiest))
            emptiest = *pool;
    }
    return emptiest;
}

void kube_lanes_renew(KubeLanes *lanes, KubeLane lane, const KubePool *pool)
{
    if (g_ptr_array_find(lanes->draining, pool, NULL))
        return;
    for (int i = 0; i < shapes[lane].pools; i++)
        g_ptr_array_add(lanes->draining, g_steal_pointer(&lanes->pools[lane][i]));
}

void kube_lanes_sweep(KubeLanes *lanes)
{
    for (guint i = lanes->draining->len; i-- > 0;)
        if (kube_pool_size(lanes->draining->pdata[i]) == 0)
            g_ptr_array_remove_index(lanes->draining, i);
}
