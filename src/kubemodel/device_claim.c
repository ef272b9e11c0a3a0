#include "kubemodel/device_claim.h"

#include <string.h>

#include "kubemodel/node_terms.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OPTION_FIELDS "deviceClassName", "selectors", "allocationMode", "count"

/* The first stands. */
G_GNUC_PRINTF(2, 3) static void note_problem(char **problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*problem)
        *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

/* A field that we don't know may narrow what is asked for, so it can't be passed over. */
static void refuse_others(json_t *object, const char *const *known, const char *path,
                          char **problem)
{
    const char *key;
    const json_t *value;
    json_object_foreach(object, key, value) {
        bool is_unset = json_is_null(value) || json_is_false(value) ||
                        (json_is_array(value) && !json_array_size(value));
        if (!is_unset && !g_strv_contains(known, key))
            note_problem(problem, "%s.%.64s", path, key);
    }
}

static void clear_selector(void *item)
{
    DeviceSelector *selector = item;
    intern_release(selector->text);
    cel_destroy(selector->cel);
}

static GArray *read_selectors(const json_t *owner, const char *path, char **problem)
{
    GArray *selectors = NULL;
    size_t i;
    json_t *object;
    json_array_foreach(field_at(owner, "selectors"), i, object) {
        g_autofree char *place = g_strdup_printf("%s.selectors[%zu]", path, i);
        refuse_others(object, NAMES("cel"), place, problem);
        const char *text = field_text(object, "cel.expression");
        g_autoptr(GError) error = NULL;
        DeviceSelector selector = {.cel = cel_compile(text ? text : "", &error)};
        if (!selector.cel) {
            note_problem(problem, "%s: %s", place, error->message);
            continue;
        }
        selector.text = intern(text);
        LIST_ADD(selectors, selector, clear_selector);
    }
    return selectors;
}

/* ---- What a claim asks for ---- */

static void clear_option(void *item)
{
    DeviceOption *option = item;
    intern_release(option->name);
    intern_release(option->class);
    list_destroy(option->selectors);
}

static void add_option(ClaimSpec *spec, DeviceRequest *request, json_t *object, const char *path)
{
    refuse_others(object, NAMES("name", OPTION_FIELDS), path, &spec->problem);
    g_autofree char *name = g_strjoin("/", request->name, field_text(object, "name"), NULL);
    DeviceOption option = {intern(name), field_intern(object, "deviceClassName"),
                           read_selectors(object, path, &spec->problem),
                           field_integer(object, "count", 1)};
    if (!option.class)
        note_problem(&spec->problem, "%s: it has no deviceClassName", path);
    if (field_is(object, "allocationMode", "All"))
        option.count = ALL_DEVICES;
    else if (field_text(object, "allocationMode") &&
             !field_is(object, "allocationMode", "ExactCount"))
        note_problem(&spec->problem, "%s.allocationMode", path);
    else if (option.count < 1 || option.count > MOST_DEVICES_PER_CLAIM)
        note_problem(&spec->problem, "%s.count: a claim holds 1 to %d devices", path,
                     MOST_DEVICES_PER_CLAIM);
    LIST_ADD(request->options, option, clear_option);
    spec->count_varies |= option.count == ALL_DEVICES ||
                          option.count != g_array_index(request->options, DeviceOption, 0).count;
}

static void clear_request(void *item)
{
    DeviceRequest *request = item;
    intern_release(request->name);
    list_destroy(request->options);
}

static void add_request(ClaimSpec *spec, json_t *object, size_t index)
{
    g_autofree char *path = g_strdup_printf("spec.devices.requests[%zu]", index);
    refuse_others(object, NAMES("name", "exactly", "firstAvailable"), path, &spec->problem);
    DeviceRequest request = {field_intern(object, "name")};
    size_t i;
    json_t *option;
    json_array_foreach(field_at(object, "firstAvailable"), i, option) {
        g_autofree char *place = g_strdup_printf("%s.firstAvailable[%zu]", path, i);
        add_option(spec, &request, option, place);
    }
    if (!request.options) {
        g_autofree char *place = g_strconcat(path, ".exactly", NULL);
        add_option(spec, &request, field_at(object, "exactly"), place);
    }
    LIST_ADD(spec->requests, request, clear_request);
}

static void clear_match(void *item)
{
    DeviceMatch *match = item;
    list_destroy(match->requests);
    intern_release(match->domain);
    intern_release(match->name);
}

static void add_match(ClaimSpec *spec, json_t *object, size_t index)
{
    g_autofree char *path = g_strdup_printf("spec.devices.constraints[%zu]", index);
    refuse_others(object, NAMES("requests", "matchAttribute"), path, &spec->problem);
    const char *attribute = field_text(object, "matchAttribute");
    const char *slash = attribute ? strchr(attribute, '/') : NULL;
    if (!slash) {
        note_problem(&spec->problem, "%s.matchAttribute", path);
        return;
    }
    g_autofree char *domain = g_strndup(attribute, slash - attribute);
    DeviceMatch match = {list_of_texts(field_at(object, "requests")), intern(domain),
                         intern(slash + 1)};
    LIST_ADD(spec->matches, match, clear_match);
}

static ClaimSpec *claim_spec_read(const json_t *object)
{
    ClaimSpec *spec = g_rc_box_new0(ClaimSpec);
    json_t *devices = field_at(object, "devices");
    refuse_others((json_t *)object, NAMES("devices"), "spec", &spec->problem);
    refuse_others(devices, NAMES("requests", "constraints", "config"), "spec.devices",
                  &spec->problem);
    size_t i;
    json_t *each;
    json_array_foreach(field_at(devices, "requests"), i, each)
        add_request(spec, each, i);
    json_array_foreach(field_at(devices, "constraints"), i, each)
        add_match(spec, each, i);
    spec->config = json_incref(field_at(devices, "config"));
    g_autofree char *digest = field_digest(devices, NAMES("requests", "constraints"));
    spec->digest = intern(digest);
    return spec;
}

ClaimSpec *claim_spec_ref(const ClaimSpec *spec)
{
    return g_rc_box_acquire((ClaimSpec *)spec);
}

static void clear_spec(void *item)
{
    ClaimSpec *spec = item;
    list_destroy(spec->requests);
    list_destroy(spec->matches);
    json_decref(spec->config);
    intern_release(spec->digest);
    g_free(spec->problem);
}

void claim_spec_unref(ClaimSpec *spec)
{
    g_rc_box_release_full(spec, clear_spec);
}

/* ---- Claims ---- */

DeviceClaim *device_claim_read(const json_t *object)
{
    const json_t *allocation = field_at(object, "status.allocation");
    DeviceClaim *claim = g_new(DeviceClaim, 1);
    *claim = (DeviceClaim){
        .namespace = field_intern(object, "metadata.namespace"),
        .name = field_intern(object, "metadata.name"),
        .uid = field_intern(object, "metadata.uid"),
        .owner_uid = field_intern(field_controller(object), "uid"),
        .resource_version = field_intern(object, "metadata.resourceVersion"),
        .finalizers = list_of_texts(field_at(object, "metadata.finalizers")),
        .is_deleted = field_text(object, "metadata.deletionTimestamp"),
        .spec = claim_spec_read(field_at(object, "spec")),
        .is_allocated = allocation,
        .nodes = node_terms_read(field_at(allocation, "nodeSelector")),
        .reserved_for = json_incref(field_at(object, "status.reservedFor")),
    };
    size_t i;
    const json_t *result;
    json_array_foreach(field_at(allocation, "devices.results"), i, result) {
        const char *id = device_id(field_text(result, "driver"), field_text(result, "pool"),
                                   field_text(result, "device"));
        /* A monitor's access takes the device from nobody. */
        if (!json_is_true(field_at(result, "adminAccess")) && !list_has_text(claim->devices, id))
            list_add_text(&claim->devices, id);
        intern_release(id);
    }
    return claim;
}

void device_claim_destroy(DeviceClaim *claim)
{
    if (!claim)
        return;
    const char *interned[] = {claim->namespace, claim->name, claim->uid, claim->owner_uid,
                              claim->resource_version};
    for (size_t i = 0; i < G_N_ELEMENTS(interned); i++)
        intern_release(interned[i]);
    list_destroy(claim->finalizers);
    claim_spec_unref(claim->spec);
    list_destroy(claim->devices);
    list_destroy(claim->nodes);
    json_decref(claim->reserved_for);
    g_free(claim);
}

bool device_claim_is_protected(const DeviceClaim *claim)
{
    EACH_ITEM(const char *, finalizer, claim->finalizers)
        if (strcmp(*finalizer, CLAIM_FINALIZER) == 0)
            return true;
    return false;
}

bool device_claim_is_reserved_for(const DeviceClaim *claim, const char *uid)
{
    for (size_t i = 0; i < json_array_size(claim->reserved_for); i++)
        if (field_is(json_array_get(claim->reserved_for, i), "uid", uid))
            return true;
    return false;
}

/* ---- Classes ---- */

DeviceClass *device_class_read(const json_t *object)
{
    json_t *spec = field_at(object, "spec");
    DeviceClass *class = g_new0(DeviceClass, 1);
    refuse_others(spec, NAMES("selectors", "config", "extendedResourceName"), "spec",
                  &class->problem);
    class->selectors = read_selectors(spec, "spec", &class->problem);
    class->config = json_incref(field_at(spec, "config"));
    return class;
}

void device_class_destroy(DeviceClass *class)
{
    if (!class)
        return;
    list_destroy(class->selectors);
    json_decref(class->config);
    g_free(class->problem);
    g_free(class);
}
