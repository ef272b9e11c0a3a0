#include "engine/topology.h"

#include "engine/elastic.h"

Topology topology_of(const Engine *engine, const Job *job)
{
    const Job *core = elastic_running_core(engine, job);
    return (core ? core : job)->spec.topology;
}

/* NO_ID if the node is in none. */
static int32_t domain_of(const Node *node, int32_t level)
{
    return (size_t)level < node->level_count ? node->domains[level] : NO_ID;
}

bool topology_contains(const Node *node, int32_t level, int32_t domain)
{
    return domain == NO_ID || domain_of(node, level) == domain;
}

static void add_node(GArray *domains, const Node *node, const Bank *bank, int32_t level)
{
    int32_t id = domain_of(node, level);
    if (id == NO_ID)
        return;
    while (domains->len <= (guint)id)
        g_array_append_vals(domains, &(Domain){.id = NO_ID}, 1);
    Domain *domain = &g_array_index(domains, Domain, id);
    domain->id = id;
    domain->gpu_milli += bank ? bank->installed_gpus * MILLI : 0;
    domain->idle_milli += bank ? bank->idle_milli[SOON] : 0;
}

static int least_idle_first(const void *a, const void *b)
{
    return ORDER(((const Domain *)a)->idle_milli, ((const Domain *)b)->idle_milli);
}

GArray *topology_list_domains(const Engine *engine, const Job *job, const Pool *pool)
{
    int32_t level = topology_of(engine, job).level;
    g_autoptr(GArray) by_id = g_array_new(FALSE, FALSE, sizeof(Domain));
    for (size_t i = 0; pool && i < pool->bank_count; i++)
        add_node(by_id, pool->banks[i].node, &pool->banks[i], level);
    for (size_t i = 0; !pool && i < engine->nodes->len; i++)
        add_node(by_id, node_at(engine, i), NULL, level);

    const Job *core = elastic_running_core(engine, job);
    GArray *domains = g_array_new(FALSE, FALSE, sizeof(Domain));
    for (guint i = 0; i < by_id->len; i++) {
        const Domain *domain = &g_array_index(by_id, Domain, i);
        if (domain->id != NO_ID &&
            (!core || domain->id == domain_of(core->replicas[0].node, level)))
            g_array_append_vals(domains, domain, 1);
    }
    g_array_sort(domains, least_idle_first);
    return domains;
}
