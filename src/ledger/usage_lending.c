#include "ledger/usage_lending.h"

#include "policy/stakes.h"

typedef struct {
    const char *team;
    int64_t lent; /* times milliseconds, like the next */
    int64_t unused;
} Owner;

typedef struct {
    Millis at;
    Stake *stake;
    int64_t milli;
} Change;

struct Lending {
    GArray *owners; /* the first stands for all who own nothing */
    GArray *stakes; /* of the same */
    GHashTable *by_team;
    GArray *changes;
    int64_t unowned_milli;
};

static Owner *owner_at(const Lending *lending, guint index)
{
    return &g_array_index(lending->owners, Owner, index);
}

static Stake *stake_at(const Lending *lending, guint index)
{
    return &g_array_index(lending->stakes, Stake, index);
}

Lending *lending_create(json_t *ownership)
{
    Lending *lending = g_new(Lending, 1);
    *lending = (Lending){
        .owners = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Owner)), 1),
        .stakes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Stake)), 1),
        .by_team = g_hash_table_new(g_str_hash, g_str_equal),
        .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
        .unowned_milli = json_integer_value(json_object_get(ownership, "unowned")) * MILLI,
    };
    const char *team;
    json_t *holding;
    json_object_foreach(json_object_get(ownership, "teams"), team, holding) {
        Owner owner = {team};
        Stake stake = {json_integer_value(json_object_get(holding, "owned")) * MILLI,
                       json_integer_value(json_object_get(holding, "lends_milli"))};
        g_hash_table_insert(lending->by_team, (char *)team, GUINT_TO_POINTER(lending->owners->len));
        g_array_append_val(lending->owners, owner);
        g_array_append_val(lending->stakes, stake);
    }
    return lending;
}

void lending_destroy(Lending *lending)
{
    g_array_unref(lending->owners);
    g_array_unref(lending->stakes);
    g_hash_table_unref(lending->by_team);
    g_array_unref(lending->changes);
    g_free(lending);
}

void lending_add_use(Lending *lending, const char *team, int64_t gpu_milli, Millis from,
                     Millis until)
{
    Stake *stake = stake_at(lending, GPOINTER_TO_UINT(g_hash_table_lookup(lending->by_team, team)));
    Change changes[] = {{from, stake, gpu_milli}, {until, stake, -gpu_milli}};
    g_array_append_vals(lending->changes, changes, G_N_ELEMENTS(changes));
}

static void let_time_pass(Lending *lending, Millis length)
{
    stakes_settle(stake_at(lending, 0), lending->stakes->len, lending->unowned_milli);
    for (guint i = 0; i < lending->owners->len; i++) {
        owner_at(lending, i)->unused += stake_unused_milli(stake_at(lending, i)) * length;
        owner_at(lending, i)->lent += stake_at(lending, i)->lent_milli * length;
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
        change->stake->used_milli += change->milli;
    }
    let_time_pass(lending, until - reached);
    for (guint i = 1; i < lending->owners->len; i++) {
        const Owner *owner = owner_at(lending, i);
        base.team = owner->team;
        base.amounts[USAGE_OWNED] = stake_at(lending, i)->owned_milli * (until - from);
        base.amounts[USAGE_LENT] = owner->lent;
        base.amounts[USAGE_IDLE] = owner->unused - owner->lent;
        visit(context, &base);
    }
}
