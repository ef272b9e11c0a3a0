#include "kubemodel/constraints.h"

#include "kubemodel/census.h"
#include "kubemodel/dra.h"

struct Constraints {
    GHashTable *by_key;
    GHashTable *by_signature;
    GPtrArray *repelling;
    size_t sociable_count;
    int32_t last_key;
    GHashTable *watched; /* from label key to the number of its watchers */
    bool stale;
};

static void destroy_constraint(void *item)
{
    Constraint *constraint = item;
    g_free(constraint->signature);
    kube_pod_unref(constraint->pod);
    labels_destroy(constraint->labels);
    census_destroy(constraint->census);
    g_free(constraint);
}

Constraints *constraints_create(void)
{
    Constraints *constraints = g_new0(Constraints, 1);
    constraints->by_key = g_hash_table_new_full(NULL, NULL, NULL, destroy_constraint);
    constraints->by_signature = g_hash_table_new(g_str_hash, g_str_equal);
    constraints->repelling = g_ptr_array_new();
    constraints->watched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return constraints;
}

void constraints_destroy(Constraints *constraints)
{
    if (!constraints)
        return;
    g_hash_table_unref(constraints->by_signature);
    g_hash_table_unref(constraints->by_key);
    g_ptr_array_unref(constraints->repelling);
    g_hash_table_unref(constraints->watched);
    g_free(constraints);
}

Constraint *constraints_find(const Constraints *constraints, int32_t key)
{
    return g_hash_table_lookup(constraints->by_key, GINT_TO_POINTER(key));
}

const GPtrArray *constraints_repelling(const Constraints *constraints)
{
    return constraints->repelling;
}

bool constraints_any_sociable(const Constraints *constraints)
{
    return constraints->sociable_count > 0;
}

static void watch_term(Constraints *constraints, const PodTerm *term, int change)
{
    if (!term->pods)
        return;
    EACH_ITEM(const Requirement, requirement, term->pods->requirements) {
        int watchers = GPOINTER_TO_INT(g_hash_table_lookup(constraints->watched, requirement->key));
        constraints->stale = constraints->stale || !watchers;
        if (watchers + change)
            g_hash_table_insert(constraints->watched, g_strdup(requirement->key),
                                GINT_TO_POINTER(watchers + change));
        else
            g_hash_table_remove(constraints->watched, requirement->key);
    }
}

void constraints_watch(Constraints *constraints, const KubePod *pod, int change)
{
    EACH_ITEM(const PodTerm, term, pod->needs->affinity)
        watch_term(constraints, term, change);
    EACH_ITEM(const PodTerm, term, pod->needs->anti_affinity)
        watch_term(constraints, term, change);
    EACH_ITEM(const Spread, spread, pod->needs->spreads)
        watch_term(constraints, &spread->term, change);
}

bool constraints_take_stale(Constraints *constraints)
{
    bool stale = constraints->stale;
    constraints->stale = false;
    return stale;
}

static char *sign(const KubePod *pod, const Labels *labels)
{
    GString *text = g_string_new(pod->needs->signature);
    if (pod->devices)
        g_string_append(text, pod->devices->signature);
    for (size_t i = 0; i < labels_count(labels); i++)
        g_string_append_printf(text, "\nlabel %s %s", labels->items[i].key, labels->items[i].value);
    return g_string_free(text, false);
}

static bool is_sociable(const KubePod *pod)
{
    return pod->needs->affinity || pod->needs->spreads;
}

static Constraint *add_constraint(Mirror *mirror, const KubePod *pod, char *signature)
{
    Constraints *constraints = mirror->constraints;
    do
        constraints->last_key = constraints->last_key % G_MAXINT32 + 1;
    while (constraints_find(constraints, constraints->last_key));
    Constraint *constraint = g_new(Constraint, 1);
    *constraint = (Constraint){constraints->last_key, 0, signature, kube_pod_ref(pod),
                               labels_pick(pod->labels, constraints->watched)};
    g_hash_table_insert(constraints->by_key, GINT_TO_POINTER(constraint->key), constraint);
    g_hash_table_insert(constraints->by_signature, signature, constraint);
    constraints_watch(constraints, pod, +1);
    constraints->sociable_count += is_sociable(pod);
    if (pod->needs->anti_affinity) {
        g_ptr_array_add(constraints->repelling, constraint);
        mirror->generation++;
    }
    return constraint;
}

int32_t mirror_take_constraint(Mirror *mirror, const KubePod *pod)
{
    g_assert(!pod->node_name);
    Constraints *constraints = mirror->constraints;
    /* Its own terms count even if this version of the pod is not the mirror's. */
    constraints_watch(constraints, pod, +1);
    Labels *labels = labels_pick(pod->labels, constraints->watched);
    g_autofree char *signature = sign(pod, labels);
    labels_destroy(labels);
    Constraint *constraint = g_hash_table_lookup(constraints->by_signature, signature);
    if (!constraint)
        constraint = add_constraint(mirror, pod, g_steal_pointer(&signature));
    constraints_watch(constraints, pod, -1);
    constraint->references++;
    return constraint->key;
}

void mirror_release_constraint(Mirror *mirror, int32_t key)
{
    if (!key)
        return;
    Constraints *constraints = mirror->constraints;
    Constraint *constraint = constraints_find(constraints, key);
    g_assert(constraint);
    if (--constraint->references)
        return;
    constraints_watch(constraints, constraint->pod, -1);
    constraints->sociable_count -= is_sociable(constraint->pod);
    if (constraint->pod->needs->anti_affinity)
        g_ptr_array_remove_fast(constraints->repelling, constraint);
    g_hash_table_remove(constraints->by_signature, constraint->signature);
    g_hash_table_remove(constraints->by_key, GINT_TO_POINTER(key));
}
