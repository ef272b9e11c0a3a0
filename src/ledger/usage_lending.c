#include "ledger/usage_lending.h"

typedef struct {
    const char *team;
    int64_t owned_milli;
    int64_t lends_milli; /* at most */
    int64_t used_milli;
    int64_t lent; /* times milliseconds, like the next */
    int64_t unused;
} Owner;

typedef struct {
    Millis at;
    Owner *owner;
    int64_t milli;
} Change;

struct Lending {
    GArray *owners; /* the first stands for all who own nothing */
    GHashTable *by_team;
    GArray *changes;
    int64_t unowned_milli;
};

static Owner *owner_at(const Lending *lending, guint index)
{
    return &g_array_index(lending->owners, Owner, index);
}

Lending *lending_create(json_t *ownership)
{
    Lending *lending = g_new(Lending, 1);
    *lending = (Lending){
        .owners = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Owner)), 1),
        .by_team = g_hash_table_new(g_str_hash, g_str_equal),
        .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
        .unowned_milli = json_integer_value(json_object_get(ownership, "unowned")) * MILLI,
    };
    const char *team;
    json_t *holding;
    json_object_foreach(json_object_get(ownership, "teams"), team, holding) {
        Owner owner = {team, json_integer_value(json_object_get(holding, "owned")) * MILLI,
                       json_integer_value(json_object_get(holding, "lends_milli"))};
        g_hash_table_insert(lending->by_team, (char *)team, GUINT_TO_POINTER(lending->owners->len));
        g_array_append_val(lending->owners, owner);
    }
    return lending;
}

void lending_destroy(Lending *lending)
{
    g_array_unref(lending->owners);
    g_hash_table_unref(lending->by_team);
    g_array_unref(lending->changes);
    g_free(lending);
}

void lending_add_use(Lending *lending, const char *team, int64_t gpu_milli, Millis from,
                     Millis until)
{
    Owner *owner = owner_at(lending, GPOINTER_TO_UINT(g_hash_table_lookup(lending->by_team, team)));
    Change changes[] = {{from, owner, gpu_milli}, {until, owner, -gpu_milli}};
    g_array_append_vals(lending->changes, changes, G_N_ELEMENTS(changes));
}

static int64_t unused_milli(const Owner *owner)
{
    return MAX(owner->owned_milli - owner->used_milli, 0);
}

static int64_t offered_milli(const Owner *owner)
{
    return MIN(unused_milli(owner), owner->lends_milli);
}

static void let_time_pass(Lending *lending, Millis length)
{
    int64_t wanted = -lending->unowned_milli;
    int64_t offered = 0;
    for (guint i = 0; i < lending->owners->len; i++) {
        Owner *owner = owner_at(lending, i);
        wanted += MAX(owner->used_milli - owner->owned_milli, 0);
        offered += offered_milli(owner);
        owner->unused += unused_milli(owner) * length;
    }
    wanted = MIN(wanted, offered);
    /* Each takes its part of what is left, so that rounding loses nothing. */
    for (guint i = 0; wanted > 0 && offered > 0; i++) {
        Owner *owner = owner_at(lending, i);
        int64_t part = wanted * offered_milli(owner) / offered;
        owner->lent += part * length;
        wanted -= part;
        offered -= offered_milli(owner);
    }
}

static int compare_changes(const void *a, const void *b)
{
    Millis first = ((const Change *)a)->at;
    Millis second = ((const Change *)b)->at;
    return (first > second) - (first < second);
}

void lending_count(Lending *lending, Millis from, Millis until, UsageShare base, UsageVisitor visit,
                   void *context)
{
    g_array_sort(lending->changes, compare_changes);
    Millis reached = from;
    for (guint i = 0; i < lending->changes->len; i++) {
        const Change *change = &g_array_index(lending->changes, Change, i);
        if (change->at > reached)
            let_time_pass(lending, change->at - reached);
        reached = change->at;
        change->owner->used_milli += change->milli;
    }
    let_time_pass(lending, until - reached);
    for (guint i = 1; i < lending->owners->len; i++) {
        const Owner *owner = owner_at(lending, i);
        base.team = owner->team;
        base.amounts[USAGE_OWNED] = owner->owned_milli * (until - from);
        base.amounts[USAGE_LENT] = owner->lent;
        base.amounts[USAGE_IDLE] = owner->unused - owner->lent;
        visit(context, &base);
    }
}
