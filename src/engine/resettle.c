#include "engine/resettle.h"

#include "engine/bookings.h"
#include "engine/cells.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/resources.h"
#include "engine/usage.h"

/* All the guaranteed work of one team in one bank. */
typedef struct {
    const Account *account;
    const Job *choosiest; /* of its jobs: a protected one, if there is one */
    Bank *bank;
    Resources size;
    bool is_proven;   /* some of it is known to have been guaranteed */
    bool shares_bank; /* with another team's */
} Footprint;

/* The smallest cell that will do leaves a team the most room. But remainders that go their own
 * ways may need more nodes than there are, and then whole nodes are used instead, or the cells
 * stay where they were before. */
typedef enum {
    SMALLEST_CELL,
    LARGEST_CELL,
    CELLS_AT_HOME,
    PREFERENCE_COUNT
} Preference;

/* A shortfall takes the guarantee from nothing that runs, so this is more than it may own. */
static int64_t entitled_milli(const Engine *engine, const Account *account)
{
    return (account->promised_gpus + bookings_due_gpus(engine, account)) * MILLI;
}

static void demote(Engine *engine, Job *job)
{
    const Account *account = account_of(job->team, job->pool);
    Reason reason = job_reason(
        job, account->booking_has_ended ? REASON_BOOKING_ENDED : REASON_GUARANTEE_LOWERED,
        job->pool);
    reason.limit = entitled_milli(engine, account);
    cells_demote(engine, job);
    lifecycle_change_tier(engine, job, reason);
}

static void demote_excess(Engine *engine, const Account *account)
{
    g_autoptr(GPtrArray) jobs = job_tree_list(account->team->placed[TIER_GUARANTEED]);
    for (size_t i = jobs->len;
         i-- > 0 && account->used_milli[TIER_GUARANTEED] > entitled_milli(engine, account);) {
        Job *job = g_ptr_array_index(jobs, i);
        if (job->pool == account->pool && job->spec.class != CLASS_PROTECTED)
            demote(engine, job);
    }
    /* Those that are left may still stand on the booked nodes, which others will need. */
    EACH(Job, job, jobs)
        if (account->booking_has_ended && job->pool == account->pool &&
            job->spec.class != CLASS_PROTECTED)
            job->unproven_in_pass = engine->pass;
}

static void demote_unproven(Engine *engine, const Account *account)
{
    g_autoptr(GPtrArray) jobs = job_tree_list(account->team->placed[TIER_GUARANTEED]);
    EACH(Job, job, jobs)
        if (job->pool == account->pool && job->unproven_in_pass == engine->pass &&
            !cells_enter_in_place(engine, job))
            demote(engine, job);
}

static void measure_bank(Engine *engine, Bank *bank, GArray *footprints)
{
    size_t first = footprints->len;
    bool card_counted[MOST_GPUS_PER_NODE] = {false};
    EACH(Replica, replica, bank->node->replicas) {
        const Job *job = replica->job;
        if (!job->counted || job->tier != TIER_GUARANTEED || cells_bank_under(replica) != bank)
            continue;
        Footprint own = {account_of(job->team, bank->pool), job, bank};
        size_t at = first;
        while (at < footprints->len &&
               g_array_index(footprints, Footprint, at).account != own.account)
            at++;
        if (at == footprints->len)
            g_array_append_val(footprints, own);
        Footprint *footprint = &g_array_index(footprints, Footprint, at);
        footprint->is_proven |= job->unproven_in_pass != engine->pass;
        if (job->spec.class == CLASS_PROTECTED)
            footprint->choosiest = job;
        Resources size = replica->set->each;
        size.gpu_milli = 0;
        for (size_t i = 0; i < replica->card_count; i++) {
            size.gpu_milli += card_counted[replica->cards[i]] ? 0 : MILLI;
            card_counted[replica->cards[i]] = true;
        }
        resources_add(&engine->trail, &footprint->size, size, 1);
    }
    for (size_t i = first; i < footprints->len; i++)
        g_array_index(footprints, Footprint, i).shares_bank = footprints->len - first > 1;
}

/* Teams that share a bank must use their remainders there, so they choose first. */
static int least_choice_first(const void *left, const void *right)
{
    const Footprint *a = left;
    const Footprint *b = right;
    int order = ORDER(b->is_proven, a->is_proven);
    if (!order)
        order = ORDER(b->shares_bank, a->shares_bank);
    if (!order)
        order = resources_compare(b->size, a->size);
    if (!order)
        order = ORDER(a->bank, b->bank);
    return order ? order : ORDER(a->account->team->id, b->account->team->id);
}

static Cell *bring_cell(Engine *engine, const Footprint *footprint, Preference preference)
{
    const Account *account = footprint->account;
    bool largest = preference == LARGEST_CELL && !footprint->shares_bank;
    for (size_t i = 0; largest && i < account->cells.count; i++) {
        const Cell *cell = &account->cells.items[i];
        Cell *brought = !cell->replica_count && resources_fit(footprint->size, cell->size)
                            ? cells_bring(engine, footprint->choosiest, footprint->bank, cell->size)
                            : NULL;
        if (brought)
            return brought;
    }
    return cells_bring(engine, footprint->choosiest, footprint->bank, footprint->size);
}

static void pin_cells(Engine *engine, const Footprint *footprint, Preference preference,
                      GPtrArray *pinned)
{
    Cell *brought = preference == CELLS_AT_HOME ? NULL : bring_cell(engine, footprint, preference);
    for (Cell *cell = footprint->bank->cells; cell; cell = cell->next) {
        if (preference == CELLS_AT_HOME ? cell->account == footprint->account : cell == brought) {
            cells_pin(engine, cell, 1);
            g_ptr_array_add(pinned, cell);
        }
    }
}

/* In the pool or, if that is NULL, anywhere. Protected jobs go first, since they may not have
 * booked cells. Returns how many stay outside. */
static size_t enter_cells(Engine *engine, const Team *team, const Pool *pool)
{
    size_t outside = 0;
    Job *job;
    for (int is_protected = 1; is_protected >= 0; is_protected--)
        EACH_JOB(job, team->placed[TIER_GUARANTEED])
            if ((!pool || job->pool == pool) &&
                (job->spec.class == CLASS_PROTECTED) == is_protected)
                outside += !cells_enter_in_place(engine, job);
    return outside;
}

/* Job by job, a small job would bring a small cell to a node that its team fills. So cells first
 * go to whole footprints, and are pinned there while the jobs enter. Returns how many can't. */
static size_t settle(Engine *engine, const Pool *pool, GArray *footprints, Preference preference)
{
    g_autoptr(GPtrArray) pinned = g_ptr_array_new();
    for (size_t i = 0; i < footprints->len; i++)
        pin_cells(engine, &g_array_index(footprints, Footprint, i), preference, pinned);
    size_t outside = 0;
    EACH(Team, team, engine->teams)
        outside += enter_cells(engine, team, pool);
    EACH(Cell, cell, pinned)
        cells_pin(engine, cell, -1);
    return outside;
}

static size_t try_settling(Engine *engine, const Pool *pool, GArray *footprints,
                           Preference preference)
{
    TrailMark mark = trail_begin(&engine->trail);
    size_t outside = settle(engine, pool, footprints, preference);
    trail_end(&engine->trail, mark, false);
    return outside;
}

void resettle_pool(Engine *engine, Pool *pool, bool prefers_homes)
{
    EACH(Team, team, engine->teams) {
        demote_excess(engine, account_of(team, pool));
        team->has_jobs_outside_cells = true;
    }
    g_autoptr(GArray) footprints = g_array_new(FALSE, FALSE, sizeof(Footprint));
    for (size_t i = 0; i < pool->bank_count; i++)
        measure_bank(engine, &pool->banks[i], footprints);
    g_array_sort(footprints, least_choice_first);

    Preference best = CELLS_AT_HOME;
    size_t fewest = prefers_homes ? try_settling(engine, pool, footprints, best) : SIZE_MAX;
    for (Preference preference = 0; fewest && preference < PREFERENCE_COUNT; preference++) {
        size_t outside = try_settling(engine, pool, footprints, preference);
        best = outside < fewest ? preference : best;
        fewest = MIN(fewest, outside);
    }
    settle(engine, pool, footprints, best);
    EACH(Team, team, engine->teams)
        demote_unproven(engine, account_of(team, pool));
}

bool resettle_team(Engine *engine, Team *team)
{
    if (!team->has_jobs_outside_cells)
        return true;
    team->has_jobs_outside_cells = enter_cells(engine, team, NULL) > 0;
    return !team->has_jobs_outside_cells;
}

void resettle_claim(Engine *engine, Job *job)
{
    Breach breach;
    if (job->tier != TIER_GUARANTEED ||
        !cells_are_within_guarantee(engine, account_of(job->team, job->pool), job) ||
        usage_find_breach(engine, job, job->pool, AT_PRESENT, &breach) ||
        !cells_enter_in_place(engine, job))
        return;
    usage_put_back(engine, job);
    lifecycle_claim(engine, job, job->reason);
}
