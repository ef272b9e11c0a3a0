#include "sim/node_objects.h"

#include "input/file.h"
#include "kubemodel/field.h"
#include "kubemodel/stock.h"
#include "sim/node_list.h"

#define KUBECTL_COMMAND "kubectl get nodes,resourceslices -o json"

typedef struct {
    const char *path;
    Cluster *cluster;
    Catalog *catalog;
    GHashTable *names;
    GPtrArray *slices;
    Stock *stock;
    int closed_nodes;
    int failed_gpus;
    int64_t gpus;
} Reading;

static bool add_node(Reading *reading, const KubeNode *node, GError **error)
{
    const Policy *policy = catalog_policy(reading->catalog);
    g_autofree const char **domains = g_new(const char *, policy->levels->len);
    for (int32_t level = 0; level < (int32_t)policy->levels->len; level++) {
        const char *label = policy_level(policy, level)->label;
        domains[level] = label ? labels_get(node->labels, label) : NULL;
    }
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(GpuGroup));
    g_autoptr(GArray) offered = stock_gpus(reading->stock, node);
    EACH_ITEM(const KubeGpus, gpus, offered) {
        g_array_append_vals(groups, &(GpuGroup){gpus->model, gpus->memory_mib, gpus->allocatable},
                            1);
        reading->failed_gpus += (int)(gpus->capacity - gpus->allocatable);
        reading->gpus += gpus->allocatable;
    }
    reading->closed_nodes += node->cordoned || !node->ready;
    NodeEntry entry = {node->name,
                       groups,
                       node->cpu_milli ? MIN(node->cpu_milli, MOST_CPUS * MILLI) : UNLIMITED,
                       node->memory_mib ? MIN(node->memory_mib, MOST_MEMORY_MIB) : UNLIMITED,
                       NEVER,
                       NEVER,
                       domains};
    return node_list_add(reading->cluster, reading->catalog, &entry, error);
}

static bool is_slice(const json_t *object)
{
    return field_is(object, "kind", "ResourceSlice");
}

static bool add_slice(Reading *reading, const json_t *object, GError **error)
{
    if (!field_is(object, "apiVersion", "resource.k8s.io/v1") ||
        !*field_text(object, "metadata.name"))
        return error_set(
            error, ERROR_INPUT,
            "%s has a ResourceSlice with no name, or that is not of resource.k8s.io/v1",
            reading->path);
    Slice *slice = slice_read(object);
    g_ptr_array_add(reading->slices, slice);
    GArray *changed = NULL;
    stock_replace_slice(reading->stock, NULL, slice, &changed);
    list_destroy(changed);
    return true;
}

/* The API server's own list leaves the kind off its items. */
static bool read_object(Reading *reading, const json_t *object, const json_t *list, GError **error)
{
    bool is_node = field_is(object, "kind", "Node") || field_is(list, "kind", "NodeList");
    g_autoptr(KubeNode) node = is_node ? kube_node_read(object) : NULL;
    if (!node)
        return error_set(
            error, ERROR_INPUT,
            "%s has something other than Kubernetes nodes; make it with: " KUBECTL_COMMAND,
            reading->path);
    if (!g_hash_table_add(reading->names, g_strdup(node->name)))
        return error_set(error, ERROR_INPUT, "%s has node %.60s twice; keep one", reading->path,
                         node->name);
    if (add_node(reading, node, error))
        return true;
    g_prefix_error(error, "%s: node %.60s: ", reading->path, node->name);
    return false;
}

static void warn(const Reading *reading, GPtrArray *warnings)
{
    if (reading->closed_nodes)
        g_ptr_array_add(warnings, g_strdup_printf("%s: nodes that are cordoned or not ready count "
                                                  "as working; it has %d",
                                                  reading->path, reading->closed_nodes));
    if (reading->failed_gpus)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s: GPUs that are not allocatable are left out; it has %d",
                                        reading->path, reading->failed_gpus));
    if (!reading->gpus)
        g_ptr_array_add(warnings, g_strdup_printf("%s: no node has a GPU; if they are given out by "
                                                  "claims, make the file with: " KUBECTL_COMMAND,
                                                  reading->path));
}

static bool read_objects(Reading *reading, const json_t *root, GError **error)
{
    const json_t *items = json_is_array(root) ? root : json_object_get(root, "items");
    if (!items)
        return read_object(reading, root, NULL, error);
    for (size_t i = 0; i < json_array_size(items); i++)
        if (is_slice(json_array_get(items, i)) &&
            !add_slice(reading, json_array_get(items, i), error))
            return false;
    for (size_t i = 0; i < json_array_size(items); i++)
        if (!is_slice(json_array_get(items, i)) &&
            !read_object(reading, json_array_get(items, i), root, error))
            return false;
    return true;
}

bool node_objects_read(const char *path, const char *text, Cluster *cluster, Catalog *catalog,
                       GPtrArray *warnings, GError **error)
{
    json_error_t fault;
    g_autoptr(json_t) root = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return file_fail(error, path, fault.line, "this is not JSON: %s", fault.text);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) slices = g_ptr_array_new_with_free_func((GDestroyNotify)slice_destroy);
    Reading reading = {path, cluster, catalog, names, slices, stock_create()};
    bool is_read = read_objects(&reading, root, error);
    stock_destroy(reading.stock);
    if (is_read)
        warn(&reading, warnings);
    return is_read;
}
