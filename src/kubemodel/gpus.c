/* Counts come from the node's resources, which the device plugin keeps true. Labels give only the
 * model and the memory, and any of them may be missing. */
#include "kubemodel/gpus.h"

#include <string.h>

#include "engine/types.h"
#include "kubemodel/amounts.h"

#define AMD_GPU "amd.com/gpu"
#define NVIDIA_GPU "nvidia.com/gpu"
#define NVIDIA_MIG "nvidia.com/mig-"
#define RENAMED ".shared" /* ends a time-sliced resource, if the plugin is told to rename it */
#define SHARED "-SHARED"  /* ends its product otherwise */

enum {
    MOST_MEMORY_GIB = 1 << 20
};

bool gpus_is_resource(const char *resource)
{
    return strcmp(resource, NVIDIA_GPU) == 0 || strcmp(resource, NVIDIA_GPU RENAMED) == 0 ||
           g_str_has_prefix(resource, NVIDIA_MIG) || strcmp(resource, AMD_GPU) == 0;
}

/* The label RESOURCE.NAME, unless it is empty. */
static const char *attribute(const Labels *labels, const char *resource, const char *name)
{
    g_autofree char *key = g_strconcat(resource, ".", name, NULL);
    const char *value = labels_get(labels, key);
    return value && *value ? value : NULL;
}

/* The number that `text` starts with, if `unit` follows it; otherwise 0. */
static int64_t number_before(const char *text, const char *unit, int64_t most)
{
    if (!text || !g_ascii_isdigit(*text))
        return 0;
    char *end;
    int64_t number = g_ascii_strtoll(text, &end, 10);
    return (*unit ? g_str_has_prefix(end, unit) : !*end) && number <= most ? number : 0;
}

static int64_t describe_amd(const Labels *labels, GString *model)
{
    const char *product = attribute(labels, AMD_GPU, "product-name");
    g_string_append(model, product ? product : "AMD-GPU");
    return number_before(attribute(labels, AMD_GPU, "vram"), "G", MOST_MEMORY_GIB) * 1024;
}

/* With no labels of its own, a MIG resource is described by its card and its profile, "1g.10gb". */
static int64_t describe_unlabelled(const Labels *labels, const char *resource, GString *model)
{
    const char *card = attribute(labels, NVIDIA_GPU, "product");
    g_string_append(model, card ? card : "NVIDIA-GPU");
    if (!g_str_has_prefix(resource, NVIDIA_MIG))
        return 0;
    if (g_str_has_suffix(model->str, SHARED))
        g_string_truncate(model, model->len - strlen(SHARED));
    const char *profile = resource + strlen(NVIDIA_MIG);
    g_string_append_printf(model, "-MIG-%s", profile);
    const char *size = strstr(profile, "g.");
    return size ? number_before(size + 2, "gb", MOST_MEMORY_GIB) * 1024 : 0;
}

static int64_t describe_nvidia(const Labels *labels, const char *resource, const GArray *offered,
                               GString *model)
{
    bool renamed = g_str_has_suffix(resource, RENAMED);
    g_autofree char *plain = g_strndup(resource, strlen(resource) - renamed * strlen(RENAMED));
    const char *product = attribute(labels, plain, "product");
    int64_t guessed_mib = product ? 0 : describe_unlabelled(labels, plain, model);
    g_string_append(model, product ? product : "");

    g_autofree char *twin = g_strconcat(plain, RENAMED, NULL);
    bool sliced = number_before(attribute(labels, plain, "replicas"), "", G_MAXINT32) > 1 &&
                  !amounts_get(offered, twin);
    if ((renamed || sliced) && !g_str_has_suffix(model->str, SHARED))
        g_string_append(model, SHARED);

    int64_t mib =
        number_before(attribute(labels, plain, "memory"), "", (int64_t)MOST_MEMORY_GIB * 1024);
    return mib ? mib : guessed_mib;
}

static bool has_model(const GArray *groups, const char *model)
{
    EACH_ITEM(const KubeGpus, group, groups)
        if (strcmp(group->model, model) == 0)
            return true;
    return false;
}

static void clear_group(void *item)
{
    KubeGpus *group = item;
    intern_release(group->resource);
    intern_release(group->model);
    intern_release(group->kind);
}

GArray *gpus_create(void)
{
    GArray *groups = g_array_new(false, false, sizeof(KubeGpus));
    g_array_set_clear_func(groups, clear_group);
    return groups;
}

void gpus_add(GArray *groups, KubeGpus group)
{
    group.resource = intern(group.resource);
    group.model = intern(group.model);
    group.kind = intern(group.kind);
    g_array_append_val(groups, group);
}

const KubeGpus *gpus_at(const GArray *groups, int32_t position)
{
    int64_t left = position;
    EACH_ITEM(const KubeGpus, group, groups) {
        if (left >= 0 && left < group->capacity)
            return group;
        left -= group->capacity;
    }
    return NULL;
}

GArray *gpus_describe(const Labels *labels, const GArray *capacity, const GArray *allocatable)
{
    g_autoptr(GArray) offered = NULL;
    amounts_raise(&offered, capacity);
    amounts_raise(&offered, allocatable);
    amounts_sort(offered);
    GArray *groups = gpus_create();
    int64_t room = MOST_GPUS_PER_NODE;
    EACH_ITEM(const Amount, each, offered) {
        if (!room || !gpus_is_resource(each->resource))
            continue;
        g_autoptr(GString) model = g_string_new(NULL);
        int64_t memory_mib = strcmp(each->resource, AMD_GPU) == 0
                                 ? describe_amd(labels, model)
                                 : describe_nvidia(labels, each->resource, offered, model);
        if (has_model(groups, model->str))
            g_string_append_printf(model, "-%s", strchr(each->resource, '/') + 1);
        int64_t count = MIN(each->amount, room);
        int64_t healthy = amounts_get(allocatable, each->resource);
        gpus_add(groups,
                 (KubeGpus){each->resource, model->str, memory_mib, count, MIN(healthy, count)});
        room -= count;
    }
    return groups;
}
