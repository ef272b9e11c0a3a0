#include "kubemodel/device.h"

#include <inttypes.h>
#include <string.h>

#include "kubemodel/amounts.h"

#define GPU_DRIVER "gpu."

enum {
    MOST_VERDICTS = 256
};

bool driver_is_for_gpus(const char *driver)
{
    return driver && g_str_has_prefix(driver, GPU_DRIVER);
}

bool driver_is_rival_of(const char *driver, const char *resource)
{
    if (!driver_is_for_gpus(driver) || !resource)
        return false;
    const char *vendor = driver + strlen(GPU_DRIVER);
    size_t length = strcspn(vendor, "/");
    return strncmp(vendor, resource, length) == 0 && resource[length] == '/';
}

const char *device_id(const char *driver, const char *pool, const char *name)
{
    if (!driver || !pool || !name)
        return NULL;
    g_autofree char *id = g_strjoin("/", driver, pool, name, NULL);
    return intern(id);
}

/* ---- Attributes and capacities ---- */

static void clear_fact(void *item)
{
    CelFact *fact = item;
    intern_release(fact->domain);
    intern_release(fact->name);
    intern_release(fact->value.text);
}

static CelValue read_value(const json_t *object)
{
    CelValue value;
    const char *string = json_string_value(field_at(object, "string"));
    const char *version = field_text(object, "version");
    if (field_at(object, "int"))
        return (CelValue){CEL_INT, field_integer(object, "int", 0)};
    if (field_at(object, "bool"))
        return (CelValue){CEL_BOOL, json_is_true(field_at(object, "bool"))};
    if (string)
        return (CelValue){CEL_STRING, .text = string};
    if (version ? cel_version(version, &value) : cel_quantity(field_text(object, "value"), &value))
        return value;
    return (CelValue){CEL_ERROR, .text = "it has a value that gpuaas can't read, such as a list"};
}

/* A name with no domain is in the driver's. */
static GArray *read_facts(json_t *map, const char *driver)
{
    GArray *facts = NULL;
    const char *key;
    const json_t *object;
    json_object_foreach(map, key, object) {
        const char *slash = strchr(key, '/');
        g_autofree char *domain = slash ? g_strndup(key, slash - key) : g_strdup(driver);
        CelFact fact = {intern(domain), intern(slash ? slash + 1 : key), read_value(object)};
        fact.value.text = intern(fact.value.text);
        LIST_ADD(facts, fact, clear_fact);
    }
    return facts;
}

static const char *text_attribute(const Device *device, const char *name)
{
    const CelValue *value = cel_find_fact(device->facts.attributes, device->facts.driver, name);
    return value && value->type == CEL_STRING && *value->text ? value->text : NULL;
}

/* Models are spelt as in node labels, so that one policy serves both ways of asking. */
static void describe_gpu(Device *device)
{
    const char *driver = device->facts.driver;
    const char *product = text_attribute(device, "productName");
    product = product ? product : text_attribute(device, "model");
    g_autoptr(GString) model = g_string_new(product);
    if (!product) {
        const char *vendor = driver + strlen(GPU_DRIVER);
        g_string_append_printf(model, "%.*s-GPU", (int)strcspn(vendor, "."), vendor);
        g_string_ascii_up(model);
    }
    if (!g_strcmp0(text_attribute(device, "type"), "mig") && text_attribute(device, "profile"))
        g_string_append_printf(model, "-MIG-%s", text_attribute(device, "profile"));
    g_strdelimit(model->str, "+", '.'); /* as in the profile 1g.10gb+me */
    device->model =
        intern(g_strcanon(model->str, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._", '-'));
    const CelValue *memory = cel_find_fact(device->facts.capacity, driver, "memory");
    device->memory_mib =
        memory && memory->type == CEL_QUANTITY ? memory->number / BYTES_PER_MIB : 0;
    g_autofree char *kind =
        g_strdup_printf("%s/%s/%" PRId64 "Mi", driver, device->model, device->memory_mib);
    device->kind = intern(kind);
}

/* ---- Slices ---- */

static const char *find_unsupported(const Device *device, const json_t *object)
{
    static const char *const fields[] = {"consumesCounters", "allowMultipleAllocations",
                                         "bindingConditions"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const json_t *value = field_at(object, fields[i]);
        if (json_is_true(value) || json_array_size(value))
            return fields[i];
    }
    if (!*device->node)
        return "allNodes or a nodeSelector in place of nodeName";
    /* NVIDIA's driver offers a card a second time, for passing through to a virtual machine. */
    return g_strcmp0(text_attribute(device, "type"), "vfio") == 0 ? "the type vfio" : NULL;
}

static void clear_device(void *item)
{
    Device *device = item;
    const char *interned[] = {device->id,   device->pool,  device->name,        device->node,
                              device->kind, device->model, device->facts.driver};
    for (size_t i = 0; i < G_N_ELEMENTS(interned); i++)
        intern_release(interned[i]);
    list_destroy(device->facts.attributes);
    list_destroy(device->facts.capacity);
    g_clear_pointer(&device->verdicts, g_hash_table_unref);
}

static void add_device(Slice *slice, const json_t *spec, const json_t *object)
{
    const char *driver = field_text(spec, "driver");
    const char *node = field_text(field_text(spec, "nodeName") ? spec : object, "nodeName");
    Device device = {device_id(driver, field_text(spec, "pool.name"), field_text(object, "name"))};
    if (!device.id)
        return;
    device.pool = field_intern(spec, "pool.name");
    device.name = field_intern(object, "name");
    device.node = intern(node ? node : "");
    device.facts = (CelDevice){intern(driver), read_facts(field_at(object, "attributes"), driver),
                               read_facts(field_at(object, "capacity"), driver)};
    device.unsupported = find_unsupported(&device, object);
    device.is_tainted = field_find(object, "taints", "effect", "NoSchedule") ||
                        field_find(object, "taints", "effect", "NoExecute");
    if (driver_is_for_gpus(driver) && !device.unsupported)
        describe_gpu(&device);
    LIST_ADD(slice->devices, device, clear_device);
}

Slice *slice_read(const json_t *object)
{
    const json_t *spec = field_at(object, "spec");
    g_autofree char *pool =
        g_strjoin("/", field_text(spec, "driver"), field_text(spec, "pool.name"), NULL);
    Slice *slice = g_new(Slice, 1);
    *slice = (Slice){field_intern(object, "metadata.name"), intern(pool),
                     field_integer(spec, "pool.generation", 0),
                     field_integer(spec, "pool.resourceSliceCount", 1)};
    const json_t *devices = field_at(spec, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++)
        add_device(slice, spec, json_array_get(devices, i));
    return slice;
}

void slice_destroy(Slice *slice)
{
    if (!slice)
        return;
    intern_release(slice->name);
    intern_release(slice->pool);
    list_destroy(slice->devices);
    g_free(slice);
}

/* ---- Selectors ---- */

static bool passes(Device *device, const DeviceSelector *selector, GError **error)
{
    if (!device->verdicts)
        device->verdicts =
            g_hash_table_new_full(NULL, NULL, (GDestroyNotify)g_ref_string_release, NULL);
    void *known;
    if (g_hash_table_lookup_extended(device->verdicts, selector->text, NULL, &known))
        return known;
    GError *fault = NULL;
    bool verdict = cel_matches(selector->cel, &device->facts, &fault);
    if (fault) {
        g_propagate_error(error, fault);
        return false;
    }
    if (g_hash_table_size(device->verdicts) >= MOST_VERDICTS)
        g_hash_table_remove_all(device->verdicts);
    g_hash_table_insert(device->verdicts, (char *)intern(selector->text), GINT_TO_POINTER(verdict));
    return verdict;
}

bool device_passes(Device *device, const GArray *selectors, GError **error)
{
    for (guint i = 0; selectors && i < selectors->len; i++)
        if (!passes(device, &g_array_index(selectors, DeviceSelector, i), error)) {
            g_prefix_error(error, "selectors[%u] fails on the device %s: ", i, device->id);
            return false;
        }
    return true;
}
