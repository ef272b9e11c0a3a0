#include "kube/dcgm_series.h"

#include <inttypes.h>
#include <string.h>

#include "base/quantity.h"

#define GPU_UTIL "DCGM_FI_DEV_GPU_UTIL"
#define ENGINE_ACTIVE "DCGM_FI_PROF_GR_ENGINE_ACTIVE"
#define METRIC_LABEL "gpuaas_metric"

/* The spellings of each label, of which the first that is there counts. Prometheus renames the
 * exporter's own `pod` and `namespace` if it has others, which then name the exporter. */
static const char *const POD[] = {"exported_pod", "pod_name", "pod", NULL};
static const char *const NAMESPACE[] = {"exported_namespace", "pod_namespace", "namespace", NULL};
static const char *const UUID[] = {"UUID", "uuid", NULL};
static const char *const INSTANCE[] = {"GPU_I_ID", NULL};
static const char *const METRIC[] = {METRIC_LABEL, NULL};
/* Any of these may be the node's name. */
static const char *const NODE[] = {"Hostname", "hostname", "node", NULL};

/* A GPU, or a MIG instance. */
typedef struct {
    int64_t peak_milli;
    bool has_engine_reading;
} Device;

/* Each maps to a table of Device by UUID and instance. */
struct DcgmSeries {
    GHashTable *pods; /* "namespace/name" */
    GHashTable *nodes;
};

/* A range leaves out old samples, and `and` the series whose last scrape has failed. */
static char *query_for(const char *metric, Millis window)
{
    return g_strdup_printf("label_replace(max_over_time(%s[%" PRId64 "ms]) and %s, "
                           "\"" METRIC_LABEL "\", \"%s\", \"\", \"\")",
                           metric, window, metric, metric);
}

char *dcgm_series_query(Millis window)
{
    g_autofree char *utilisation = query_for(GPU_UTIL, window);
    g_autofree char *engine = query_for(ENGINE_ACTIVE, window);
    return g_strconcat(utilisation, " or ", engine, NULL);
}

static const char *label(const json_t *labels, const char *const *spellings)
{
    for (; *spellings; spellings++) {
        const char *value = json_string_value(json_object_get(labels, *spellings));
        if (value && *value)
            return value;
    }
    return NULL;
}

static GHashTable *table_of(GDestroyNotify destroy_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_value);
}

static void add_device(GHashTable *owners, const char *owner, const char *name, Device seen)
{
    GHashTable *devices = g_hash_table_lookup(owners, owner);
    if (!devices)
        g_hash_table_insert(owners, g_strdup(owner), devices = table_of(g_free));
    Device *device = g_hash_table_lookup(devices, name);
    if (!device)
        g_hash_table_insert(devices, g_strdup(name), device = g_new0(Device, 1));
    device->peak_milli = MAX(device->peak_milli, seen.peak_milli);
    device->has_engine_reading |= seen.has_engine_reading;
}

/* DCGM has huge numbers for "unknown". */
static bool read_value(const json_t *one, Device *seen)
{
    const char *text = json_string_value(json_array_get(json_object_get(one, "value"), 1));
    if (!text)
        return false;
    char *end = NULL;
    double percent = g_ascii_strtod(text, &end) * (seen->has_engine_reading ? 100 : 1);
    if (end == text || *end || !(percent >= 0 && percent <= 100))
        return false;
    seen->peak_milli = (int64_t)(percent * MILLI + 0.5);
    return true;
}

static bool add_series(DcgmSeries *series, const json_t *one)
{
    const json_t *labels = json_object_get(one, "metric");
    const char *uuid = label(labels, UUID);
    const char *instance = label(labels, INSTANCE);
    Device seen = {.has_engine_reading = g_strcmp0(label(labels, METRIC), ENGINE_ACTIVE) == 0};
    /* Under MIG the other metric is 0 whatever the load. */
    if (!uuid || (instance && !seen.has_engine_reading) || !read_value(one, &seen))
        return false;
    g_autofree char *name = g_strconcat(uuid, "/", instance, NULL);
    if (label(labels, POD) && label(labels, NAMESPACE)) {
        g_autofree char *pod = g_strconcat(label(labels, NAMESPACE), "/", label(labels, POD), NULL);
        add_device(series->pods, pod, name, seen);
    }
    for (const char *const *spelling = NODE; *spelling; spelling++) {
        const char *node = json_string_value(json_object_get(labels, *spelling));
        if (node)
            add_device(series->nodes, node, name, seen);
    }
    return true;
}

DcgmSeries *dcgm_series_read(const json_t *result, GError **error)
{
    DcgmSeries *series = g_new(DcgmSeries, 1);
    *series = (DcgmSeries){table_of((GDestroyNotify)g_hash_table_unref),
                           table_of((GDestroyNotify)g_hash_table_unref)};
    bool has_any = false;
    for (size_t i = 0; i < json_array_size(result); i++)
        has_any |= add_series(series, json_array_get(result, i));
    if (has_any)
        return series;
    dcgm_series_destroy(series);
    error_set(error, ERROR_FAILED,
              "Prometheus has no recent " GPU_UTIL " or, for MIG, " ENGINE_ACTIVE
              "; see that it scrapes dcgm-exporter as often as --prometheus-interval");
    return NULL;
}

void dcgm_series_destroy(DcgmSeries *series)
{
    if (!series)
        return;
    g_hash_table_unref(series->pods);
    g_hash_table_unref(series->nodes);
    g_free(series);
}

/* `devices` may be NULL. */
static Reading read_devices(GHashTable *devices, int64_t expected, bool is_mig)
{
    Reading total = {0};
    g_autoptr(GList) all = devices ? g_hash_table_get_values(devices) : NULL;
    for (const GList *at = all; at; at = at->next) {
        const Device *device = at->data;
        if (device->has_engine_reading || !is_mig)
            reading_add(&total, (Reading){.read = 1, .peak_milli = device->peak_milli});
    }
    total.unread = (int32_t)CLAMP(expected - total.read, 0, MOST_GPUS_PER_NODE);
    return total;
}

static bool uses_mig(const KubePod *pod, const KubeNode *node)
{
    for (guint i = 0; i < node->gpus->len; i++) {
        const KubeGpus *kind = &g_array_index(node->gpus, KubeGpus, i);
        if (pod->gpu_resource &&
            (kind->resource == pod->gpu_resource || kind->kind == pod->gpu_resource))
            return strstr(kind->resource, "/mig-") || strstr(kind->model, "-MIG-");
    }
    return true; /* for all we know */
}

/* Under time-slicing a node offers each device several times over. */
static int64_t count_devices(const KubeNode *node)
{
    int64_t count = 0;
    for (guint i = 0; i < node->gpus->len; i++) {
        const KubeGpus *kind = &g_array_index(node->gpus, KubeGpus, i);
        size_t renamed = g_str_has_suffix(kind->resource, ".shared") ? strlen(".shared") : 0;
        g_autofree char *key = g_strdup_printf(
            "%.*s.replicas", (int)(strlen(kind->resource) - renamed), kind->resource);
        const char *text = labels_get(node->labels, key);
        int64_t replicas = 0;
        if (!text || !quantity_parse_integer(text, 1, G_MAXINT32, &replicas, NULL))
            replicas = 1;
        count += (kind->capacity + replicas - 1) / replicas;
    }
    return count;
}

Reading dcgm_series_gauge(const DcgmSeries *series, const KubePod *pod, const KubeNode *node)
{
    if (!node || pod->phase != POD_RUNNING)
        return (Reading){.unread = 1};
    bool is_mig = uses_mig(pod, node);
    g_autofree char *name = g_strconcat(pod->namespace, "/", pod->name, NULL);
    Reading own = read_devices(g_hash_table_lookup(series->pods, name), pod->gpus, is_mig);
    if (!own.unread)
        return own;
    /* Under time-slicing no series may name it. Any GPU of its node may then be its own. */
    Reading all =
        read_devices(g_hash_table_lookup(series->nodes, node->name), count_devices(node), is_mig);
    return all.unread || !all.read ? own : all;
}
