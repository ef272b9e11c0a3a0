#include "service/restore.h"

#include <inttypes.h>

#include "service/log.h"

static void restore_at(Engine *engine, const Record *record, const Spec *spec,
                       const Placement *placement)
{
    Run run = {
        .tier = record->tier,
        .placement = placement,
        .started_at = record->started_at,
        .saved_at = MAX(record->started_at, record->batch.saved_at),
        .deadline = record->deadline,
        .tier_is_claimed = record->demand.tier_is_claimed,
    };
    engine_restore(engine, &spec->job, &run);
}

/* A set for each replica, with no constraint. */
static GArray *split_sets(const GArray *sets)
{
    GArray *single = g_array_new(FALSE, FALSE, sizeof(PodSet));
    for (guint i = 0; i < sets->len; i++) {
        const PodSet *set = &g_array_index(sets, PodSet, i);
        PodSet one = {.count = 1, .each = set->each};
        for (int32_t n = 0; n < set->count; n++)
            g_array_append_val(single, one);
    }
    return single;
}

/* The positions of those of a replica's GPUs that the node still has, all in one pool: `*pool`, or
 * if that is NO_ID the first found. */
static GArray *find_remaining_gpus(const Inventory *inventory, NodeId node,
                                   const RecordReplica *replica, PoolId *pool)
{
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (guint i = 0; i < replica->gpus->len; i++) {
        const char *uuid = g_array_index(replica->gpus, RecordGpu, i).uuid;
        int32_t position = inventory_find_gpu(inventory, node, uuid);
        PoolId found = position == NO_ID ? NO_ID : inventory_gpu(inventory, node, position)->pool;
        if (found != NO_ID && (*pool == NO_ID || *pool == found)) {
            *pool = found;
            g_array_append_val(positions, position);
        }
    }
    return positions;
}

static void restore_processes(Engine *engine, const Inventory *inventory, const Record *record,
                              Spec *spec)
{
    GArray *sets = split_sets(spec->sets);
    g_assert(sets->len == record->replicas->len);
    g_autofree Placement *placement = g_new(Placement, sets->len);
    g_autoptr(GPtrArray) positions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    PoolId pool = NO_ID;
    for (guint i = 0; i < sets->len; i++) {
        const RecordReplica *replica = &g_array_index(record->replicas, RecordReplica, i);
        /* A server that has been renamed is still the first node. */
        NodeId node = MAX(inventory_find_node(inventory, replica->node), 0);
        GArray *gpus = find_remaining_gpus(inventory, node, replica, &pool);
        g_ptr_array_add(positions, gpus);
        if (gpus->len < replica->gpus->len)
            log_line("warning: job %" PRId64 " is left running, though %u of its GPUs are gone",
                     record->id, replica->gpus->len - gpus->len);
        g_array_index(sets, PodSet, i).each.gpu_milli = gpus->len * record_share_milli(record);
        placement[i] = (Placement){node, (const int32_t *)(void *)gpus->data, gpus->len};
    }
    spec_set_sets(spec, sets);
    restore_at(engine, record, spec, placement);
}

/* The kubelet chooses a pod's GPUs and doesn't say which, so any of the right kind will do. */
static void restore_pods(Engine *engine, const Inventory *inventory, const Record *record,
                         Spec *spec)
{
    GArray *sets = split_sets(spec->sets);
    GArray *pools = g_array_new(FALSE, FALSE, sizeof(PoolId));
    g_assert(sets->len == record->replicas->len);
    g_autofree Placement *placement = g_new0(Placement, sets->len);
    for (guint i = 0; i < sets->len; i++) {
        const char *name = g_array_index(record->replicas, RecordReplica, i).node;
        NodeId node = placement[i].node = inventory_find_node(inventory, name);
        PoolId pool = inventory_find_pool(inventory, node, record->demand.resource);
        Resources *each = &g_array_index(sets, PodSet, i).each;
        if (pool == NO_ID)
            each->gpu_milli = 0;
        if (each->gpu_milli &&
            (!pools->len || g_array_index(pools, PoolId, pools->len - 1) != pool))
            g_array_append_val(pools, pool);
    }
    spec_set_sets(spec, sets);
    spec_set_pools(spec, pools);
    restore_at(engine, record, spec, placement);
}

void restore_run(Engine *engine, const Inventory *inventory, const Record *record, Spec *spec)
{
    if (record->demand.sets)
        restore_pods(engine, inventory, record, spec);
    else
        restore_processes(engine, inventory, record, spec);
}
