#include "engine/job.h"

#include "engine/resources.h"

static int larger_set_first(const void *a, const void *b, void *sets)
{
    const PodSet *all = sets;
    return resources_compare(all[*(const size_t *)b].each, all[*(const size_t *)a].each);
}

static void measure(Job *job)
{
    const JobSpec *spec = &job->spec;
    job->replica_count = 0;
    job->gpu_milli = 0;
    for (size_t i = 0; i < spec->set_count; i++) {
        const PodSet *set = &spec->sets[i];
        int64_t gpu_milli = set->each.gpu_milli;
        g_assert(set->count > 0 && set->count <= MOST_REPLICAS);
        g_assert(gpu_milli >= 0 && (gpu_milli < MILLI || gpu_milli % MILLI == 0));
        job->replica_count += set->count;
        job->gpu_milli += MIN(gpu_milli, UNLIMITED / set->count) * set->count;
        job->largest_first[i] = i;
    }
    g_qsort_with_data(job->largest_first, (int)spec->set_count, sizeof(size_t), larger_set_first,
                      (void *)spec->sets);
}

Job *job_create(const Engine *engine, const JobSpec *spec)
{
    g_assert(spec->set_count > 0);
    Job *job = g_new0(Job, 1);
    job->spec = *spec;
    job->spec.pools = g_memdup2(spec->pools, spec->pool_count * sizeof *spec->pools);
    job->spec.sets = g_memdup2(spec->sets, spec->set_count * sizeof *spec->sets);
    if (spec->is_extra) {
        job->spec.class = CLASS_OPPORTUNISTIC;
        job->spec.priority = EXTRA_PRIORITY;
        job->spec.is_heir = false;
    }
    job->lost_ms = spec->lost_ms;
    job->notices = spec->notices;
    job->team = team_at(engine, spec->team);
    job->largest_first = g_new(size_t, spec->set_count);
    measure(job);
    return job;
}

void job_resize(Job *job, size_t set, int64_t gpu_milli)
{
    g_assert(!job->replicas);
    ((PodSet *)job->spec.sets)[set].each.gpu_milli = gpu_milli;
    measure(job);
}

void job_create_replicas(Job *job)
{
    size_t card_count = 0;
    for (size_t i = 0; i < job->spec.set_count; i++)
        card_count += job->spec.sets[i].count * resources_card_count(job->spec.sets[i].each);
    job->cards = g_new0(int32_t, card_count + 1);
    job->replicas = g_new(Replica, job->replica_count);
    job->placing_order = g_new0(size_t, job->replica_count);

    Replica *replica = job->replicas;
    int32_t *cards = job->cards;
    for (size_t i = 0; i < job->spec.set_count; i++) {
        const PodSet *set = &job->spec.sets[i];
        size_t each = resources_card_count(set->each);
        for (int32_t n = 0; n < set->count; n++, cards += each)
            *replica++ = (Replica){.job = job, .set = set, .cards = cards, .card_count = each};
    }
}

void job_destroy(Job *job)
{
    if (!job)
        return;
    g_free((void *)job->spec.pools);
    g_free((void *)job->spec.sets);
    g_free(job->largest_first);
    g_free(job->replicas);
    g_free(job->cards);
    g_free(job->placing_order);
    g_free(job);
}

Job *job_find(const Engine *engine, JobId id)
{
    return g_hash_table_lookup(engine->jobs, &id);
}

static int compare_in_queue(const void *left, const void *right)
{
    const JobSpec *a = &((const Job *)left)->spec;
    const JobSpec *b = &((const Job *)right)->spec;
    if (a->priority != b->priority)
        return ORDER(b->priority, a->priority);
    if (a->submitted_at != b->submitted_at)
        return ORDER(a->submitted_at, b->submitted_at);
    return ORDER(a->id, b->id);
}

static int compare_in_team(const void *left, const void *right)
{
    const Job *a = left;
    const Job *b = right;
    if (a->spec.is_heir != b->spec.is_heir)
        return ORDER(b->spec.is_heir, a->spec.is_heir);
    int64_t place_a = a->member ? a->member->place : 0;
    int64_t place_b = b->member ? b->member->place : 0;
    bool place_decides = a->spec.priority == b->spec.priority && place_a != place_b;
    return place_decides ? ORDER(place_a, place_b) : compare_in_queue(a, b);
}

int job_compare(const Job *a, const Job *b)
{
    return a->team == b->team ? compare_in_team(a, b) : compare_in_queue(a, b);
}

GTree *job_tree_create(void)
{
    return g_tree_new(compare_in_team);
}

GTree *job_tree_create_for_all_teams(void)
{
    return g_tree_new(compare_in_queue);
}

guint job_count_before(const GPtrArray *jobs, const Job *job)
{
    guint count = 0;
    for (guint most = jobs->len; count < most;) {
        guint middle = (count + most) / 2;
        if (compare_in_queue(jobs->pdata[middle], job) < 0)
            count = middle + 1;
        else
            most = middle;
    }
    return count;
}

Job *job_tree_next(GTree *tree, const Job *after)
{
    GTreeNode *at = after ? g_tree_upper_bound(tree, after) : g_tree_node_first(tree);
    return at ? g_tree_node_key(at) : NULL;
}

GPtrArray *job_tree_list(GTree *tree)
{
    GPtrArray *list = g_ptr_array_sized_new(g_tree_nnodes(tree));
    Job *job;
    EACH_JOB(job, tree)
        g_ptr_array_add(list, job);
    return list;
}

PoolId job_first_pool_on(const Engine *engine, const Job *job, const Node *node)
{
    for (size_t i = 0; job->gpu_milli && i < job_pool_count(engine, job); i++)
        for (size_t card = 0; card < node->card_count; card++)
            if (node->cards[card].spec.pool == job_pool(engine, job, i)->id)
                return node->cards[card].spec.pool;
    return NO_ID;
}

bool job_may_use(const Job *job, const Pool *pool)
{
    /* The root, above all teams, has the id NO_ID. */
    const Team *team = job->team;
    while (team && team->id != pool->spec.dedicated_to)
        team = team->parent;
    return team;
}

bool job_accepts_node(const Engine *engine, const Job *job, const Node *node)
{
    for (size_t i = 0; i < node->card_count; i++) {
        const Card *card = &node->cards[i];
        if (card->spec.pool != NO_ID && !job_may_use(job, pool_at(engine, card->spec.pool)))
            return false;
    }
    if (job->gpu_milli || !job->spec.pool_count)
        return true;
    for (size_t card = 0; card < node->card_count; card++)
        for (size_t i = 0; i < job->spec.pool_count; i++)
            if (node->cards[card].spec.pool == job->spec.pools[i])
                return true;
    return false;
}
