/* The tables describe each constraint as far as we evaluate it. Whatever else is found there, such
 * as a field or an operator from a later Kubernetes, might forbid a node, so it stops the pod. */
#include "kubemodel/support.h"

#include <string.h>

#include "kubemodel/field.h"

typedef enum {
    FORM_TEXT,
    FORM_INTEGER,
    FORM_TEXTS,
    FORM_MAP, /* of texts */
    FORM_OBJECT,
    FORM_OBJECTS,
    FORM_IGNORED,
} Form;

/* A table of them ends with one that has no name. */
typedef struct Member {
    const char *name;
    Form form;
    bool required;
    const struct Member *members;
    const char *const *choices; /* of a text; ends with NULL */
} Member;

#define CHOICES(...) \
    .choices = (const char *const[]) \
    { \
        __VA_ARGS__, NULL \
    }
#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

static const Member label_expression[] = {
    {"key", .required = true},
    {"operator", CHOICES("In", "NotIn", "Exists", "DoesNotExist"), .required = true},
    {"values", FORM_TEXTS},
    {0},
};
static const Member label_selector[] = {
    {"matchLabels", FORM_MAP},
    {"matchExpressions", FORM_OBJECTS, .members = label_expression},
    {0},
};
static const Member node_expression[] = {
    {"key", .required = true},
    {"operator", CHOICES("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"), .required = true},
    {"values", FORM_TEXTS},
    {0},
};
static const Member node_field[] = {
    {"key", CHOICES("metadata.name"), .required = true},
    {"operator", CHOICES("In", "NotIn"), .required = true},
    {"values", FORM_TEXTS},
    {0},
};
static const Member node_term[] = {
    {"matchExpressions", FORM_OBJECTS, .members = node_expression},
    {"matchFields", FORM_OBJECTS, .members = node_field},
    {0},
};
static const Member node_selector[] = {
    {"nodeSelectorTerms", FORM_OBJECTS, .members = node_term},
    {0},
};
static const Member node_affinity[] = {
    {REQUIRED, FORM_OBJECT, .members = node_selector},
    {PREFERRED, FORM_IGNORED},
    {0},
};
static const Member pod_term[] = {
    {"topologyKey", .required = true},
    {"labelSelector", FORM_OBJECT, .members = label_selector},
    {"namespaces", FORM_TEXTS},
    {"namespaceSelector", FORM_OBJECT, .members = label_selector},
    {"matchLabelKeys", FORM_IGNORED}, /* the API server merges both into labelSelector */
    {"mismatchLabelKeys", FORM_IGNORED},
    {0},
};
static const Member pod_affinity[] = {
    {REQUIRED, FORM_OBJECTS, .members = pod_term},
    {PREFERRED, FORM_IGNORED},
    {0},
};
static const Member affinity[] = {
    {"nodeAffinity", FORM_OBJECT, .members = node_affinity},
    {"podAffinity", FORM_OBJECT, .members = pod_affinity},
    {"podAntiAffinity", FORM_OBJECT, .members = pod_affinity},
    {0},
};
static const Member toleration[] = {
    {"key"},    {"operator", CHOICES("", "Equal", "Exists")}, {"value"},
    {"effect"}, {"tolerationSeconds", FORM_IGNORED},          {0},
};
static const Member spread[] = {
    {"topologyKey", .required = true},
    {"maxSkew", FORM_INTEGER, .required = true},
    {"whenUnsatisfiable", CHOICES("DoNotSchedule", "ScheduleAnyway"), .required = true},
    {"labelSelector", FORM_OBJECT, .members = label_selector},
    {"matchLabelKeys", FORM_TEXTS},
    {"minDomains", FORM_INTEGER},
    {"nodeAffinityPolicy", CHOICES("Honor", "Ignore")},
    {"nodeTaintsPolicy", CHOICES("Honor", "Ignore")},
    {0},
};
static const Member constraints[] = {
    {"nodeSelector", FORM_MAP},
    {"affinity", FORM_OBJECT, .members = affinity},
    {"tolerations", FORM_OBJECTS, .members = toleration},
    {"topologySpreadConstraints", FORM_OBJECTS, .members = spread},
    {0},
};

/* Each check that fails leaves `path` at the field that it objects to. */
static bool check_member(const json_t *object, const Member *member, GString *path);

static bool check_object(const json_t *object, const Member *members, GString *path)
{
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)object, name, value) {
        const Member *member = members;
        while (member->name && strcmp(member->name, name) != 0)
            member++;
        if (!member->name && !json_is_null(value)) {
            g_string_append_printf(path, ".%s", name);
            return false;
        }
    }
    bool valid = json_is_object(object);
    for (const Member *member = members; valid && member->name; member++)
        valid = check_member(object, member, path);
    return valid;
}

static bool check_array(const json_t *array, const Member *members, GString *path)
{
    size_t length = path->len;
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        g_string_append_printf(path, "[%zu]", i);
        if (members ? !check_object(item, members, path) : !json_is_string(item))
            return false;
        g_string_truncate(path, length);
    }
    return json_is_array(array);
}

static bool is_map_of_texts(const json_t *map)
{
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)map, key, value)
        if (!json_is_string(value))
            return false;
    return json_is_object(map);
}

static bool check_value(const json_t *value, const Member *member, GString *path)
{
    switch (member->form) {
    case FORM_TEXT:
        return json_is_string(value) &&
               (!member->choices || g_strv_contains(member->choices, json_string_value(value)));
    case FORM_INTEGER:
        return json_is_integer(value);
    case FORM_MAP:
        return is_map_of_texts(value);
    case FORM_OBJECT:
        return check_object(value, member->members, path);
    case FORM_TEXTS:
    case FORM_OBJECTS:
        return check_array(value, member->members, path);
    case FORM_IGNORED:
        break;
    }
    return true;
}

static bool check_member(const json_t *object, const Member *member, GString *path)
{
    const json_t *value = field_at(object, member->name);
    if (!value && !member->required)
        return true;
    size_t length = path->len;
    g_string_append_printf(path, ".%s", member->name);
    if (!check_value(value, member, path))
        return false;
    g_string_truncate(path, length);
    return true;
}

static char *unsupported_feature(const json_t *spec)
{
    static const char *const features[][2] = {
        {"schedulingGroup", "declare the gang with gpuaas.io/gang and gpuaas.io/gang-size"},
        {"workloadRef", "declare the gang with gpuaas.io/gang and gpuaas.io/gang-size"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        const json_t *value = field_at(spec, features[i][0]);
        if (value && (!json_is_array(value) || json_array_size(value)))
            return g_strdup_printf("gpuaas can't evaluate spec.%s; %s", features[i][0],
                                   features[i][1]);
    }
    return NULL;
}

/* Each of these has rules of its own for which pods may share a disk or a node. */
static char *unsupported_volume(const json_t *volumes)
{
    static const char *const disks[] = {"awsElasticBlockStore", "azureDisk", "cinder",
                                        "gcePersistentDisk",    "iscsi",     "rbd"};
    for (size_t i = 0; i < json_array_size(volumes); i++)
        for (size_t disk = 0; disk < G_N_ELEMENTS(disks); disk++)
            if (field_at(json_array_get(volumes, i), disks[disk]))
                return g_strdup_printf("gpuaas can't evaluate spec.volumes[%zu].%s; mount the "
                                       "disk through a PersistentVolumeClaim",
                                       i, disks[disk]);
    return NULL;
}

char *support_problem(const json_t *spec)
{
    g_autoptr(GString) path = g_string_new("spec");
    for (const Member *member = constraints; member->name; member++) {
        if (check_member(spec, member, path))
            continue;

        return g_strdup_printf("gpuaas can't evaluate %s; change or remove it", path->str);
    }
    char *problem = unsupported_feature(spec);
    return problem ? problem : unsupported_volume(field_at(spec, "volumes"));
}
