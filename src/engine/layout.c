#include "engine/layout.h"

#include "engine/allot.h"
#include "engine/cells.h"
#include "engine/homes.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/resettle.h"
#include "engine/resources.h"
#include "engine/sieve.h"
#include "engine/space.h"

void layout_free(Pool *pool)
{
    g_free(pool->banks);
    g_free(pool->sieve);
    g_free(pool->cells.items);
    g_free(pool->promised_cells.items);
    *pool = (Pool){.id = pool->id,
                   .stale = true,
                   .told_shortfall = pool->told_shortfall,
                   .spec = pool->spec,
                   .taste = pool->taste,
                   .former_homes = pool->former_homes};
}

static GPtrArray *list_claims(const Engine *engine, const Pool *pool)
{
    GPtrArray *claims = g_ptr_array_new();
    EACH(Job, claim, engine->claims)
        if (claim->pool == pool)
            g_ptr_array_add(claims, claim);
    return claims;
}

void layout_dissolve(Engine *engine, Pool *pool)
{
    if (pool->stale)
        return;
    pool->former_homes = homes_describe(pool);
    g_autoptr(GPtrArray) claims = list_claims(engine, pool);
    EACH(Job, claim, claims)
        lifecycle_drop_claim(engine, claim);
    EACH(Team, team, engine->teams) {
        Job *job;
        EACH_JOB(job, team->placed[TIER_GUARANTEED])
            if (job->pool == pool)
                cells_leave(engine, job);
        account_of(team, pool)->cells = account_of(team, pool)->promised_cells = (Cells){0};
    }
    for (Bank *bank = pool->banks; bank != pool->banks + pool->bank_count; bank++)
        for (size_t i = 0; i < bank->node->card_count; i++)
            if (bank->node->cards[i].bank == bank)
                bank->node->cards[i].bank = NULL;
    layout_free(pool);
}

/* Also notes when that next changes. */
static bool is_drained(const Engine *engine, Pool *pool, const Node *node, size_t card)
{
    bool drained = false;
    for (size_t i = 0; i < node->drain_count; i++) {
        const Drain *drain = &node->drains[i];
        if ((drain->gpu != NO_ID && (size_t)drain->gpu != card) || drain->until <= engine->now)
            continue;
        bool has_begun = drain->from <= engine->now;
        drained |= has_begun;
        pool->changes_at = MIN(pool->changes_at, has_begun ? drain->until : drain->from);
    }
    return drained;
}

static bool has_strays(const Bank *bank)
{
    EACH(Replica, replica, bank->node->replicas)
        for (size_t i = 0; replica->job->pool != bank->pool && i < replica->card_count; i++)
            if (bank->node->cards[replica->cards[i]].bank == bank)
                return true;
    return false;
}

static void add_bank(Engine *engine, Pool *pool, Node *node)
{
    Bank *bank = &pool->banks[pool->bank_count];
    *bank = (Bank){.node = node, .pool = pool};
    int64_t usable = 0;
    for (size_t i = 0; i < node->card_count; i++) {
        Card *card = &node->cards[i];
        if (card->spec.pool != pool->id)
            continue;
        bank->installed_gpus++;
        bool works = !node->closed && !card->spec.failed;
        card->drained = is_drained(engine, pool, node, i) && works;
        pool->drained_gpus += card->drained;
        pool->taken_gpus += card->spec.taken;
        if (works && !card->drained) {
            card->bank = bank;
            usable++;
        }
    }
    bank->size = resources_share(node->size, usable);
    if (usable)
        space_add_bank(engine, bank);
    pool->has_strays |= has_strays(bank);
    pool->bank_count += bank->installed_gpus > 0;
    pool->gpus += bank->installed_gpus;
    pool->healthy_gpus += usable;
    pool->widest_gpus = MAX(pool->widest_gpus, bank->installed_gpus);
}

static void find_alike_banks(Pool *pool)
{
    for (size_t next = pool->bank_count; next > 0; next--) {
        Bank *bank = &pool->banks[next - 1];
        bool is_like_next =
            next < pool->bank_count && !resources_compare(bank->node->size, bank[1].node->size);
        bank->alike_until = is_like_next ? bank[1].alike_until : next;
    }
}

static void tell_shortfall(Engine *engine, Pool *pool)
{
    int64_t shortfall = MAX(pool->promised_gpus - pool->healthy_gpus, 0);
    if (shortfall == pool->told_shortfall)
        return;
    pool->told_shortfall = shortfall;
    Reason reason = reason_new(REASON_SHORTFALL);
    reason.pool = pool->id;
    reason.wanted = pool->promised_gpus * MILLI;
    reason.available = pool->healthy_gpus * MILLI;
    lifecycle_tell(engine, DECISION_SHORTFALL, NULL, reason);
}

static void rebuild(Engine *engine, Pool *pool, bool prefers_homes)
{
    pool->stale = false;
    pool->changes_at = NEVER;
    pool->bank_count = 0;
    pool->most_banks = engine->nodes->len + 1;
    pool->banks = g_new(Bank, pool->most_banks);
    pool->sieve = sieve_create(pool->most_banks);
    EACH(Node, node, engine->nodes)
        add_bank(engine, pool, node);
    find_alike_banks(pool);
    allot_cells(engine, pool);
    tell_shortfall(engine, pool);
    resettle_pool(engine, pool, prefers_homes);
    engine->round++;
}

/* Planning anew, an owner could take the GPUs that were cleared for a booking, or have to give a
 * second notice. */
static void rebuild_around_claims(Engine *engine, Pool *pool)
{
    g_autoptr(GPtrArray) claims = list_claims(engine, pool);
    layout_dissolve(engine, pool);
    rebuild(engine, pool, true);
    EACH(Job, claim, claims)
        resettle_claim(engine, claim);
}

void layout_refresh(Engine *engine)
{
    EACH(Pool, pool, engine->pools) {
        if (pool->stale)
            rebuild(engine, pool, false);
        else if (pool->changes_at <= engine->now)
            rebuild_around_claims(engine, pool);
    }
}
