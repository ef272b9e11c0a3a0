#include "local/confinement.h"

typedef struct {
    Cgroup *cgroup;
    CgroupLimits limits;
    ProcessId supervisor;
} Entry;

struct Confinement {
    GArray *entries;
    bool is_under_way;
    bool has_worked;
    void (*done)(void *, const GError *); /* NULL once destroyed, while it is under way */
    void *context;
};

static void entry_clear(void *item)
{
    Entry *entry = item;
    cgroup_unref(entry->cgroup);
    g_clear_pointer(&entry->limits.denied, g_array_unref);
}

Confinement *confinement_create(void)
{
    Confinement *confinement = g_new(Confinement, 1);
    *confinement = (Confinement){g_array_new(FALSE, FALSE, sizeof(Entry))};
    g_array_set_clear_func(confinement->entries, entry_clear);
    return confinement;
}

void confinement_destroy(Confinement *confinement)
{
    if (!confinement)
        return;
    confinement->done = NULL;
    if (confinement->is_under_way)
        return;
    g_array_unref(confinement->entries);
    g_free(confinement);
}

void confinement_add(Confinement *confinement, Cgroup *cgroup, CgroupLimits limits,
                     ProcessId supervisor)
{
    Entry entry = {cgroup, limits, supervisor};
    g_array_append_val(confinement->entries, entry);
}

bool confinement_apply(const Confinement *confinement, GError **error)
{
    for (guint i = 0; i < confinement->entries->len; i++) {
        const Entry *entry = &g_array_index(confinement->entries, Entry, i);
        if (!cgroup_create(entry->cgroup, entry->limits, error) ||
            !cgroup_enter(entry->cgroup, entry->supervisor, error)) {
            cgroup_remove(entry->cgroup);
            return false;
        }
    }
    return true;
}

static void attempt(void *context)
{
    Confinement *confinement = context;
    confinement->has_worked = confinement_apply(confinement, NULL);
}

/* A failure counts only if it happens again here, where a shortage that caused it is still there
 * for `done` to see. */
static void conclude(void *context)
{
    Confinement *confinement = context;
    confinement->is_under_way = false;
    if (!confinement->done) {
        confinement_destroy(confinement);
        return;
    }
    g_autoptr(GError) error = NULL;
    if (!confinement->has_worked)
        confinement_apply(confinement, &error);
    confinement->done(confinement->context, error);
}

void confinement_start(Confinement *confinement, Workers *workers,
                       void (*done)(void *, const GError *), void *context)
{
    confinement->is_under_way = true;
    confinement->done = done;
    confinement->context = context;
    workers_run(workers, attempt, conclude, confinement);
}
