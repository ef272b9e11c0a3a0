/* In order: what the user says, what the flavor's nodes have, its product label, the vendor if it
 * is that vendor's only flavor, and a model that its name or labels mention. */
#include "import/kueue_flavors.h"

#include <string.h>

#include "import/notes.h"
#include "kubemodel/field.h"
#include "kubemodel/node.h"
#include "kubemodel/selector.h"

#define MIG "nvidia.com/mig-"
#define RENAMED ".shared"

static const char MODEL_WORD[] =
    "(?<![a-z0-9])((gb|gh|mi)\\d{3}x?|[abhv]\\d{2,3}g?|l4|l40s?|t4|p100|k80)(?![a-z0-9])";

/* One group of a node's GPUs. */
typedef struct {
    const char *node;
    const char *model;
    const KueueOffer *holder; /* or NULL */
} Holding;

typedef struct {
    const KueueObjects *objects;
    const GPtrArray *offers;
    GArray *holdings;
    GPtrArray *selectors; /* for each offer, or NULL if its flavor is not in the files */
    json_t *pools;
} Naming;

static const Value *node_labels(const Naming *naming, const KueueOffer *offer)
{
    const KueueObject *flavor = kueue_objects_find(naming->objects, KUEUE_FLAVOR, offer->flavor);
    const Value *labels = flavor ? value_at(flavor->value, "spec.nodeLabels") : NULL;
    return labels && labels->count ? labels : NULL;
}

static void note(const Naming *naming, const KueueOffer *offer, const char *message)
{
    g_autofree char *title = g_strconcat("ResourceFlavor ", offer->flavor, NULL);
    notes_add(naming->objects->notes, title, "%s", message);
}

/* Of the flavors that select a node, the one that tests most labels gets it. */
static const KueueOffer *find_holder(const Naming *naming, const KubeNode *node,
                                     const char *resource)
{
    const KueueOffer *holder = NULL;
    guint most = 0;
    for (guint i = 0; i < naming->offers->len; i++) {
        const KueueOffer *offer = naming->offers->pdata[i];
        const Selector *selector = naming->selectors->pdata[i];
        if (!g_str_equal(offer->resource, resource) || !selector_matches(selector, node->labels))
            continue;
        guint tests = selector->requirements ? selector->requirements->len : 0;
        if (!holder || tests > most) {
            holder = offer;
            most = tests;
        }
    }
    return holder;
}

static char *add_pool(const Naming *naming, const KueueOffer *offer, json_t *models, json_t *nodes)
{
    json_t *pool = json_pack("{so}", "models", notes_list_keys(models));
    if (nodes) {
        json_object_set(pool, "nodes", nodes);
        note(naming, offer,
             "a pool can't select nodes by label, so its present nodes are listed under 'pools'; "
             "turn the list into a pattern that covers new ones");
    }
    char *name = json_object_get(naming->pools, offer->flavor)
                     ? g_strconcat(offer->flavor, "-", strchr(offer->resource, '/') + 1, NULL)
                     : g_strdup(offer->flavor);
    json_object_set_new(naming->pools, name, pool);
    return name;
}

static char *name_by_nodes(const Naming *naming, const KueueOffer *offer)
{
    g_autoptr(json_t) nodes = json_array();
    g_autoptr(json_t) models = json_object();
    g_autoptr(json_t) models_elsewhere = json_object();
    EACH_ITEM(const Holding, holding, naming->holdings) {
        bool is_held = holding->holder == offer;
        json_object_set_new(is_held ? models : models_elsewhere, holding->model, json_true());
        if (is_held)
            json_array_append_new(nodes, json_text(holding->node));
    }
    if (!json_array_size(nodes))
        return NULL;
    bool has_all_of_them = true;
    for (void *at = json_object_iter(models); at; at = json_object_iter_next(models, at))
        has_all_of_them &= !json_object_get(models_elsewhere, json_object_iter_key(at));
    if (has_all_of_them && json_object_size(models) == 1)
        return g_strdup(json_object_iter_key(json_object_iter(models)));
    return add_pool(naming, offer, models, has_all_of_them ? NULL : nodes);
}

/* The name of a resource's pieces of a card, or of any card if that is NULL. */
static char *name_pieces(const char *card, const char *resource)
{
    bool is_shared = g_str_has_suffix(resource, RENAMED);
    g_autofree char *plain = g_strndup(resource, strlen(resource) - is_shared * strlen(RENAMED));
    g_autoptr(GString) name = g_string_new(card);
    if (g_str_has_prefix(plain, MIG))
        g_string_append_printf(name, "-MIG-%s", plain + strlen(MIG));
    if (is_shared && !g_str_has_suffix(name->str, "-SHARED"))
        g_string_append(name, "-SHARED");
    return g_strdup(name->str + (*name->str == '-'));
}

static char *name_by_product(const Naming *naming, const KueueOffer *offer)
{
    const Value *labels = node_labels(naming, offer);
    const char *key = g_str_has_prefix(offer->resource, "amd.com/") ? "amd.com/gpu.product-name"
                                                                    : "nvidia.com/gpu.product";
    const Value *product = labels ? value_get(labels, key) : NULL;
    if (!product || value_is_blank(product) || !product->text)
        return NULL;
    if (labels->count > 1)
        note(naming, offer,
             "only its product label is kept, so it means that model on any node; import the "
             "nodes too, to keep it to its own");
    return name_pieces(product->text, offer->resource);
}

static bool is_only_flavor(const Naming *naming, const KueueOffer *offer)
{
    for (guint i = 0; i < naming->offers->len; i++) {
        const KueueOffer *other = naming->offers->pdata[i];
        if (other != offer && g_str_equal(other->resource, offer->resource))
            return false;
    }
    return true;
}

/* "a100" in "nvidia-tesla-a100", in capitals; or NULL. */
static char *find_model_word(const char *text)
{
    g_autoptr(GRegex) pattern = g_regex_new(MODEL_WORD, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *word =
        g_regex_match(pattern, text, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
    return word ? g_ascii_strup(word, -1) : NULL;
}

static char *guess_name(const Naming *naming, const KueueOffer *offer)
{
    const Value *labels = node_labels(naming, offer);
    g_autofree char *card = NULL;
    for (size_t i = 0; labels && !card && i < labels->count; i++) {
        const Entry *label = &labels->entries[i];
        if (label->value->text && g_regex_match_simple("gpu|accelerator", label->key->text, 0, 0))
            card = find_model_word(label->value->text);
    }
    card = card ? card : find_model_word(offer->flavor);
    if (!card)
        return NULL;
    g_autofree char *message = g_strdup_printf(
        "it is taken to mean every %s; if it doesn't, import the nodes too, or give --model", card);
    note(naming, offer, message);
    return name_pieces(card, offer->resource);
}

static char *name_by_vendor(const Naming *naming, const KueueOffer *offer)
{
    if (node_labels(naming, offer))
        note(naming, offer,
             "its nodeLabels name no model, so it is taken to mean all of its vendor's GPUs; if "
             "it doesn't, import the nodes too, or give --model");
    if (naming->offers->len == 1 && g_str_has_suffix(offer->resource, "/gpu"))
        return NULL;
    g_autofree char *pieces = name_pieces(NULL, offer->resource);
    return g_strdup(*pieces                                     ? pieces
                    : g_str_has_prefix(offer->resource, "amd.") ? "amd"
                                                                : "nvidia");
}

static char *find_name(const Naming *naming, const KueueOffer *offer, const char *given)
{
    if (given)
        return name_pieces(given, offer->resource);
    char *name = name_by_nodes(naming, offer);
    name = name ? name : name_by_product(naming, offer);
    bool is_only = is_only_flavor(naming, offer);
    if (!name && (!is_only || node_labels(naming, offer)))
        name = guess_name(naming, offer);
    if (name)
        return name;
    if (is_only)
        return name_by_vendor(naming, offer);
    note(naming, offer,
         "its model can't be told, so its name stands for one and finds no GPUs yet; import the "
         "nodes too, give --model, or define that name under 'pools'");
    return name_pieces(offer->flavor, offer->resource);
}

static Selector *read_selector(const Naming *naming, const KueueOffer *offer)
{
    if (!kueue_objects_find(naming->objects, KUEUE_FLAVOR, offer->flavor)) {
        note(naming, offer, "a quota is for this flavor, which is not in the files");
        return NULL;
    }
    g_autoptr(json_t) labels = value_to_json(node_labels(naming, offer));
    return selector_read_labels(labels);
}

static void add_holdings(const Naming *naming, const KueueObject *object, const KubeNode *node)
{
    EACH_ITEM(const KubeGpus, gpus, node->gpus) {
        Holding holding = {node->name, gpus->model, find_holder(naming, node, gpus->resource)};
        g_array_append_val(naming->holdings, holding);
        if (!holding.holder)
            notes_add(
                naming->objects->notes, object->title,
                "no flavor with a quota selects its %.100s, so Kueue gives out none; here any "
                "team may borrow them, unless its limit covers them or they are drained",
                gpus->model);
    }
}

void kueue_flavors_name(const KueueObjects *objects, const KueueOptions *options,
                        const GPtrArray *offers, json_t *pools)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func((GDestroyNotify)kube_node_destroy);
    g_autoptr(GPtrArray) selectors =
        g_ptr_array_new_with_free_func((GDestroyNotify)selector_destroy);
    g_autoptr(GArray) holdings = g_array_new(FALSE, FALSE, sizeof(Holding));
    Naming naming = {objects, offers, holdings, selectors, pools};
    for (guint i = 0; i < offers->len; i++)
        g_ptr_array_add(selectors, read_selector(&naming, offers->pdata[i]));
    const GPtrArray *written = objects->of_kind[KUEUE_NODE];
    for (guint i = 0; i < written->len; i++) {
        const KueueObject *object = written->pdata[i];
        g_autoptr(json_t) node = value_to_json(object->value);
        g_ptr_array_add(nodes, kube_node_read(node));
        add_holdings(&naming, object, nodes->pdata[i]);
    }
    for (guint i = 0; i < offers->len; i++) {
        KueueOffer *offer = offers->pdata[i];
        offer->model =
            find_name(&naming, offer, g_hash_table_lookup(options->models, offer->flavor));
    }
}
