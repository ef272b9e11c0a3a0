/* engine_copy(). The same policy and nodes give the same banks and guarantees, so only what history
 * has decided is carried over: booked cells, homes, the jobs, and what has been tried. */
#include "engine/bookings.h"
#include "engine/cells.h"
#include "engine/homes.h"
#include "engine/job.h"
#include "engine/layout.h"
#include "engine/lifecycle.h"
#include "engine/members.h"
#include "engine/mix.h"
#include "engine/queue.h"
#include "engine/space.h"
#include "engine/team.h"
#include "engine/usage.h"

#include <string.h>

static void copy_array(GArray *to, const GArray *from)
{
    g_array_append_vals(g_array_set_size(to, 0), from->data, from->len);
}

/* So that the copy's deal keeps every booked cell as it is. */
static GArray *describe_as_tied(const Pool *pool)
{
    GArray *formers = homes_describe(pool);
    for (guint i = 0; i < formers->len; i++)
        g_array_index(formers, FormerHome, i).tied = true;
    return formers;
}

static Engine *copy_cluster(const Engine *from)
{
    g_autofree TeamSpec *teams = g_new(TeamSpec, from->teams->len);
    EACH(Team, team, from->teams)
        teams[team->id] = team->spec;
    g_autofree PoolSpec *pools = g_new(PoolSpec, from->pools->len + 1);
    EACH(Pool, pool, from->pools)
        pools[pool->id] = pool->spec;
    Engine *copy = engine_create(
        &(EngineConfig){from->rules, from->pools->len, teams, from->teams->len, pools});
    copy_array(copy->bookings, from->bookings);
    /* Their places, which the jobs' rank needs. */
    EACH(Team, team, from->teams)
        members_copy(copy, team_at(copy, team->id), team);
    engine_set_node_filter(copy, from->filter, from->filter_context);
    EACH(Node, node, from->nodes) {
        GpuSpec gpus[MOST_GPUS_PER_NODE];
        for (size_t i = 0; i < node->card_count; i++)
            gpus[i] = node->cards[i].spec;
        NodeSpec spec = {node->size.cpu_milli, node->size.memory_mib, gpus,
                         node->card_count,     node->closed,          node->drains,
                         node->drain_count,    node->domains,         node->level_count};
        engine_set_node(copy, node->id, &spec);
        engine_set_node_load(copy, node->id, node->load.cpu_milli, node->load.memory_mib);
    }
    copy->now = from->now;
    EACH(Pool, pool, from->pools)
        pool_at(copy, pool->id)->former_homes = describe_as_tied(pool);
    layout_refresh(copy);
    EACH(Pool, pool, from->pools) {
        Pool *twin = pool_at(copy, pool->id);
        g_assert(twin->cells.count == pool->cells.count);
        for (size_t i = 0; i < pool->cells.count; i++)
            homes_set(copy, &twin->cells.items[i],
                      &twin->banks[pool->cells.items[i].home - pool->banks]);
    }
    return copy;
}

static void copy_place(Engine *copy, Job *twin, const Job *job)
{
    twin->pool = job->pool ? pool_at(copy, job->pool->id) : NULL;
    for (size_t i = 0; i < job->replica_count; i++) {
        const Replica *replica = &job->replicas[i];
        Replica *own = &twin->replicas[i];
        twin->placing_order[i] = job->placing_order[i];
        own->node = node_at(copy, replica->node->id);
        own->card_count = replica->card_count;
        memcpy(own->cards, replica->cards, replica->card_count * sizeof *own->cards);
        if (job->pool && replica->cell)
            cells_enter(copy, own,
                        &twin->pool->cells.items[replica->cell - job->pool->cells.items]);
    }
    if (job->counted)
        usage_put_back(copy, twin);
    if (job->overdue)
        space_take_all(copy, twin, SOON, 1);
    if (job->phase != PHASE_CLAIMING)
        space_take_all(copy, twin, NOW, 1);
}

static Job *copy_job(Engine *copy, const Job *job)
{
    Job *twin = job_create(copy, &job->spec);
    job_create_replicas(twin);
    members_find(copy, twin);
    g_hash_table_insert(copy->jobs, &twin->spec.id, twin);
    size_t plain = offsetof(Job, phase);
    memcpy((char *)twin + plain, (const char *)job + plain, sizeof(Job) - plain);
    if (job->phase != PHASE_QUEUED)
        copy_place(copy, twin, job);
    lifecycle_enter(copy, twin, job->phase);
    return twin;
}

/* Returns the twin of the last. */
static Job *copy_first_jobs(Engine *copy, GTree *jobs, size_t most)
{
    Job *twin = NULL;
    for (GTreeNode *at = g_tree_node_first(jobs); at && most--; at = g_tree_node_next(at))
        twin = copy_job(copy, g_tree_node_key(at));
    return twin;
}

/* A line keeps an equal part of `most`, or its part by length if that is more; and at least two, so
 * that its head can go. */
static void copy_lines(Engine *copy, const Engine *from, size_t most)
{
    size_t job_count = g_hash_table_size(from->jobs);
    size_t line_count = 0;
    EACH(Team, team, from->teams)
        line_count += (size_t)g_tree_nnodes(team->heads);
    most = MIN(most, job_count);
    EACH(Team, team, from->teams) {
        Job *head;
        EACH_JOB(head, team->heads) {
            size_t length = (size_t)g_tree_nnodes(head->line->jobs);
            size_t kept = MAX(MAX(most / MAX(line_count, 1), length * most / job_count), 2);
            Job *last = copy_first_jobs(copy, head->line->jobs, kept);
            if (kept < length) {
                last->left_out_behind += (int64_t)(length - kept);
                last->team->is_abridged = true;
            }
        }
    }
}

static void copy_jobs_outside_lines(Engine *copy, const Engine *from)
{
    copy_first_jobs(copy, from->stopping, SIZE_MAX);
    EACH(Team, team, from->teams)
        for (Tier tier = 0; tier < TIER_COUNT; tier++)
            copy_first_jobs(copy, team->placed[tier], SIZE_MAX);
    for (size_t i = 0; i < from->bookings->len; i++) {
        const Job *keeper = bookings_keeper(from, i);
        if (keeper && keeper->phase == PHASE_QUEUED)
            copy_job(copy, keeper);
    }
}

static void copy_progress(Engine *copy, const Team *team)
{
    Team *twin = team_at(copy, team->id);
    members_copy(copy, twin, team);
    twin->own = team->own;
    twin->family = team->family;
    twin->restraint = team->restraint;
    twin->restrained_until = team->restrained_until;
    team_set_changed(copy, twin); /* which also has it looked at if it awaits a place */
    twin->changed = team->changed;
    twin->awaits_place_since = team->awaits_place_since;
    twin->borrowers_tried = team->borrowers_tried;
    twin->starving_served_at = team->starving_served_at;
    twin->has_jobs_outside_cells = team->has_jobs_outside_cells;
    twin->is_abridged |= team->is_abridged;
    EACH(Pool, pool, copy->pools) {
        account_of(twin, pool)->blocker = account_of(team, pool)->blocker;
        account_of(twin, pool)->booked_stay_open = account_of(team, pool)->booked_stay_open;
    }
}

static void copy_line_progress(Engine *copy, const Engine *from, const Line *line)
{
    Line *twin = job_find(copy, line->head->spec.id)->line;
    twin->tried = queue_is_tried(from, line) ? from->round : NO_ROUND;
    twin->refusal = line->refusal;
    twin->reviewed = line->reviewed;
    g_queue_unlink(&copy->lines, &twin->link);
    g_queue_push_tail_link(&copy->lines, &twin->link);
}

Engine *engine_copy_front(Engine *engine, size_t most)
{
    layout_refresh(engine);
    Engine *copy = copy_cluster(engine);
    copy_jobs_outside_lines(copy, engine);
    copy_lines(copy, engine, most);
    EACH(Team, team, engine->teams)
        copy_progress(copy, team);
    for (const GList *at = engine->lines.head; at; at = at->next)
        copy_line_progress(copy, engine, at->data);
    EACH(Pool, pool, engine->pools)
        pool_at(copy, pool->id)->taste = pool->taste;
    mix_destroy(copy->mix);
    copy->mix = mix_copy(engine->mix);
    copy->paused = engine->paused;
    copy->pass = engine->pass;
    copy->round = engine->round;
    copy->turn = engine->turn;
    copy->settled_round = engine->settled_round;
    copy->retry_at = engine->retry_at;
    copy->review_at = engine->review_at;
    copy->rebalancing_waits = engine->rebalancing_waits;
    copy_array(copy->untold, engine->untold);
    copy_array(copy->decisions, engine->decisions);
    return copy;
}

Engine *engine_copy(Engine *engine)
{
    return engine_copy_front(engine, SIZE_MAX);
}
