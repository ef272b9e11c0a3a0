#include "kubemodel/stock.h"

#include <string.h>

#include "engine/types.h"
#include "kubemodel/gpus.h"

struct Stock {
    GHashTable *pools;   /* by Slice.pool, a GPtrArray of Slice */
    GHashTable *devices; /* by id */
    GHashTable *nodes;   /* by name, a GPtrArray of Device */
    GPtrArray *none;
};

Stock *stock_create(void)
{
    Stock *stock = g_new(Stock, 1);
    *stock = (Stock){bags_create(), g_hash_table_new(g_str_hash, g_str_equal), bags_create(),
                     g_ptr_array_new()};
    return stock;
}

void stock_destroy(Stock *stock)
{
    g_hash_table_unref(stock->pools);
    g_hash_table_unref(stock->devices);
    g_hash_table_unref(stock->nodes);
    g_ptr_array_unref(stock->none);
    g_free(stock);
}

const GPtrArray *stock_on(const Stock *stock, const char *node)
{
    const GPtrArray *devices = g_hash_table_lookup(stock->nodes, node);
    return devices ? devices : stock->none;
}

const Device *stock_find(const Stock *stock, const char *id)
{
    return g_hash_table_lookup(stock->devices, id);
}

bool stock_is_empty(const Stock *stock)
{
    return !g_hash_table_size(stock->devices);
}

/* ---- Pools ---- */

static void note_node(GArray **nodes, const Device *device)
{
    if (!list_has_text(*nodes, device->node))
        list_add_text(nodes, device->node);
}

static void withdraw(Stock *stock, const GPtrArray *slices, GArray **nodes)
{
    for (guint i = 0; slices && i < slices->len; i++)
        EACH_ITEM(Device, device, ((const Slice *)slices->pdata[i])->devices)
            if (stock_find(stock, device->id) == device) {
                g_hash_table_remove(stock->devices, device->id);
                bags_remove(stock->nodes, device->node, device);
                note_node(nodes, device);
            }
}

static int compare_newest_first(const void *left, const void *right)
{
    const Slice *a = *(Slice *const *)left;
    const Slice *b = *(Slice *const *)right;
    int order = (a->generation < b->generation) - (a->generation > b->generation);
    return order ? order : strcmp(a->name, b->name);
}

/* Until a generation is complete the older ones still count, so that running pods keep their GPUs,
 * but nothing of the pool is given out. */
static void publish(Stock *stock, GPtrArray *slices, GArray **nodes)
{
    g_ptr_array_sort(slices, compare_newest_first);
    const Slice *newest = slices->pdata[0];
    guint current = 0;
    while (current < slices->len &&
           ((const Slice *)slices->pdata[current])->generation == newest->generation)
        current++;
    bool is_in_flux = current != newest->slice_count;
    for (guint i = 0; i < (is_in_flux ? slices->len : current); i++)
        EACH_ITEM(Device, device, ((const Slice *)slices->pdata[i])->devices)
            if (!stock_find(stock, device->id)) {
                device->is_in_flux = is_in_flux;
                g_hash_table_insert(stock->devices, (char *)device->id, device);
                bags_add(stock->nodes, device->node, device);
                note_node(nodes, device);
            }
}

static void change_pool(Stock *stock, const Slice *slice, bool adds, GArray **nodes)
{
    withdraw(stock, g_hash_table_lookup(stock->pools, slice->pool), nodes);
    (adds ? bags_add : bags_remove)(stock->pools, slice->pool, slice);
    GPtrArray *slices = g_hash_table_lookup(stock->pools, slice->pool);
    if (slices)
        publish(stock, slices, nodes);
}

void stock_replace_slice(Stock *stock, const Slice *old, const Slice *slice, GArray **nodes)
{
    if (old)
        change_pool(stock, old, false, nodes);
    if (slice)
        change_pool(stock, slice, true, nodes);
}

/* ---- GPUs ---- */

static int compare_kinds(const void *a, const void *b)
{
    return strcmp(((const KubeGpus *)a)->kind, ((const KubeGpus *)b)->kind);
}

/* Their strings are borrowed. */
static GArray *count_kinds(const GPtrArray *devices)
{
    GArray *kinds = g_array_new(false, false, sizeof(KubeGpus));
    for (guint i = 0; i < devices->len; i++) {
        const Device *device = devices->pdata[i];
        guint at = 0;
        while (at < kinds->len && g_array_index(kinds, KubeGpus, at).kind != device->kind)
            at++;
        KubeGpus first = {device->kind, device->model, device->memory_mib, .kind = device->kind};
        if (!device->kind)
            continue;
        if (at == kinds->len)
            g_array_append_val(kinds, first);
        g_array_index(kinds, KubeGpus, at).capacity++;
        g_array_index(kinds, KubeGpus, at).allocatable += !device->is_tainted;
    }
    g_array_sort(kinds, compare_kinds);
    return kinds;
}

/* The group in which a device plugin offers these same GPUs: as many, of the same model unless the
 * node has no other. */
static KubeGpus *find_twin(GArray *groups, const KubeGpus *kind, bool are_sole)
{
    EACH_ITEM(KubeGpus, group, groups)
        if (!group->kind && driver_is_rival_of(kind->kind, group->resource) &&
            group->capacity == kind->capacity && (are_sole || group->model == kind->model))
            return group;
    return NULL;
}

static bool has_live_rival(const KubeNode *node, const KubeGpus *kind)
{
    EACH_ITEM(const KubeGpus, group, node->plugin_gpus)
        if (group->allocatable && driver_is_rival_of(kind->kind, group->resource))
            return true;
    return false;
}

/* GPUs that are offered both ways count once. If the two can't be paired, the plugin's stand. */
GArray *stock_gpus(const Stock *stock, const KubeNode *node)
{
    g_autoptr(GArray) kinds = count_kinds(stock_on(stock, node->name));
    if (!kinds->len)
        return g_array_ref(node->plugin_gpus);
    GArray *groups = gpus_create();
    int64_t room = MOST_GPUS_PER_NODE;
    EACH_ITEM(const KubeGpus, group, node->plugin_gpus) {
        gpus_add(groups, *group);
        room -= group->capacity;
    }
    EACH_ITEM(KubeGpus, kind, kinds) {
        KubeGpus *twin = find_twin(groups, kind, kinds->len == 1 && node->plugin_gpus->len == 1);
        if (twin) {
            twin->kind = intern(kind->kind);
            twin->plugin_is_down = !twin->allocatable;
            twin->allocatable =
                twin->allocatable ? MIN(twin->allocatable, kind->allocatable) : kind->allocatable;
        } else if (room && !has_live_rival(node, kind)) {
            kind->capacity = MIN(kind->capacity, room);
            kind->allocatable = MIN(kind->allocatable, kind->capacity);
            room -= kind->capacity;
            gpus_add(groups, *kind);
        }
    }
    return groups;
}
