#include "engine/resettle.h"

#include "engine/cells.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/resources.h"

/* All the guaranteed work of one team in one bank. */
typedef struct {
    const Account *account;
    Bank *bank;
    Resources size;
    Cell *cell;
} Footprint;

static void demote_excess(Engine *engine, const Account *account)
{
    if (account->used_milli[TIER_GUARANTEED] <= account->promised_gpus * MILLI)
        return;
    g_autoptr(GPtrArray) jobs = job_tree_list(account->team->placed[TIER_GUARANTEED]);
    for (size_t i = jobs->len;
         i-- > 0 && account->used_milli[TIER_GUARANTEED] > account->promised_gpus * MILLI;) {
        Job *job = g_ptr_array_index(jobs, i);
        if (job->pool != account->pool || job->spec.class != CLASS_STANDARD)
            continue;
        Reason reason = job_reason(job, REASON_GUARANTEE_LOWERED, job->pool);
        reason.limit = account->promised_gpus * MILLI;
        cells_demote(engine, job);
        lifecycle_change_tier(engine, job, reason);
    }
}

static void measure_bank(Engine *engine, Bank *bank, GArray *footprints)
{
    size_t first = footprints->len;
    bool card_counted[MOST_GPUS_PER_NODE] = {false};
    EACH(Replica, replica, bank->node->replicas) {
        const Job *job = replica->job;
        if (!job->counted || job->tier != TIER_GUARANTEED || cells_bank_under(replica) != bank)
            continue;
        Footprint own = {.account = account_of(job->team, bank->pool), .bank = bank};
        size_t at = first;
        while (at < footprints->len &&
               g_array_index(footprints, Footprint, at).account != own.account)
            at++;
        if (at == footprints->len)
            g_array_append_val(footprints, own);
        Resources size = replica->set->each;
        size.gpu_milli = 0;
        for (size_t i = 0; i < replica->card_count; i++) {
            size.gpu_milli += card_counted[replica->cards[i]] ? 0 : MILLI;
            card_counted[replica->cards[i]] = true;
        }
        resources_add(&engine->trail, &g_array_index(footprints, Footprint, at).size, size, 1);
    }
}

static int larger_footprint_first(const void *left, const void *right)
{
    const Footprint *a = left;
    const Footprint *b = right;
    int order = resources_compare(b->size, a->size);
    if (!order)
        order = ORDER(a->bank, b->bank);
    return order ? order : ORDER(a->account->team->id, b->account->team->id);
}

/* Job by job, a small job would bring a small cell to a node that its team fills. So cells first
 * go to whole footprints, the largest first, and are pinned there while the jobs enter. */
void resettle_pool(Engine *engine, Pool *pool)
{
    EACH(Team, team, engine->teams)
        demote_excess(engine, account_of(team, pool));

    g_autoptr(GArray) footprints = g_array_new(FALSE, FALSE, sizeof(Footprint));
    for (size_t i = 0; i < pool->bank_count; i++)
        measure_bank(engine, &pool->banks[i], footprints);
    g_array_sort(footprints, larger_footprint_first);
    for (size_t i = 0; i < footprints->len; i++) {
        Footprint *footprint = &g_array_index(footprints, Footprint, i);
        footprint->cell = cells_bring(engine, footprint->account, footprint->bank, footprint->size);
        if (footprint->cell)
            cells_pin(engine, footprint->cell, 1);
    }
    EACH(Team, team, engine->teams)
        team->has_jobs_outside_cells = true;
    EACH(Team, team, engine->teams)
        resettle_team(engine, team);
    for (size_t i = 0; i < footprints->len; i++)
        if (g_array_index(footprints, Footprint, i).cell)
            cells_pin(engine, g_array_index(footprints, Footprint, i).cell, -1);
}

bool resettle_team(Engine *engine, Team *team)
{
    if (!team->has_jobs_outside_cells)
        return true;
    team->has_jobs_outside_cells = false;
    Job *job;
    EACH_JOB(job, team->placed[TIER_GUARANTEED])
        if (job->pool->stale || !cells_enter_in_place(engine, job))
            team->has_jobs_outside_cells = true;
    return !team->has_jobs_outside_cells;
}
