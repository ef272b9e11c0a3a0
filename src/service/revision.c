#include "service/revision.h"

static bool same_resources(Resources a, Resources b)
{
    return a.gpu_milli == b.gpu_milli && a.cpu_milli == b.cpu_milli &&
           a.memory_mib == b.memory_mib && a.alone == b.alone;
}

static bool same_sets(const GArray *a, const GArray *b, bool with_constraints)
{
    if (!a || !b || a->len != b->len)
        return a == b;
    for (guint i = 0; i < a->len; i++) {
        const PodSet *first = &g_array_index(a, PodSet, i);
        const PodSet *second = &g_array_index(b, PodSet, i);
        if (first->count != second->count || !same_resources(first->each, second->each) ||
            (with_constraints && first->constraint != second->constraint))
            return false;
    }
    return true;
}

static bool has_many_pods(const GArray *sets)
{
    return sets && (sets->len > 1 || (sets->len && g_array_index(sets, PodSet, 0).count > 1));
}

static bool same_nodes(const GArray *a, const GArray *b)
{
    for (guint i = 0; i < a->len && a->len == b->len; i++)
        if (!g_str_equal(g_array_index(a, RecordReplica, i).node,
                         g_array_index(b, RecordReplica, i).node))
            return false;
    return a->len == b->len;
}

static bool same_demand(const Demand *a, const Demand *b, bool is_placed)
{
    return same_sets(a->sets, b->sets, !is_placed) && a->is_heir == b->is_heir &&
           (is_placed || (a->resource == b->resource && a->is_ranked == b->is_ranked &&
                          a->never_preempts == b->never_preempts && a->together == b->together &&
                          a->topology == b->topology && a->hold_code == b->hold_code &&
                          g_strcmp0(a->hold, b->hold) == 0));
}

/* Each returns whether the field has changed. */
static bool take_text(char **field, char **seen)
{
    bool differs = g_strcmp0(*field, *seen) != 0;
    g_free(*field);
    *field = g_steal_pointer(seen);
    return differs;
}

static bool take_number(int64_t *field, int64_t seen)
{
    bool differs = *field != seen;
    *field = seen;
    return differs;
}

static bool take_terms(Record *record, Record *seen)
{
    bool differs = take_text(&record->team, &seen->team);
    differs |= take_text(&record->user, &seen->user);
    differs |= take_text(&record->models, &seen->models);
    differs |= take_number(&record->gpu_memory_mib, seen->gpu_memory_mib);
    differs |= take_number(&record->time_limit, seen->time_limit);
    differs |= take_number(&record->grace, seen->grace);
    differs |= take_number(&record->core, seen->core);
    differs |= record->exclusive != seen->exclusive;
    record->exclusive = seen->exclusive;
    return differs;
}

static bool take_nodes(Record *record, Record *seen)
{
    if (!record_has_gpus(record) || same_nodes(record->replicas, seen->replicas))
        return false;
    g_array_unref(record->replicas);
    record->replicas = g_array_ref(seen->replicas);
    return true;
}

static bool take_bookkeeping(Record *record, Record *seen)
{
    bool differs = record->retry != seen->retry || record->unmanaged != seen->unmanaged;
    record->retry = seen->retry;
    record->unmanaged = seen->unmanaged;
    differs |= take_text(&record->name, &seen->name);
    differs |= take_text(&record->handle, &seen->handle);
    return differs;
}

Revision revision_apply(Record *record, Record *seen)
{
    bool has_new_terms = take_terms(record, seen);
    bool has_new_size = take_number(&record->gpu_milli, seen->gpu_milli);
    bool is_queued = !record_has_gpus(record) && !seen->demand.hold;
    Revision revision = {
        .rank = record->class != seen->class || record->priority != seen->priority,
        .costly = record->demand.costly != seen->demand.costly,
        .shape = take_nodes(record, seen) || has_new_terms || has_new_size,
    };
    /* A gang's size counts once it is whole, and not for each pod that comes or goes. */
    bool is_newly_whole = record->demand.hold && has_many_pods(seen->demand.sets);
    revision.asked =
        revision.rank || has_new_terms || (is_queued && (has_new_size || is_newly_whole));
    revision.stored = take_bookkeeping(record, seen) || revision.rank || revision.shape;
    revision.shape |= !same_demand(&record->demand, &seen->demand, record_has_gpus(record));
    record->class = seen->class;
    record->priority = seen->priority;
    Demand old = record->demand;
    record->demand = seen->demand;
    seen->demand = old;
    return revision;
}
