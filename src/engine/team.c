#include "engine/team.h"

#include "engine/job.h"
#include "engine/members.h"

static const Limit *copy_limits(const Limit *limits, size_t count)
{
    Limit *copy = g_memdup2(limits, count * sizeof *limits);
    for (size_t i = 0; i < count; i++)
        copy[i].pools = g_memdup2(limits[i].pools, limits[i].pool_count * sizeof(PoolId));
    return copy;
}

static void free_limits(const Limit *limits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_free((void *)limits[i].pools);
    g_free((void *)limits);
}

static void free_configuration(Team *team)
{
    g_free((void *)team->spec.guarantees);
    free_limits(team->spec.limits, team->spec.limit_count);
    free_limits(team->spec.user_limits, team->spec.user_limit_count);
    g_free(team->accounts);
}

Team *team_create(TeamId id)
{
    Team *team = g_new0(Team, 1);
    team->id = id;
    team->members = members_create();
    team->heads = job_tree_create();
    for (Tier tier = 0; tier < TIER_COUNT; tier++)
        team->placed[tier] = job_tree_create();
    for (size_t i = 0; i < G_N_ELEMENTS(team->lineup.classes); i++)
        team->lineup.classes[i] = (ClassLines){.lines = g_ptr_array_new(), .tried = NO_ROUND};
    team->lineup.current_until = -NEVER;
    team->lineup.starving = g_ptr_array_new();
    team->awaits_place_since = team->borrowers_tried = NO_ROUND;
    return team;
}

void team_destroy(Team *team)
{
    if (!team)
        return;
    free_configuration(team);
    g_hash_table_destroy(team->members);
    g_tree_destroy(team->heads);
    for (Tier tier = 0; tier < TIER_COUNT; tier++)
        g_tree_destroy(team->placed[tier]);
    for (size_t i = 0; i < G_N_ELEMENTS(team->lineup.classes); i++)
        g_ptr_array_unref(team->lineup.classes[i].lines);
    g_ptr_array_unref(team->lineup.starving);
    g_clear_pointer(&team->loans, g_array_unref);
    g_free(team);
}

bool team_is_under_limit(const Team *team)
{
    while (team && !team->spec.limit_count)
        team = team->parent;
    return team;
}

void team_set_changed(Engine *engine, Team *team)
{
    team->changed = true;
    team->lineup.current_until = -NEVER;
    team->knows_loans = false;
    team_retry_displacing(team);
    engine->due_teams->data[team->id] = 1;
}

void team_set_all_changed(Engine *engine)
{
    EACH(Team, team, engine->teams)
        team_set_changed(engine, team);
}

void team_retry_displacing(Team *team)
{
    for (size_t i = 0; i < G_N_ELEMENTS(team->lineup.classes); i++)
        team->lineup.classes[i].displacing_failed = false;
}

void team_wake_borrowers_on(Engine *engine, const Node *node)
{
    EACH(Replica, replica, node->replicas) {
        Team *team = replica->job->team;
        if (replica->job->tier != TIER_BORROWED)
            continue;
        team_retry_displacing(team);
        if (team->awaits_neighbours) {
            team->awaits_neighbours = false;
            engine->due_teams->data[team->id] = 1;
        }
    }
}

void team_wake_neighbours_of(Engine *engine, const Job *job)
{
    for (size_t i = 0; i < job->replica_count; i++)
        team_wake_borrowers_on(engine, job->replicas[i].listed_on);
}

static void configure(const Engine *engine, Team *team, const TeamSpec *spec)
{
    free_configuration(team);
    team->spec = *spec;
    team->spec.guarantees = g_memdup2(spec->guarantees, spec->guarantee_count * sizeof(Guarantee));
    team->spec.limits = copy_limits(spec->limits, spec->limit_count);
    team->spec.user_limits = copy_limits(spec->user_limits, spec->user_limit_count);
    team->has_children = false;
    members_reset(engine, team);

    team->accounts = g_new(Account, engine->pools->len);
    EACH(Pool, pool, engine->pools)
        *account_of(team, pool) =
            (Account){.team = team, .pool = pool, .lend_limit_milli = UNLIMITED, .blocker = NO_ID};
}

/* What a team hands to its children is theirs alone. */
static void promise_guarantees(const Engine *engine, Team *team)
{
    for (size_t i = 0; i < team->spec.guarantee_count; i++) {
        const Guarantee *guarantee = &team->spec.guarantees[i];
        const Pool *pool = pool_at(engine, guarantee->pool);
        account_of(team, pool)->promised_gpus += guarantee->gpus;
        account_of(team, pool)->shape = guarantee->shape;
        account_of(team, pool)->lend_limit_milli = guarantee->lend_limit_milli;
        account_of(team->parent, pool)->promised_gpus -= guarantee->gpus;
    }
}

void team_configure_all(Engine *engine, const EngineConfig *config)
{
    g_assert(config->team_count >= engine->teams->len);
    while (engine->teams->len < config->team_count) {
        g_ptr_array_add(engine->teams, team_create((TeamId)engine->teams->len));
        g_byte_array_append(engine->due_teams, &(guint8){1}, 1);
    }
    configure(engine, engine->root, &(TeamSpec){.parent = NO_ID, .weight_milli = MILLI});
    EACH(Team, team, engine->teams) {
        const TeamSpec *spec = &config->teams[team->id];
        g_assert(spec->weight_milli > 0);
        configure(engine, team, spec);
        team->parent = spec->parent == NO_ID ? engine->root : team_at(engine, spec->parent);
    }
    engine->team_depth = 0;
    EACH(Team, team, engine->teams) {
        team->parent->has_children = true;
        team->depth = 0;
        for (const Team *above = team->parent; above; above = above->parent) {
            team->depth++;
            g_assert((size_t)team->depth <= config->team_count);
        }
        engine->team_depth = MAX(engine->team_depth, team->depth);
        promise_guarantees(engine, team);
    }
    EACH(Team, team, engine->teams)
        EACH(Pool, pool, engine->pools)
            account_of(team, pool)->promised_gpus = MAX(account_of(team, pool)->promised_gpus, 0);
}
