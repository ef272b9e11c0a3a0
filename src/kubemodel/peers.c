#include "kubemodel/peers.h"

#include "kubemodel/census.h"

/* The label's value on the node, or NULL. */
static const char *domain_of(const Question *question, NodeId id, const char *key)
{
    const KubeNode *node = mirror_host(question->mirror, id)->node;
    return node ? labels_get(node->labels, key) : NULL;
}

static bool shares_domain(const Question *question, const Neighbour *other, const char *key)
{
    const char *domain = domain_of(question, question->host->id, key);
    return domain && domain == domain_of(question, other->node, key);
}

static bool is_occupied(const Question *question, const Domains *domains, const char *key)
{
    return question_count_staying(question, domains_at(domains, key, question->host->node), 1);
}

static bool is_any_occupied(const Question *question, const Domains *domains)
{
    EACH_ITEM(const char *, key, domains->keys)
        if (is_occupied(question, domains, *key))
            return true;
    return false;
}

/* ---- Anti-affinity ---- */

/* Whether a term of `wary` keeps it from `other`; one of them is the pod in question. */
static bool avoids(const Question *question, const Neighbour *wary, const Neighbour *other)
{
    EACH_ITEM(const PodTerm, term, wary->pod->needs->anti_affinity)
        if (shares_domain(question, wary, term->topology_key) &&
            shares_domain(question, other, term->topology_key) &&
            term_matches(question->mirror, term, other->pod, other->labels))
            return true;
    return false;
}

static Objection check_anti_affinity(const Question *question, const Census *census,
                                     const GArray *arrivals)
{
    if (is_any_occupied(question, &census->avoided))
        return (Objection){CAUSE_ANTI_AFFINITY};
    if (is_any_occupied(question, &census->repelling))
        return (Objection){CAUSE_REPELLED};
    Neighbour self = {question->constraint->pod, question->constraint->labels, question->host->id};
    EACH_ITEM(const Neighbour, arrival, arrivals)
        if (avoids(question, &self, arrival) || avoids(question, arrival, &self))
            return (Objection){CAUSE_ANTI_AFFINITY};
    return NO_OBJECTION;
}

/* ---- Affinity ---- */

static bool attracts(const Question *question, const Neighbour *other)
{
    return terms_all_match(question->mirror, question->constraint->pod->needs->affinity, other->pod,
                           other->labels);
}

static bool has_company(const Question *question, const Census *census, const GArray *arrivals,
                        const char *key)
{
    EACH_ITEM(const Neighbour, arrival, arrivals)
        if (shares_domain(question, arrival, key) && attracts(question, arrival))
            return true;
    return is_occupied(question, &census->attracting, key);
}

/* The first of a group of pods that want each other may go anywhere. */
static bool is_first_of_group(const Question *question, const Census *census,
                              const GArray *arrivals)
{
    const Constraint *constraint = question->constraint;
    if (!attracts(question, &(Neighbour){constraint->pod, constraint->labels}))
        return false;
    EACH_ITEM(const Neighbour, arrival, arrivals)
        EACH_ITEM(const PodTerm, term, constraint->pod->needs->affinity)
            if (domain_of(question, arrival->node, term->topology_key) &&
                attracts(question, arrival))
                return false;
    if (!census->attracting.residents)
        return true;
    GHashTableIter domains;
    g_hash_table_iter_init(&domains, census->attracting.residents);
    for (void *residents; g_hash_table_iter_next(&domains, NULL, &residents);)
        if (question_count_staying(question, residents, 1))
            return false;
    return true;
}

static bool satisfies_affinity(const Question *question, const Census *census,
                               const GArray *arrivals)
{
    EACH_ITEM(const PodTerm, term, question->constraint->pod->needs->affinity)
        if (!has_company(question, census, arrivals, term->topology_key))
            return is_first_of_group(question, census, arrivals);
    return true;
}

/* ---- Spread ---- */

/* From each domain's value to the number of arrivals that count in it. */
static GHashTable *tally_arrivals(const Question *question, const Spread *spread,
                                  const GArray *arrivals)
{
    GHashTable *tally = g_hash_table_new(NULL, NULL);
    EACH_ITEM(const Neighbour, arrival, arrivals) {
        if (!term_matches(question->mirror, &spread->term, arrival->pod, arrival->labels) ||
            !spread_includes(spread, question->constraint->pod->needs,
                             mirror_host(question->mirror, arrival->node)))
            continue;
        char *domain = (char *)domain_of(question, arrival->node, spread->term.topology_key);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(tally, domain));
        g_hash_table_insert(tally, domain, GSIZE_TO_POINTER(count + 1));
    }
    return tally;
}

static int64_t population(const Question *question, const GPtrArray *residents, GHashTable *tally,
                          const char *domain)
{
    return (int64_t)(question_count_staying(question, residents, G_MAXSIZE) +
                     GPOINTER_TO_SIZE(g_hash_table_lookup(tally, domain)));
}

/* With this pod, its domain may have at most max_skew more than any other. */
static bool satisfies_spread(const Question *question, const Spread *spread, const Domains *domains,
                             const GArray *arrivals)
{
    const Constraint *constraint = question->constraint;
    const char *key = spread->term.topology_key;
    g_autoptr(GHashTable) tally = tally_arrivals(question, spread, arrivals);
    int64_t least = population(question, domains_at(domains, key, question->host->node), tally,
                               domain_of(question, question->host->id, key)) +
                    selector_matches(spread->term.pods, constraint->labels) - spread->max_skew;
    if (least <= 0)
        return true;
    if (g_hash_table_size(domains->residents) < spread->min_domains)
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, domains->residents);
    for (void *domain, *residents; g_hash_table_iter_next(&each, &domain, &residents);)
        if (population(question, residents, tally, ((Label *)domain)->value) < least)
            return false;
    return true;
}

/* ---- Together ---- */

static Objection check_topology_keys(const PodNeeds *needs, const KubeNode *node)
{
    EACH_ITEM(const PodTerm, term, needs->affinity)
        if (!labels_get(node->labels, term->topology_key))
            return (Objection){CAUSE_TOPOLOGY_KEY, term->topology_key};
    EACH_ITEM(const Spread, spread, needs->spreads)
        if (!labels_get(node->labels, spread->term.topology_key))
            return (Objection){CAUSE_TOPOLOGY_KEY, spread->term.topology_key};
    return NO_OBJECTION;
}

Objection peers_check(const Question *question)
{
    const PodNeeds *needs = question->constraint->pod->needs;
    Objection objection = check_topology_keys(needs, question->host->node);
    if (objection.cause || question->ever)
        return objection;
    const Census *census = census_of(question->mirror, question->constraint);
    bool arrivals_matter = needs->affinity || needs->anti_affinity || needs->spreads ||
                           census->may_be_repelled_by_arrivals;
    g_autoptr(GArray) arrivals = arrivals_matter ? question_arrivals(question, NO_ID) : NULL;
    if (!satisfies_affinity(question, census, arrivals))
        return (Objection){CAUSE_AFFINITY};
    guint index = 0;
    EACH_ITEM(const Spread, spread, needs->spreads)
        if (!satisfies_spread(question, spread, &g_array_index(census->spreads, Domains, index++),
                              arrivals))
            return (Objection){CAUSE_SPREAD, spread->term.topology_key};
    return check_anti_affinity(question, census, arrivals);
}
