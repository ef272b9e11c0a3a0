/* Says in words why nodes are excluded. */
#include "kubemodel/question.h"

#include "base/text.h"

enum {
    MOST_CAUSES_SHOWN = 6
};

/* The objection's subject goes between `before` and `after`. */
static const struct {
    const char *verb_for_one;
    const char *verb_for_many; /* NULL if the cause is not about nodes */
    const char *before;
    const char *after;
} phrases[] = {
    [CAUSE_NO_GPUS] = {"has", "have", "no "},
    [CAUSE_CORDON] = {"is", "are", "cordoned"},
    [CAUSE_NOT_READY] = {"isn't", "aren't", "ready"},
    [CAUSE_NODE_SELECTOR] = {"doesn't", "don't", "match nodeSelector"},
    [CAUSE_NODE_AFFINITY] = {"doesn't", "don't", "match nodeAffinity"},
    [CAUSE_TAINT] = {"has", "have", "the taint "},
    [CAUSE_POD_COUNT] = {"has", "have", "no room for more pods"},
    [CAUSE_RESOURCE] = {"has", "have", "too little "},
    [CAUSE_PORT] = {"has", "have", "hostPort ", " in use"},
    [CAUSE_TOPOLOGY_KEY] = {"lacks", "lack", "the topologyKey label "},
    [CAUSE_AFFINITY] = {"doesn't", "don't", "satisfy podAffinity"},
    [CAUSE_ANTI_AFFINITY] = {"doesn't", "don't", "satisfy podAntiAffinity"},
    [CAUSE_REPELLED] = {"is", "are", "ruled out by another pod's podAntiAffinity"},
    [CAUSE_SPREAD] = {"doesn't", "don't", "satisfy topologySpreadConstraints over "},
    [CAUSE_VOLUME_ELSEWHERE] = {"can't", "can't", "reach the volume of the claim "},
    [CAUSE_NO_VOLUME] = {"has", "have", "no volume for the claim "},
    [CAUSE_ATTACH_LIMIT] = {"can't", "can't", "attach more volumes of "},
    [CAUSE_TOO_FEW_DEVICES] = {"has", "have", "too few free devices that suit its claims"},
    [CAUSE_DEVICES_ELSEWHERE] = {"isn't", "aren't", "where the ResourceClaim ", " is allocated"},
    [CAUSE_GPUS_BY_PLUGIN] = {"has", "have", "GPUs in use through a device plugin"},
    [CAUSE_GPUS_BY_CLAIM] = {"has", "have", "GPUs in use through ResourceClaims"},
    [CAUSE_CLAIM_MISSING] = {.before = "the claim ", " doesn't exist"},
    [CAUSE_CLAIM_DELETED] = {.before = "the claim ", " is being deleted"},
    [CAUSE_CLAIM_FOREIGN] = {.before = "the claim ", " was not made for this pod"},
    [CAUSE_CLAIM_UNBOUND] = {.before = "the claim ", " is not bound yet"},
    [CAUSE_CLAIM_LOST] = {.before = "the volume of the claim ", " doesn't exist"},
    [CAUSE_CLAIM_IN_USE] = {.before = "the claim ", " is ReadWriteOncePod and in use"},
    [CAUSE_CLAIM_HAS_ELDER] = {.before = "the ResourceClaim ",
                               " waits for its oldest pod to start"},
};

typedef struct {
    Objection objection;
    size_t nodes;
} Tally;

static void add_to_tally(GArray **tallies, Objection objection)
{
    EACH_ITEM(Tally, tally, *tallies)
        if (tally->objection.cause == objection.cause && tally->objection.port == objection.port &&
            tally->objection.subject == objection.subject) {
            tally->nodes++;
            return;
        }
    Tally first = {objection, 1};
    LIST_ADD(*tallies, first, NULL);
}

/* Most nodes first; the sort is stable, so ties stay in order of node. */
static int compare_tallies(const void *a, const void *b)
{
    size_t left = ((const Tally *)a)->nodes;
    size_t right = ((const Tally *)b)->nodes;
    return (left < right) - (left > right);
}

static void append_tally(GString *text, const Tally *tally, bool *has_said_nodes)
{
    const Objection *objection = &tally->objection;
    Cause cause = objection->cause;
    bool is_one = tally->nodes == 1;
    if (phrases[cause].verb_for_many) {
        const char *noun = is_one ? " node" : " nodes";
        g_string_append_printf(text, "%zu%s %s ", tally->nodes, *has_said_nodes ? "" : noun,
                               is_one ? phrases[cause].verb_for_one : phrases[cause].verb_for_many);
        *has_said_nodes = true;
    }
    g_string_append(text, phrases[cause].before);
    if (objection->subject)
        g_string_append(text, objection->subject);
    if (objection->port)
        g_string_append_printf(text, "%d", objection->port);
    if (phrases[cause].after)
        g_string_append(text, phrases[cause].after);
}

static char *describe(GArray *tallies)
{
    g_array_sort(tallies, compare_tallies);
    g_autoptr(GString) text = g_string_new(NULL);
    bool has_said_nodes = false;
    for (guint i = 0; i < MIN(tallies->len, MOST_CAUSES_SHOWN); i++) {
        g_string_append(text, i ? ", " : "");
        append_tally(text, &g_array_index(tallies, Tally, i), &has_said_nodes);
    }
    if (tallies->len > MOST_CAUSES_SHOWN)
        g_string_append(text, ", and more");
    return text_printable(text->str);
}

Exclusions mirror_explain(Mirror *mirror, int32_t constraint, bool ever)
{
    Question question = {mirror, constraints_find(mirror->constraints, constraint), .ever = ever};
    g_assert(question.constraint);
    Exclusions exclusions = {0};
    g_autoptr(GArray) tallies = NULL;
    g_autoptr(GArray) without_gpus = NULL;
    for (NodeId id = 0; id < (NodeId)mirror->hosts->len; id++) {
        question.host = mirror_host(mirror, id);
        if (!question.host->is_ours)
            continue;
        Objection objection = question_answer(&question);
        if (objection.cause)
            add_to_tally(objection.cause == CAUSE_NO_GPUS ? &without_gpus : &tallies, objection);
        else
            exclusions.allowed++;
    }
    if (tallies)
        exclusions.text = describe(tallies);
    else if (without_gpus && !exclusions.allowed)
        exclusions.text = describe(without_gpus);
    return exclusions;
}
