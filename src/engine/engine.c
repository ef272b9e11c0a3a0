/* The engine's life, and changes to the cluster: its policy and its nodes. */
#include "engine/bookings.h"
#include "engine/filter.h"
#include "engine/job.h"
#include "engine/layout.h"
#include "engine/lifecycle.h"
#include "engine/members.h"
#include "engine/mix.h"
#include "engine/queue.h"
#include "engine/request.h"
#include "engine/resources.h"
#include "engine/space.h"
#include "engine/team.h"
#include "engine/usage.h"

static void pool_destroy(void *data)
{
    Pool *pool = data;
    g_clear_pointer(&pool->former_homes, g_array_unref);
    layout_free(pool);
    g_free(pool);
}

static void node_destroy(void *data)
{
    Node *node = data;
    g_ptr_array_unref(node->replicas);
    g_free(node->cards);
    g_free(node->drains);
    g_free(node->domains);
    g_free(node);
}

Engine *engine_create(const EngineConfig *config)
{
    Engine *engine = g_new0(Engine, 1);
    engine->pools = g_ptr_array_new_with_free_func(pool_destroy);
    engine->nodes = g_ptr_array_new_with_free_func(node_destroy);
    engine->teams = g_ptr_array_new_with_free_func((GDestroyNotify)team_destroy);
    engine->bookings = g_array_new(FALSE, FALSE, sizeof(Booked));
    engine->root = team_create(NO_ID);
    engine->jobs =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)job_destroy);
    engine->claims = g_ptr_array_new();
    engine->loose_claims = job_tree_create_for_all_teams();
    engine->stopping = job_tree_create_for_all_teams();
    engine->requests = request_create_table();
    engine->due_teams = g_byte_array_new();
    engine->waiting_teams = g_ptr_array_new();
    engine->mix = mix_create();
    engine->retry_at = NEVER;
    engine->pass = 1;
    engine->untold = g_array_new(FALSE, FALSE, sizeof(JobId));
    engine->decisions = g_array_new(FALSE, FALSE, sizeof(Decision));
    engine->returned = g_array_new(FALSE, FALSE, sizeof(Decision));
    engine_configure(engine, config);
    return engine;
}

static GPtrArray *empty_queue(Engine *engine)
{
    GPtrArray *queued = g_ptr_array_new();
    EACH(Team, team, engine->teams) {
        for (Job *job; (job = job_tree_next(team->heads, NULL));) {
            queue_remove(engine, job);
            g_ptr_array_add(queued, job);
        }
    }
    return queued;
}

void engine_destroy(Engine *engine)
{
    if (!engine)
        return;
    g_ptr_array_unref(empty_queue(engine));
    g_ptr_array_unref(engine->pools);
    g_ptr_array_unref(engine->nodes);
    g_ptr_array_unref(engine->teams);
    team_destroy(engine->root);
    g_array_unref(engine->bookings);
    g_hash_table_destroy(engine->jobs);
    g_ptr_array_unref(engine->claims);
    g_tree_destroy(engine->loose_claims);
    g_tree_destroy(engine->stopping);
    g_array_unref(engine->untold);
    g_array_unref(engine->decisions);
    g_array_unref(engine->returned);
    g_hash_table_destroy(engine->requests);
    g_byte_array_unref(engine->due_teams);
    g_ptr_array_unref(engine->waiting_teams);
    mix_destroy(engine->mix);
    trail_free(&engine->trail);
    g_free(engine);
}

static void find_member(void *id G_GNUC_UNUSED, void *job, void *engine)
{
    members_find(engine, job);
}

/* A job's rank may change with the policy, so the running ones leave their trees meanwhile. */
static GPtrArray *set_running_aside(Engine *engine)
{
    GPtrArray *running = g_ptr_array_new();
    EACH(Team, team, engine->teams) {
        for (Tier tier = 0; tier < TIER_COUNT; tier++) {
            for (Job *job; (job = job_tree_next(team->placed[tier], NULL));) {
                usage_charge(engine, job, -1);
                lifecycle_leave(engine, job);
                g_ptr_array_add(running, job);
            }
        }
    }
    return running;
}

void engine_configure(Engine *engine, const EngineConfig *config)
{
    while (engine->claims->len)
        lifecycle_drop_claim(engine, engine->claims->pdata[0]);
    EACH(Pool, pool, engine->pools)
        layout_dissolve(engine, pool);
    g_autoptr(GPtrArray) queued = empty_queue(engine);
    g_autoptr(GPtrArray) running = set_running_aside(engine);
    g_autoptr(GPtrArray) stopping = job_tree_list(engine->stopping);
    EACH(Job, job, stopping)
        lifecycle_leave(engine, job);

    bookings_configure(engine, config);
    engine->rules = config->rules;
    engine->review_at = engine->now;
    g_assert(config->pool_count >= engine->pools->len);
    while (engine->pools->len < config->pool_count) {
        Pool pool = {.id = (PoolId)engine->pools->len, .stale = true};
        g_ptr_array_add(engine->pools, g_memdup2(&pool, sizeof pool));
    }
    EACH(Pool, pool, engine->pools)
        pool->spec = config->pools ? config->pools[pool->id] : (PoolSpec){MILLI, NO_ID};
    team_configure_all(engine, config);

    g_hash_table_foreach(engine->jobs, find_member, engine);
    EACH(Job, job, running) {
        usage_charge(engine, job, 1);
        lifecycle_enter(engine, job, PHASE_RUNNING);
    }
    EACH(Job, job, stopping)
        lifecycle_enter(engine, job, PHASE_STOPPING);
    EACH(Job, job, queued)
        queue_add(engine, job);
    engine->round++;
}

static void dissolve_pools_on(Engine *engine, const Node *node)
{
    for (size_t i = 0; i < node->card_count; i++)
        if (node->cards[i].spec.pool != NO_ID)
            layout_dissolve(engine, pool_at(engine, node->cards[i].spec.pool));
}

/* Cards are never taken away, since jobs may still be on them. */
static void set_cards(Node *node, const NodeSpec *spec)
{
    g_assert(spec->gpu_count <= MOST_GPUS_PER_NODE);
    node->cards = g_renew(Card, node->cards, MAX(node->card_count, spec->gpu_count));
    while (node->card_count < spec->gpu_count)
        node->cards[node->card_count++] = (Card){.free_milli = {MILLI, MILLI}};
    node->size.gpu_milli = 0;
    for (size_t i = 0; i < node->card_count; i++) {
        Card *card = &node->cards[i];
        bool was_taken = card->spec.taken;
        card->spec = i < spec->gpu_count ? spec->gpus[i] : (GpuSpec){.pool = NO_ID};
        for (Horizon horizon = NOW; horizon < HORIZON_COUNT; horizon++)
            card->free_milli[horizon] += (was_taken - card->spec.taken) * MILLI;
        node->size.gpu_milli += card->spec.pool == NO_ID ? 0 : MILLI;
    }
}

void engine_set_node(Engine *engine, NodeId id, const NodeSpec *spec)
{
    if ((size_t)id == engine->nodes->len) {
        Node added = {.id = id, .replicas = g_ptr_array_new()};
        g_ptr_array_add(engine->nodes, g_memdup2(&added, sizeof added));
        engine->gpuless_node_count++;
    }
    Node *node = node_at(engine, id);
    lifecycle_drop_claims_on(engine, node);
    dissolve_pools_on(engine, node);
    engine->gpuless_node_count -= !node->size.gpu_milli;

    node->closed = spec->closed;
    node->size.cpu_milli = MIN(spec->cpu_milli, UNLIMITED);
    node->size.memory_mib = MIN(spec->memory_mib, UNLIMITED);
    set_cards(node, spec);
    g_free(node->drains);
    node->drains = g_memdup2(spec->drains, spec->drain_count * sizeof *spec->drains);
    node->drain_count = spec->drain_count;
    g_free(node->domains);
    node->domains = g_memdup2(spec->domains, spec->level_count * sizeof *spec->domains);
    node->level_count = spec->level_count;

    engine->gpuless_node_count += !node->size.gpu_milli;
    dissolve_pools_on(engine, node);
    team_set_all_changed(engine);
    engine->round++;
}

void engine_set_node_filter(Engine *engine, NodeFilter filter, void *context)
{
    engine->filter = filter;
    engine->filter_context = context;
    g_autoptr(GPtrArray) claims = g_ptr_array_copy(engine->claims, NULL, NULL);
    /* One that isn't firm rests on jobs that haven't had notice, and is planned again anyway. */
    EACH(Job, claim, claims)
        if (claim->firm && !filter_allows_claim(engine, claim, claim->pool, false))
            lifecycle_drop_claim(engine, claim);
    team_set_all_changed(engine);
    engine->round++;
}

void engine_set_node_load(Engine *engine, NodeId id, int64_t cpu_milli, int64_t memory_mib)
{
    Node *node = node_at(engine, id);
    Resources load = {0, cpu_milli, memory_mib};
    space_add_load(engine, node, resources_minus(load, node->load));
    team_wake_borrowers_on(engine, node);
    engine->round += !resources_fit(node->load, load);
    if (node->used_cpu_milli[SOON] > node->size.cpu_milli ||
        node->used_memory_mib[SOON] > node->size.memory_mib)
        lifecycle_drop_claims_on(engine, node);
    node->load = load;
}

void engine_set_paused(Engine *engine, bool paused)
{
    engine->paused = paused;
    team_set_all_changed(engine);
    engine->round++;
}
