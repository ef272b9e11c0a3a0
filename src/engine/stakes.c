#include "engine/stakes.h"

static void add_to_stake(Stake *stake, int64_t milli, Millis saved_at)
{
    if (!stake->gpu_milli)
        stake->first_saved_at = stake->last_saved_at = saved_at;
    Millis last = MAX(stake->last_saved_at, saved_at);
    stake->unsaved_work += (double)stake->gpu_milli * (double)(last - stake->last_saved_at) +
                           (double)milli * (double)(last - saved_at);
    stake->gpu_milli += milli;
    stake->first_saved_at = MIN(stake->first_saved_at, saved_at);
    stake->last_saved_at = last;
}

static Stakes find_stakes(const Bank *bank)
{
    Stakes stakes = {bank->version};
    EACH(Replica, replica, bank->node->replicas) {
        const Job *job = replica->job;
        int64_t milli = replica->set->each.gpu_milli;
        if (!milli || job->phase == PHASE_STOPPING)
            continue;
        if (job->phase == PHASE_CLAIMING || job->spec.is_extra)
            stakes.workless_milli += milli;
        else if (job->spec.class == CLASS_OPPORTUNISTIC)
            add_to_stake(&stakes.opportunistic, milli, job->saved_at);
        else
            add_to_stake(&stakes.standard, milli, job->saved_at);
    }
    return stakes;
}

/* Sharing a victim's price leaves each replica at least its own GPUs' part. */
static bool loses_more(const Stake *stake, int64_t taken_milli, Millis now, int64_t work)
{
    double most_spared = (double)MAX(stake->gpu_milli - taken_milli, 0) *
                         (double)(stake->last_saved_at - stake->first_saved_at);
    double least_lost = (double)taken_milli * (double)(now - stake->last_saved_at) +
                        MAX(stake->unsaved_work - most_spared, 0);
    return least_lost > (double)work + MILLI; /* a margin for rounding */
}

bool stakes_are_higher(const Plan *plan, Bank *bank, Resources need, const Cost *cost)
{
    if (plan->means == MEANS_HOLD || cost->ready_at > plan->ready_at ||
        cost->parts[COST_COSTLY_JOBS])
        return false;
    if (bank->stakes.version != bank->version)
        bank->stakes = find_stakes(bank);
    const Stakes *stakes = &bank->stakes;
    Millis now = plan->engine->now;
    int64_t short_milli = need.gpu_milli - bank->idle_milli[SOON] - stakes->workless_milli;
    int64_t standard_milli = short_milli - stakes->opportunistic.gpu_milli;
    if (cost->parts[COST_STANDARD_JOBS])
        return standard_milli > 0 &&
               loses_more(&stakes->standard, standard_milli, now, cost->parts[COST_STANDARD_WORK]);
    return short_milli > 0 && (standard_milli > 0 || !cost->parts[COST_OPPORTUNISTIC_JOBS] ||
                               loses_more(&stakes->opportunistic, short_milli, now,
                                          cost->parts[COST_OPPORTUNISTIC_WORK]));
}
