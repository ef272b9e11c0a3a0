/* The engine wants a number of GPUs and the pools that may supply them. So each node is asked what
 * it would give the claims, of each kind of GPU that it has. */
#include "kubemodel/dra.h"

#include <string.h>

#include "kubemodel/taints.h"

enum {
    MOST_OFFERS_KEPT = 4096,
    RANKED_REQUESTS = 15,
    RANKS = 16,
    COUNT_BITS = 64,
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
    bool wavers;
} Survey;

void offer_destroy(Offer *offer)
{
    list_destroy(offer->lots);
    g_free(offer->problem);
    g_free(offer);
}

/* ---- Requests that can't be met anywhere ---- */

typedef struct {
    GArray *kinds;        /* a list of those of the devices that suit it; "" for any but a GPU */
    const char *obstacle; /* to a device that would suit */
} Finding;

static void finding_clear(Finding *finding)
{
    list_destroy(finding->kinds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finding, finding_clear)

static bool has_kind(const GArray *kinds, const char *kind)
{
    EACH_ITEM(const char *, each, kinds)
        if (strcmp(*each, kind) == 0)
            return true;
    return false;
}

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
        const char *kind = device->kind ? device->kind : "";
        bool is_offered = suits && node && !device->unsupported && node_offers(node, device);
        if (is_offered && !has_kind(finding->kinds, kind))
            list_add_text(&finding->kinds, kind);
        else if (suits && !is_offered)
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

/* Narrows `common`, the kinds that suit each request for GPUs so far; NULL before the first. */
static bool agree_on_kind(GArray **common, const GArray *kinds, const char *request, GError **error)
{
    if (has_kind(kinds, ""))
        return true;
    GArray *both = NULL;
    EACH_ITEM(const char *, kind, kinds)
        if (!*common || has_kind(*common, *kind))
            list_add_text(&both, *kind);
    if (!both && *common)
        return error_set(error, ERROR_INPUT,
                         "its request %s needs %s and an earlier one %s, but gpuaas gives a pod "
                         "GPUs of only one model or MIG profile",
                         request, g_array_index(kinds, const char *, 0),
                         g_array_index(*common, const char *, 0));
    list_destroy(*common);
    *common = both;
    return true;
}

static bool examine_request(const Mirror *mirror, const DeviceRequest *request, GArray **common,
                            GError **error)
{
    g_auto(Finding) finding = {0};
    EACH_ITEM(const DeviceOption, option, request->options)
        if (!examine_option(mirror, option, &finding, error))
            return false;
    if (finding.kinds)
        return agree_on_kind(common, finding.kinds, request->name, error);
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
    g_autoptr(GArray) common = NULL;
    for (guint i = 0; i < survey->specs->len; i++)
        EACH_ITEM(const DeviceRequest, request,
                  ((const ClaimSpec *)survey->specs->pdata[i])->requests)
            if (!examine_request(survey->mirror, request, &common, error))
                return false;
    return true;
}

/* ---- Bids ---- */

static bool add_bid(const Question *question, const Applicant *applicant, GArray *bids)
{
    g_autoptr(GArray) picks = tenancy_allocate(question, applicant, 1);
    if (!picks)
        return false;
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
    return true;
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

/* A bit for each number of GPUs that some choice of options might come to. */
static uint64_t list_sums(const GPtrArray *specs)
{
    uint64_t sums = 1;
    for (guint i = 0; i < specs->len; i++)
        EACH_ITEM(const DeviceRequest, request, ((const ClaimSpec *)specs->pdata[i])->requests) {
            uint64_t before = sums;
            EACH_ITEM(const DeviceOption, option, request->options)
                sums |= option->count == ALL_DEVICES ? UINT64_MAX : before << option->count;
        }
    return sums;
}

/* Best first. With ANY_NUMBER, a node bids for its lesser options too if their counts differ. */
static GArray *gather_bids(const Survey *survey, Scope scope, int64_t gpus)
{
    GArray *bids = g_array_new(false, false, sizeof(Bid));
    uint64_t sums = survey->wavers && gpus == ANY_NUMBER ? list_sums(survey->specs) : 0;
    for (NodeId id = 0; id < (NodeId)survey->mirror->hosts->len; id++) {
        Question question = {survey->mirror, .host = mirror_host(survey->mirror, id),
                             .ever = scope != AMONG_FREE};
        if (!question.host->is_ours || !is_in_scope(survey->pod, question.host->node, scope))
            continue;
        add_bid(&question, &(Applicant){survey->specs, NULL, gpus}, bids);
        EACH_ITEM(const KubeGpus, group, question.host->node->gpus) {
            if (!group->kind ||
                !add_bid(&question, &(Applicant){survey->specs, group->kind, gpus}, bids))
                continue;
            int64_t best = g_array_index(bids, Bid, bids->len - 1).gpus;
            for (int64_t other = 1; other <= MIN(group->capacity, COUNT_BITS - 1); other++)
                if (other != best && sums >> other & 1)
                    add_bid(&question, &(Applicant){survey->specs, group->kind, other}, bids);
        }
    }
    g_array_sort(bids, compare_bids);
    return bids;
}

static void clear_lot(void *lot)
{
    list_destroy(((Lot *)lot)->kinds);
}

/* Makes it if need be. NULL if there are too many. */
static Lot *find_lot(const Survey *survey, Offer *offer, int64_t gpus)
{
    EACH_ITEM(Lot, lot, offer->lots)
        if (lot->gpus == gpus)
            return lot;
    if (offer->lots && offer->lots->len == (survey->wavers ? MOST_POD_COUNTS : 1))
        return NULL;
    Lot lot = {gpus};
    g_autoptr(GArray) bids = gather_bids(survey, AMONG_ALL, gpus);
    EACH_ITEM(const Bid, bid, bids)
        if (bid->kind && !list_has_text(lot.kinds, bid->kind)) {
            list_add_text(&lot.kinds, bid->kind);
            lot.is_ranked |= bid->rank != g_array_index(bids, Bid, 0).rank;
        }
    LIST_ADD(offer->lots, lot, clear_lot);
    return &g_array_index(offer->lots, Lot, offer->lots->len - 1);
}

static void add_lots(const Survey *survey, Offer *offer, Scope scope)
{
    g_autoptr(GArray) bids = gather_bids(survey, scope, ANY_NUMBER);
    EACH_ITEM(const Bid, bid, bids) {
        Lot *lot = find_lot(survey, offer, bid->gpus);
        if (lot && scope == AMONG_FREE)
            lot->free_nodes++;
    }
}

static Offer *make_offer(const Survey *survey)
{
    Offer *offer = g_new0(Offer, 1);
    g_autoptr(GError) error = NULL;
    bool is_sound = examine(survey, &error);
    if (is_sound && survey->wavers) {
        add_lots(survey, offer, AMONG_FREE);
        add_lots(survey, offer, AMONG_SELECTED);
    }
    if (is_sound && !offer->lots)
        add_lots(survey, offer, AMONG_ALL);
    if (is_sound && !offer->lots)
        error_set(&error, ERROR_NOT_FOUND,
                  "no node has all the devices that its claims ask for, with GPUs of one model");
    if (error)
        *offer = (Offer){.problem = g_strdup(error->message),
                         .lacks_devices = error_code(error) == ERROR_NOT_FOUND};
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
    offer = make_offer(&(Survey){mirror, pod, specs, wavers});
    g_hash_table_insert(offers, g_strdup(signature->str), offer);
    return offer;
}
