#include "kubemodel/census.h"

#include "kubemodel/taints.h"

/* ---- Domains. Their Labels are borrowed from the nodes and terms, and compared by address. ----
 */

static guint hash_domain(const void *item)
{
    const Label *domain = item;
    return g_direct_hash(domain->key) * 31 + g_direct_hash(domain->value);
}

static gboolean same_domain(const void *a, const void *b)
{
    const Label *left = a;
    const Label *right = b;
    return left->key == right->key && left->value == right->value;
}

/* With no resident, only makes the domain known. A node without the label is in none. */
static void domains_add(Domains *domains, const char *key, const KubeNode *node, Resident *resident)
{
    Label domain = {key, node ? labels_get(node->labels, key) : NULL};
    if (!domain.value)
        return;
    if (!domains->residents)
        domains->residents = g_hash_table_new_full(hash_domain, same_domain, g_free,
                                                   (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *residents = g_hash_table_lookup(domains->residents, &domain);
    if (!residents) {
        residents = g_ptr_array_new();
        g_hash_table_insert(domains->residents, g_memdup2(&domain, sizeof domain), residents);
    }
    if (resident)
        g_ptr_array_add(residents, resident);
    if (!list_has_text(domains->keys, key))
        list_add_text(&domains->keys, key);
}

const GPtrArray *domains_at(const Domains *domains, const char *key, const KubeNode *node)
{
    Label domain = {key, labels_get(node->labels, key)};
    return domains->residents ? g_hash_table_lookup(domains->residents, &domain) : NULL;
}

static void clear_domains(void *item)
{
    Domains *domains = item;
    g_clear_pointer(&domains->residents, g_hash_table_unref);
    list_destroy(domains->keys);
}

/* ---- Matching ---- */

bool term_matches(const Mirror *mirror, const PodTerm *term, const KubePod *pod,
                  const Labels *labels)
{
    bool is_in_scope = list_has_text(term->namespaces, pod->namespace) ||
                       (term->namespace_selector &&
                        selector_matches(term->namespace_selector,
                                         mirror_namespace_labels(mirror, pod->namespace)));
    return is_in_scope && selector_matches(term->pods, labels);
}

bool terms_all_match(const Mirror *mirror, const GArray *terms, const KubePod *pod,
                     const Labels *labels)
{
    EACH_ITEM(const PodTerm, term, terms)
        if (!term_matches(mirror, term, pod, labels))
            return false;
    return true;
}

/* Being confined counts as part of every pod's node affinity: otherwise a domain that we may not
 * use would stay the emptiest, and block the others for ever. */
bool spread_includes(const Spread *spread, const PodNeeds *needs, const Host *host)
{
    const KubeNode *node = host->node;
    if (!node)
        return false;
    EACH_ITEM(const Spread, each, needs->spreads)
        if (!labels_get(node->labels, each->term.topology_key))
            return false;
    return (!spread->honors_affinity || (host->is_ours && needs_select_node(needs, node))) &&
           (!spread->honors_taints || !taints_untolerated(node->taints, needs->tolerations, false));
}

/* ---- Counting ---- */

static void count_repelling(const Mirror *mirror, const Constraint *constraint, Census *census)
{
    GHashTableIter repellers;
    g_hash_table_iter_init(&repellers, mirror->repellers);
    for (void *item; g_hash_table_iter_next(&repellers, &item, NULL);) {
        Resident *resident = item;
        EACH_ITEM(const PodTerm, term, resident->pod->needs->anti_affinity)
            if (term_matches(mirror, term, constraint->pod, constraint->labels))
                domains_add(&census->repelling, term->topology_key,
                            mirror_host(mirror, resident->node)->node, resident);
    }
}

static bool any_constraint_repels(const Mirror *mirror, const Constraint *constraint)
{
    const GPtrArray *repelling = constraints_repelling(mirror->constraints);
    for (guint i = 0; i < repelling->len; i++) {
        const Constraint *other = repelling->pdata[i];
        EACH_ITEM(const PodTerm, term, other->pod->needs->anti_affinity)
            if (term_matches(mirror, term, constraint->pod, constraint->labels))
                return true;
    }
    return false;
}

static void count_peers(const Mirror *mirror, const PodNeeds *needs, const Host *host,
                        Census *census)
{
    for (guint i = 0; i < host->residents->len; i++) {
        Resident *resident = host->residents->pdata[i];
        const KubePod *pod = resident->pod;
        if (terms_all_match(mirror, needs->affinity, pod, pod->labels))
            EACH_ITEM(const PodTerm, term, needs->affinity)
                domains_add(&census->attracting, term->topology_key, host->node, resident);
        EACH_ITEM(const PodTerm, term, needs->anti_affinity)
            if (term_matches(mirror, term, pod, pod->labels))
                domains_add(&census->avoided, term->topology_key, host->node, resident);
    }
}

/* Terminating pods still attract and repel, but don't count towards a spread. */
static Domains count_spread(const Mirror *mirror, const PodNeeds *needs, const Spread *spread)
{
    Domains domains = {0};
    for (NodeId id = 0; id < (NodeId)mirror->hosts->len; id++) {
        const Host *host = mirror_host(mirror, id);
        if (!spread_includes(spread, needs, host))
            continue;
        domains_add(&domains, spread->term.topology_key, host->node, NULL);
        for (guint i = 0; i < host->residents->len; i++) {
            Resident *resident = host->residents->pdata[i];
            const KubePod *pod = resident->pod;
            if (pod->deleted_at == NEVER && term_matches(mirror, &spread->term, pod, pod->labels))
                domains_add(&domains, spread->term.topology_key, host->node, resident);
        }
    }
    return domains;
}

const Census *census_of(const Mirror *mirror, Constraint *constraint)
{
    if (constraint->census && constraint->census->generation == mirror->generation)
        return constraint->census;
    census_destroy(constraint->census);
    Census *census = constraint->census = g_new0(Census, 1);
    const PodNeeds *needs = constraint->pod->needs;
    census->generation = mirror->generation;
    count_repelling(mirror, constraint, census);
    census->may_be_repelled_by_arrivals = any_constraint_repels(mirror, constraint);
    for (guint id = 0; (needs->affinity || needs->anti_affinity) && id < mirror->hosts->len; id++)
        count_peers(mirror, needs, mirror_host(mirror, (NodeId)id), census);
    EACH_ITEM(const Spread, spread, needs->spreads) {
        Domains domains = count_spread(mirror, needs, spread);
        LIST_ADD(census->spreads, domains, clear_domains);
    }
    return census;
}

void census_destroy(Census *census)
{
    if (!census)
        return;
    clear_domains(&census->attracting);
    clear_domains(&census->avoided);
    clear_domains(&census->repelling);
    list_destroy(census->spreads);
    g_free(census);
}
