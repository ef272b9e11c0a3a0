#include "service/spec.h"

#include "policy/terms.h"

void spec_set_sets(Spec *spec, GArray *sets)
{
    g_clear_pointer(&spec->sets, g_array_unref);
    spec->sets = sets;
    spec->job.sets = (const PodSet *)(void *)sets->data;
    spec->job.set_count = sets->len;
}

void spec_set_pools(Spec *spec, GArray *pools)
{
    g_clear_pointer(&spec->pools, g_array_unref);
    spec->pools = pools;
    spec->job.pools = (const PoolId *)(void *)pools->data;
    spec->job.pool_count = pools->len;
}

static GArray *sets_of(const Record *record)
{
    GArray *sets = g_array_new(FALSE, FALSE, sizeof(PodSet));
    PodSet only = {
        .count = record_process_count(record),
        .each = {record_milli_per_process(record), record->cpu_milli, record->memory_mib}};
    if (record->demand.sets)
        g_array_append_vals(sets, record->demand.sets->data, record->demand.sets->len);
    else
        g_array_append_val(sets, only);
    for (guint i = 0; i < sets->len; i++) {
        Resources *each = &g_array_index(sets, PodSet, i).each;
        /* A gang's launcher, which has no GPU, needs no node of its own. */
        each->alone = record->exclusive && (each->gpu_milli || !record->gpu_milli);
    }
    return sets;
}

static Topology topology_of(const Record *record, const Policy *policy)
{
    const char *name = record->demand.topology;
    int32_t level = name ? policy_find_level(policy, name, NULL) : NO_ID;
    return level == NO_ID ? (Topology){TOGETHER_ANYWHERE}
                          : (Topology){record->demand.together, level};
}

/* A job may have its priority from an earlier policy, and would preempt with it. */
int32_t spec_priority(const Record *record, const Policy *policy)
{
    return policy->path ? record->priority : 0;
}

Spec *spec_create(const Record *record, TeamId team, Catalog *catalog)
{
    Spec *spec = g_new0(Spec, 1);
    spec->job = (JobSpec){
        .id = record->id,
        .team = team,
        .user = catalog_user(catalog, record->user),
        .class = record_class(record),
        .priority = spec_priority(record, catalog_policy(catalog)),
        .submitted_at = record->submitted_at,
        .time_limit = record->time_limit,
        .pools_are_equal = !record->models && !record->demand.is_ranked,
        .is_heir = record->demand.is_heir,
        .never_preempts = record->demand.never_preempts,
        .grace = record->grace ? terms_grace(catalog_policy(catalog), record->grace) : 0,
        .topology = topology_of(record, catalog_policy(catalog)),
        .lost_ms = record->lost_ms,
        .notices = record->notices,
        .is_extra = record->core != NO_ID,
        .core = record->core,
    };
    spec_set_sets(spec, sets_of(record));
    return spec;
}

void spec_destroy(Spec *spec)
{
    if (!spec)
        return;
    g_clear_pointer(&spec->pools, g_array_unref);
    g_array_unref(spec->sets);
    g_free(spec);
}

/* The first of the names under which the pool is offered, or NO_ID. */
static int rank_pool(PoolId pool, char *const *names, const Inventory *inventory)
{
    for (int rank = 0; names[rank]; rank++)
        if (inventory_offers(inventory, g_intern_string(names[rank]), pool))
            return rank;
    return NO_ID;
}

/* The order of the job's models, if it names any, comes before that of its resources. */
static bool keep_resource(GArray *pools, const Record *record, const Inventory *inventory,
                          GError **error)
{
    const char *resource = record->demand.resource;
    if (!resource)
        return true;
    g_auto(GStrv) names = g_strsplit(resource, "|", -1);
    g_autoptr(GArray) all = g_array_copy(pools);
    g_array_set_size(pools, 0);
    int last = record->models ? 0 : (int)g_strv_length(names) - 1;
    for (int wanted = 0; wanted <= last; wanted++)
        for (guint i = 0; i < all->len; i++)
            if (MIN(rank_pool(g_array_index(all, PoolId, i), names, inventory), last) == wanted)
                g_array_append_val(pools, g_array_index(all, PoolId, i));
    return pools->len || error_set(error, ERROR_INPUT, "no node offers %s%s", resource,
                                   record->models ? " of a model that it accepts" : "");
}

GArray *spec_find_pools(const Record *record, const Catalog *catalog, const Inventory *inventory,
                        GError **error)
{
    g_autoptr(GArray) pools =
        catalog_choose_pools(catalog, record->models, record->gpu_memory_mib, error);
    return pools && keep_resource(pools, record, inventory, error) ? g_steal_pointer(&pools) : NULL;
}
