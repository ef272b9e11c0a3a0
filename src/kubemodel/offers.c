/* The engine wants a number of GPUs and the pools that may supply them. So each node is asked what
 * it would give the claims, of each kind of GPU that it has. */
#include "kubemodel/dra.h"

#include <string.h>

#include "kubemodel/taints.h"

enum {
    MOST_OFFERS_KEPT = 4096,
    RANKED_REQUESTS = 15,
    RANKS = 16,
};

typedef enum {
    AMONG_FREE,     /* the free devices, on the open nodes that the pod selects */
    AMONG_SELECTED, /* all the devices of the nodes that it selects */
    AMONG_ALL,
} Scope;

typedef struct {
    const char *kind; /* NULL if it has no GPU */
    int64_t gpus;
    int64_t rank; /* of the options, the first request's weighing most; lower is better */
} Bid;

typedef struct {
    Mirror *mirror;
    const KubePod *pod;
    const GPtrArray *specs;
} Survey;

void offer_destroy(Offer *offer)
{
    list_destroy(offer->kinds);
    g_free(offer->problem);
    g_free(offer);
}

/* ---- Requests that can't be met anywhere ---- */

typedef struct {
    bool is_suited;
    const char *obstacle; /* to a device that would suit */
} Finding;

static bool node_offers(const KubeNode *node, const Device *device)
{
    EACH_ITEM(const KubeGpus, group, node->gpus)
        if (group->kind == device->kind)
            return true;
    return !device->kind;
}

/* `node` is NULL for the devices that belong to none. */
static bool examine_devices(const Mirror *mirror, const KubeNode *node, const DeviceOption *option,
                            Finding *finding, GError **error)
{
    const DeviceClass *class = mirror_find(mirror, KUBE_DEVICE_CLASS, option->class);
    const GPtrArray *devices = stock_on(mirror->dra->stock, node ? node->name : "");
    for (guint i = 0; i < devices->len; i++) {
        Device *device = devices->pdata[i];
        GError *fault = NULL;
        bool is_of_class = device_passes(device, class->selectors, &fault);
        g_prefix_error(&fault, "in the DeviceClass %s, ", option->class);
        bool suits = is_of_class && device_passes(device, option->selectors, &fault);
        if (fault) {
            g_propagate_prefixed_error(error, fault, "for its request %s, ", option->name);
            return false;
        }
        if (suits && node && !device->unsupported && node_offers(node, device))
            finding->is_suited = true;
        else if (suits)
            finding->obstacle = device->unsupported
                                    ? device->unsupported
                                    : "a device plugin that offers the same GPUs in another form";
    }
    return true;
}

static bool examine_option(const Mirror *mirror, const DeviceOption *option, Finding *finding,
                           GError **error)
{
    const DeviceClass *class = mirror_find(mirror, KUBE_DEVICE_CLASS, option->class);
    if (!class)
        return error_set(error, ERROR_INPUT, "the DeviceClass %s of its request %s doesn't exist",
                         option->class, option->name);
    if (class->problem)
        return error_set(error, ERROR_INPUT, "in the DeviceClass %s, gpuaas can't evaluate %s",
                         option->class, class->problem);
    for (NodeId id = 0; id < (NodeId)mirror->hosts->len; id++)
        if (mirror_node(mirror, id) &&
            !examine_devices(mirror, mirror_node(mirror, id), option, finding, error))
            return false;
    return examine_devices(mirror, NULL, option, finding, error);
}

static bool examine_request(const Mirror *mirror, const DeviceRequest *request, GError **error)
{
    Finding finding = {0};
    EACH_ITEM(const DeviceOption, option, request->options)
        if (!examine_option(mirror, option, &finding, error))
            return false;
    if (finding.is_suited)
        return true;
    if (finding.obstacle)
        return error_set(
            error, ERROR_INPUT,
            "the devices that suit its request %s have %s, which gpuaas doesn't support",
            request->name, finding.obstacle);
    return error_set(error, ERROR_NOT_FOUND,
                     "no device suits the class and selectors of its request %s", request->name);
}

static bool examine(const Survey *survey, GError **error)
{
    for (guint i = 0; i < survey->specs->len; i++)
        EACH_ITEM(const DeviceRequest, request,
                  ((const ClaimSpec *)survey->specs->pdata[i])->requests)
            if (!examine_request(survey->mirror, request, error))
                return false;
    return true;
}

/* ---- Bids ---- */

static void add_bid(const Question *question, const Applicant *applicant, GArray *bids)
{
    g_autoptr(GArray) picks = tenancy_allocate(question, applicant, 1);
    if (!picks)
        return;
    Bid bid = {0};
    int requests = 0;
    for (guint i = 0; i < picks->len; i++) {
        const Pick *pick = &g_array_index(picks, Pick, i);
        if (pick->device->kind) {
            bid.kind = pick->device->kind;
            bid.gpus++;
        }
        if ((!i || pick->option != pick[-1].option) && requests++ < RANKED_REQUESTS)
            bid.rank = bid.rank * RANKS + MIN(pick->rank, RANKS - 1);
    }
    g_array_append_val(bids, bid);
}

static bool is_in_scope(const KubePod *pod, const KubeNode *node, Scope scope)
{
    if (scope == AMONG_ALL)
        return true;
    return needs_select_node(pod->needs, node) &&
           !taints_untolerated(node->taints, pod->needs->tolerations, scope != AMONG_FREE) &&
           (scope != AMONG_FREE || (node->ready && !node->cordoned));
}

static int compare_bids(const void *left, const void *right)
{
    const Bid *a = left;
    const Bid *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->gpus != b->gpus)
        return a->gpus > b->gpus ? -1 : 1;
    return g_strcmp0(a->kind, b->kind);
}

/* Best first. */
static GArray *gather_bids(const Survey *survey, Scope scope, int64_t gpus)
{
    GArray *bids = g_array_new(false, false, sizeof(Bid));
    for (NodeId id = 0; id < (NodeId)survey->mirror->hosts->len; id++) {
        Question question = {survey->mirror, .host = mirror_host(survey->mirror, id),
                             .ever = scope != AMONG_FREE};
        if (!question.host->is_ours || !is_in_scope(survey->pod, question.host->node, scope))
            continue;
        add_bid(&question, &(Applicant){survey->specs, NULL, gpus}, bids);
        EACH_ITEM(const KubeGpus, group, question.host->node->gpus)
            if (group->kind)
                add_bid(&question, &(Applicant){survey->specs, group->kind, gpus}, bids);
    }
    g_array_sort(bids, compare_bids);
    return bids;
}

/* ANY_NUMBER if no node can meet the claims. */
static int64_t choose_count(const Survey *survey, bool wavers)
{
    for (Scope scope = wavers ? AMONG_FREE : AMONG_ALL; scope <= AMONG_ALL; scope++) {
        g_autoptr(GArray) bids = gather_bids(survey, scope, ANY_NUMBER);
        if (bids->len)
            return g_array_index(bids, Bid, 0).gpus;
    }
    return ANY_NUMBER;
}

static Offer *make_offer(const Survey *survey, bool wavers)
{
    Offer *offer = g_new0(Offer, 1);
    g_autoptr(GError) error = NULL;
    if (examine(survey, &error) && (offer->gpus = choose_count(survey, wavers)) == ANY_NUMBER)
        error_set(&error, ERROR_NOT_FOUND,
                  "no node has all the devices that its claims ask for, with GPUs of one model");
    if (error) {
        *offer = (Offer){.problem = g_strdup(error->message),
                         .lacks_devices = error_code(error) == ERROR_NOT_FOUND};
        return offer;
    }
    g_autoptr(GArray) bids = gather_bids(survey, AMONG_ALL, offer->gpus);
    EACH_ITEM(const Bid, bid, bids)
        if (bid->kind && !list_has_text(offer->kinds, bid->kind)) {
            list_add_text(&offer->kinds, bid->kind);
            offer->is_ranked |= bid->rank != g_array_index(bids, Bid, 0).rank;
        }
    return offer;
}

const Offer *offers_find(Mirror *mirror, const KubePod *pod, const GPtrArray *specs)
{
    g_autoptr(GString) signature = g_string_new(NULL);
    bool wavers = false;
    for (guint i = 0; i < specs->len; i++) {
        const ClaimSpec *spec = specs->pdata[i];
        g_string_append(signature, spec->digest);
        wavers |= spec->count_varies;
    }
    if (wavers) {
        g_string_append(signature, pod->needs->signature);
        g_hash_table_add(mirror->dra->wavering, g_strdup(pod->uid));
    }
    GHashTable *offers = mirror->dra->offers[wavers];
    Offer *offer = g_hash_table_lookup(offers, signature->str);
    if (offer)
        return offer;
    if (g_hash_table_size(offers) >= MOST_OFFERS_KEPT)
        g_hash_table_remove_all(offers);
    offer = make_offer(&(Survey){mirror, pod, specs}, wavers);
    g_hash_table_insert(offers, g_strdup(signature->str), offer);
    return offer;
}
