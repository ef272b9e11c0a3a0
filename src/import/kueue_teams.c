#include "import/kueue_teams.h"

#include "base/quantity.h"
#include "base/text.h"
#include "import/kueue_flavors.h"
#include "import/notes.h"
#include "kubemodel/gpus.h"
#include "kubemodel/scalar.h"

#define ANY_MODEL ""

enum {
    BOUNDLESS_GPUS = 100000, /* Kueue has no word for "no quota", so people write a large number */
    MOST_GENERATIONS = 16,
};

/* What a member has of one model, in thousandths. */
typedef struct {
    bool is_listed;
    bool is_boundless; /* its own or a descendant's */
    int64_t owned;     /* with its descendants */
    int64_t borrows;
    int64_t lends;
} Quota;

/* A ClusterQueue or a cohort. */
typedef struct Member {
    char *team;
    const KueueObject *object; /* NULL for a cohort that is only named */
    struct Member *parent;
    Quota *quotas; /* for each model */
} Member;

/* An element of resourceGroups[].flavors[].resources[] that is for GPUs. */
typedef struct {
    Member *member;
    const KueueOffer *offer;
    const Value *value;
} Grant;

typedef struct {
    const KueueObjects *objects;
    const KueueOptions *options;
    GPtrArray *members; /* parents first */
    GHashTable *cohorts;
    GPtrArray *offers;
    GArray *grants;
    GPtrArray *models; /* each offer's, once */
} Tree;

static void destroy_member(void *element)
{
    Member *member = element;
    g_free(member->team);
    g_free(member->quotas);
    g_free(member);
}

static void destroy_offer(void *offer)
{
    g_free(((KueueOffer *)offer)->model);
    g_free(offer);
}

static bool is_queue(const Member *member)
{
    return member->object && member->object->kind == KUEUE_CLUSTER_QUEUE;
}

static Member *add_member(Tree *tree, char *team, const KueueObject *object, Member *parent)
{
    Member *member = g_new(Member, 1);
    *member = (Member){team, object, parent};
    g_ptr_array_add(tree->members, member);
    return member;
}

static Member *find_cohort(Tree *tree, const char *name, int generation, GError **error)
{
    Member *cohort = g_hash_table_lookup(tree->cohorts, name);
    if (cohort)
        return cohort;
    const KueueObject *object = kueue_objects_find(tree->objects, KUEUE_COHORT, name);
    const char *parent_name = object ? kueue_object_cohort(object) : NULL;
    if (parent_name && generation == MOST_GENERATIONS) {
        value_fail(object->value, error,
                   "the cohorts above %s form a circle, or are more than %d; remove a parent",
                   object->title, MOST_GENERATIONS);
        return NULL;
    }
    Member *parent = parent_name ? find_cohort(tree, parent_name, generation + 1, error) : NULL;
    if (parent_name && !parent)
        return NULL;
    /* No name in Kubernetes has an underscore. */
    bool is_taken = kueue_objects_find(tree->objects, KUEUE_CLUSTER_QUEUE, name);
    cohort = add_member(tree, g_strconcat(name, is_taken ? "_cohort" : "", NULL), object, parent);
    g_hash_table_insert(tree->cohorts, (char *)name, cohort);
    return cohort;
}

static bool add_members(Tree *tree, GError **error)
{
    const GPtrArray *queues = tree->objects->of_kind[KUEUE_CLUSTER_QUEUE];
    for (guint i = 0; i < queues->len; i++) {
        const KueueObject *queue = queues->pdata[i];
        const char *name = kueue_object_cohort(queue);
        Member *cohort = name ? find_cohort(tree, name, 1, error) : NULL;
        if (name && !cohort)
            return false;
        add_member(tree, g_strdup(queue->name), queue, cohort);
    }
    const GPtrArray *cohorts = tree->objects->of_kind[KUEUE_COHORT];
    for (guint i = 0; i < cohorts->len; i++)
        if (!find_cohort(tree, ((const KueueObject *)cohorts->pdata[i])->name, 1, error))
            return false;
    return true;
}

static const KueueOffer *find_offer(Tree *tree, const char *flavor, const char *resource)
{
    for (guint i = 0; i < tree->offers->len; i++) {
        const KueueOffer *offer = tree->offers->pdata[i];
        if (g_str_equal(offer->flavor, flavor) && g_str_equal(offer->resource, resource))
            return offer;
    }
    KueueOffer *offer = g_new(KueueOffer, 1);
    *offer = (KueueOffer){flavor, resource};
    g_ptr_array_add(tree->offers, offer);
    return offer;
}

static void add_grants(Tree *tree, Member *member, const Value *flavor)
{
    const Value *resources = value_at(flavor, "resources");
    for (size_t i = 0; i < resources->count; i++) {
        Grant grant = {member, .value = resources->entries[i].value};
        const char *resource = value_text_at(grant.value, "name", "");
        if (g_ptr_array_find_with_equal_func(tree->options->gpu_resources, resource, g_str_equal,
                                             NULL))
            resource = "nvidia.com/gpu";
        if (gpus_is_resource(resource)) {
            grant.offer = find_offer(tree, value_text_at(flavor, "name", ""), resource);
            g_array_append_val(tree->grants, grant);
        } else if (g_str_equal(resource, "cpu") || g_str_equal(resource, "memory")) {
            notes_add(tree->objects->notes, member->object->title,
                      "quotas of cpu and memory are dropped; a team owns its GPUs' share of them");
        } else {
            notes_add(tree->objects->notes, member->object->title,
                      "the quota of %.100s is dropped; if that is GPUs, give --gpu-resource",
                      resource);
        }
    }
}

static void collect_grants(Tree *tree, Member *member)
{
    const Value *groups =
        member->object ? value_at(member->object->value, "spec.resourceGroups") : NULL;
    for (size_t i = 0; groups && i < groups->count; i++) {
        const Value *flavors = value_at(groups->entries[i].value, "flavors");
        for (size_t j = 0; j < flavors->count; j++)
            add_grants(tree, member, flavors->entries[j].value);
    }
}

static bool check_options(const Tree *tree, GError **error)
{
    if (!tree->offers->len)
        return error_set(error, ERROR_INPUT,
                         "no ClusterQueue has a quota of nvidia.com/gpu, a MIG profile or "
                         "amd.com/gpu; if yours has another name, give --gpu-resource NAME");
    g_autofree const char **flavors = g_new0(const char *, tree->offers->len + 1);
    for (guint i = 0; i < tree->offers->len; i++)
        flavors[i] = ((const KueueOffer *)tree->offers->pdata[i])->flavor;
    g_autofree const char **named =
        (const char **)g_hash_table_get_keys_as_array(tree->options->models, NULL);
    for (const char **name = named; *name; name++) {
        if (!g_strv_contains(flavors, *name)) {
            g_autofree char *fix = text_suggest(*name, flavors);
            return error_set(error, ERROR_INPUT,
                             "--model: no flavor with GPUs is named '%.60s'; %s", *name, fix);
        }
    }
    return true;
}

static guint find_model(Tree *tree, const KueueOffer *offer)
{
    const char *model = offer->model ? offer->model : ANY_MODEL;
    guint index = tree->models->len;
    if (!g_ptr_array_find_with_equal_func(tree->models, model, g_str_equal, &index))
        g_ptr_array_add(tree->models, (char *)model);
    return index;
}

static void list_models(Tree *tree)
{
    for (guint i = 0; i < tree->offers->len; i++) {
        const KueueOffer *offer = tree->offers->pdata[i];
        g_autofree char *title = g_strconcat("ResourceFlavor ", offer->flavor, NULL);
        guint known = tree->models->len;
        if (find_model(tree, offer) < known)
            notes_add(tree->objects->notes, title,
                      "it means %s, as another flavor does, so their quotas are added up",
                      offer->model);
    }
}

static int64_t read_milli(const Value *map, const char *key, int64_t absent)
{
    int64_t milli = absent;
    const char *text = value_text_at(map, key, NULL);
    if (text)
        kube_quantity_parse(text, MILLI, &milli);
    return milli < BOUNDLESS_GPUS * MILLI ? milli : UNLIMITED;
}

static int64_t add_milli(int64_t a, int64_t b)
{
    return a == UNLIMITED || b == UNLIMITED ? UNLIMITED : a + b;
}

static void count_grant(Tree *tree, const Grant *grant)
{
    json_t *notes = tree->objects->notes;
    const char *title = grant->member->object->title;
    guint model = find_model(tree, grant->offer);
    int64_t nominal = read_milli(grant->value, "nominalQuota", 0);
    bool is_boundless = nominal == UNLIMITED;
    int64_t owned = is_boundless ? 0 : nominal - nominal % MILLI;
    if (is_boundless)
        notes_add(notes, title, "a quota of %d GPUs or more is taken as no guarantee and no limit",
                  BOUNDLESS_GPUS);
    else if (owned != nominal)
        notes_add(notes, title, "a guarantee is a whole number, so its quota is rounded down");
    if (nominal && !is_queue(grant->member))
        notes_add(notes, title,
                  "its members have first call on its own quota, but as borrowers, who may be "
                  "preempted; hand it down in their guarantees to make it theirs");
    Quota *quota = &grant->member->quotas[model];
    quota->is_listed = true;
    quota->borrows =
        add_milli(quota->borrows, read_milli(grant->value, "borrowingLimit", UNLIMITED));
    quota->lends = add_milli(quota->lends, read_milli(grant->value, "lendingLimit", UNLIMITED));
    for (Member *member = grant->member; member; member = member->parent) {
        member->quotas[model].owned += owned;
        member->quotas[model].is_boundless |= is_boundless;
    }
}

/* The top of a tree borrows nothing, and a queue only the flavors that it lists. */
static int64_t find_limit(const Member *member, const Quota *quota)
{
    if (quota->is_boundless)
        return UNLIMITED;
    if (!member->parent || (is_queue(member) && !quota->is_listed))
        return quota->owned;
    return quota->is_listed ? add_milli(quota->owned, quota->borrows) : UNLIMITED;
}

static int64_t find_lend_limit(const Member *member, const Quota *quota, bool is_only_tree)
{
    if (!member->parent)
        return is_only_tree || !quota->owned ? UNLIMITED : 0;
    return quota->is_listed && quota->lends < quota->owned ? quota->lends : UNLIMITED;
}

static void set_amount(json_t *team, const char *key, const char *model, int64_t milli)
{
    if (milli == UNLIMITED)
        return;
    if (g_str_equal(model, ANY_MODEL)) {
        json_object_set_new(team, key, json_milli(milli));
        return;
    }
    if (!json_object_get(team, key))
        json_object_set_new(team, key, json_object());
    json_object_set_new(json_object_get(team, key), model, json_milli(milli));
}

static void set_weight(const Tree *tree, const KueueObject *object, json_t *team)
{
    int64_t weight = read_milli(object->value, "spec.fairSharing.weight", MILLI);
    int64_t kept = CLAMP(weight, 1, BOUNDLESS_GPUS * MILLI);
    if (kept != weight)
        notes_add(tree->objects->notes, object->title, "its weight becomes %s",
                  quantity_milli(kept).text);
    if (kept != MILLI)
        json_object_set_new(team, "weight", json_milli(kept));
}

static json_t *describe_member(const Tree *tree, const Member *member, bool is_only_tree)
{
    json_t *team = json_object();
    const GPtrArray *models = tree->models;
    if (member->parent)
        json_object_set_new(team, "parent", json_text(member->parent->team));
    for (guint i = 0; i < models->len; i++)
        if (member->quotas[i].owned)
            set_amount(team, "guarantee", models->pdata[i], member->quotas[i].owned);
    for (guint i = 0; i < models->len; i++)
        set_amount(team, "limit", models->pdata[i], find_limit(member, &member->quotas[i]));
    for (guint i = 0; i < models->len; i++)
        set_amount(team, "lend_limit", models->pdata[i],
                   find_lend_limit(member, &member->quotas[i], is_only_tree));
    if (member->object)
        set_weight(tree, member->object, team);
    return team;
}

bool kueue_teams_build(const KueueObjects *objects, const KueueOptions *options, json_t *teams,
                       json_t *pools, GError **error)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(destroy_member);
    g_autoptr(GHashTable) cohorts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) offers = g_ptr_array_new_with_free_func(destroy_offer);
    g_autoptr(GArray) grants = g_array_new(FALSE, FALSE, sizeof(Grant));
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    Tree tree = {objects, options, members, cohorts, offers, grants, models};
    if (!add_members(&tree, error))
        return false;
    for (guint i = 0; i < members->len; i++)
        collect_grants(&tree, members->pdata[i]);
    if (!check_options(&tree, error))
        return false;
    kueue_flavors_name(objects, options, offers, pools);
    list_models(&tree);
    size_t roots = 0;
    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];
        member->quotas = g_new0(Quota, models->len);
        roots += !member->parent;
    }
    for (guint i = 0; i < grants->len; i++)
        count_grant(&tree, &g_array_index(grants, Grant, i));
    for (guint i = 0; i < members->len; i++) {
        const Member *member = members->pdata[i];
        json_object_set_new(teams, member->team, describe_member(&tree, member, roots == 1));
    }
    return true;
}
