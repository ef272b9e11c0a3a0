#include "kube/shape.h"

/* More than a node can have is refused all the same, without a place being built for each. */
static PodSet set_of(const Member *member)
{
    const KubePod *pod = member->pod;
    Resources each = {MIN(pod->gpus, MOST_GPUS_PER_NODE + 1) * MILLI, pod->cpu_milli,
                      pod->memory_mib};
    return (PodSet){1, each, member->constraint};
}

bool shape_add_up(Record *seen, const GPtrArray *members, guint count)
{
    bool agree = true;
    for (guint i = 0; i < count; i++) {
        const KubePod *pod = member_pod_at(members, i);
        seen->gpu_milli += set_of(members->pdata[i]).each.gpu_milli;
        seen->demand.never_preempts |= pod->never_preempts;
        const char *resource = pod->gpus ? g_intern_string(pod->gpu_resource) : NULL;
        if (!seen->demand.resource)
            seen->demand.resource = resource;
        agree &= !resource || resource == seen->demand.resource;
    }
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
