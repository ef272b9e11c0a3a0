/* What other servers answer: a page of a list, an object in protobuf, and Prometheus's series. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "kube/dcgm_series.h"
#include "kubeapi/decode.h"
#include "kubemodel/protobuf.h"

static void keep_item(void *items, json_t *item)
{
    json_array_append(items, item);
}

static void try_page(const char *bytes, size_t size)
{
    g_autoptr(json_t) items = json_array();
    g_autoptr(json_t) metadata = kube_decode_page(bytes, size, keep_item, items);
    g_autoptr(json_t) whole = json_loadb(bytes, size, JSON_REJECT_DUPLICATES, NULL);
    if (memmem(bytes, size, "managedFields", strlen("managedFields")))
        return; /* which are read as empty */
    if (memchr(bytes, 0, size))
        return; /* which is no JSON, though jansson overlooks one that follows a literal */
    if (json_object_get(whole, "metadata") && json_is_array(json_object_get(whole, "items")))
        g_assert(json_equal(metadata, json_object_get(whole, "metadata")) &&
                 json_equal(items, json_object_get(whole, "items")));
}

static void try_protobuf(const char *bytes, size_t size)
{
    g_autoptr(GBytes) object = g_bytes_new(bytes, size);
    g_autoptr(GBytes) once = protobuf_add_finalizer(object, "example.com/keep", "7");
    g_autoptr(GBytes) twice = once ? protobuf_add_finalizer(once, "example.com/hold", "8") : NULL;
    g_assert(!once == !twice);
}

static void try_series(const char *bytes, size_t size)
{
    g_autoptr(json_t) result = json_loadb(bytes, size, 0, NULL);
    GError *error = NULL;
    DcgmSeries *series = dcgm_series_read(result, &error);
    if (!fuzz_check(series, &error))
        return;
    KubePod pod = {"u1",     "ml", "train", .node_name = "h1", .gpu_resource = "nvidia.com/gpu",
                   .gpus = 2};
    dcgm_series_gauge(series, &pod, NULL);
    dcgm_series_destroy(series);
}

void fuzz_target(const char *bytes, size_t size)
{
    try_page(bytes, size);
    try_protobuf(bytes, size);
    try_series(bytes, size);
}
