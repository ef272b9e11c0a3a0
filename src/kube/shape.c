#include "kube/shape.h"

#include "kubemodel/mirror.h"

/* More than a node can have is refused all the same, without a place being built for each. */
static PodSet set_of(const Member *member)
{
    const KubePod *pod = member->pod;
    Resources each = {MIN(pod->gpus, MOST_GPUS_PER_NODE + 1) * MILLI, pod->cpu_milli,
                      pod->memory_mib};
    return (PodSet){1, each, member->constraint};
}

/* Those of the first list that the second has too, or NULL. */
static const char *common_resources(const char *first, const char *second)
{
    g_auto(GStrv) wanted = g_strsplit(first, "|", -1);
    g_auto(GStrv) accepted = g_strsplit(second, "|", -1);
    g_autoptr(GString) common = g_string_new(NULL);
    for (char **name = wanted; *name; name++)
        if (g_strv_contains((const char *const *)accepted, *name))
            g_string_append_printf(common, "%s%s", common->len ? "|" : "", *name);
    return common->len ? g_intern_string(common->str) : NULL;
}

/* GPUs that a pod only shares must be of the job's kind too, as their charge may pass to it. */
bool shape_add_up(Record *seen, const GPtrArray *members, guint count)
{
    bool agree = true;
    const char *common = NULL;
    for (guint i = 0; i < count; i++) {
        const KubePod *pod = member_pod_at(members, i);
        seen->gpu_milli += set_of(members->pdata[i]).each.gpu_milli;
        seen->demand.never_preempts |= pod->never_preempts;
        const char *resource =
            g_intern_string(pod->gpus ? pod->gpu_resource : mirror_pod_held_kind(pod));
        seen->demand.is_ranked |= pod->ranks_gpus;
        if (resource && common && resource != common) {
            resource = common_resources(common, resource);
            agree &= resource != NULL;
        }
        if (resource)
            common = resource;
    }
    seen->demand.resource = seen->gpu_milli ? common : NULL;
    return agree;
}

static int compare_sets(PodSet a, PodSet b)
{
    const int64_t first[] = {a.each.gpu_milli, a.each.cpu_milli, a.each.memory_mib, a.constraint};
    const int64_t second[] = {b.each.gpu_milli, b.each.cpu_milli, b.each.memory_mib, b.constraint};
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

static int compare_members(const void *left, const void *right, void *context G_GNUC_UNUSED)
{
    return compare_sets(set_of(*(Member *const *)left), set_of(*(Member *const *)right));
}

void shape_sort(GPtrArray *members, guint count)
{
    g_qsort_with_data(members->pdata, (int)count, sizeof(void *), compare_members, NULL);
}

GArray *shape_sets(const GPtrArray *members, guint count)
{
    GArray *sets = g_array_new(FALSE, FALSE, sizeof(PodSet));
    for (guint i = 0; i < count; i++) {
        PodSet set = set_of(members->pdata[i]);
        PodSet *last = sets->len ? &g_array_index(sets, PodSet, sets->len - 1) : NULL;
        if (last && !compare_sets(*last, set))
            last->count++;
        else
            g_array_append_val(sets, set);
    }
    return sets;
}
