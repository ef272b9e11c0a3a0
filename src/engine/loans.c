#include "engine/loans.h"

#include "engine/job.h"
#include "engine/resources.h"
#include "engine/share.h"

static void add_loans(GArray *loans, const Engine *engine, const Job *job)
{
    Loan loan = {
        share_of_job(job, job->pool), 0,     job_rebalanceable_until(engine, job),
        pool_id(job->pool),           NO_ID, .has_unlike_members = job->spec.set_count > 1};
    if (loan.until < engine->now)
        return;
    const Bank *last = NULL;
    for (const Replica *at = job->replicas; at != job->replicas + job->replica_count; at++)
        for (size_t i = 0; i < at->card_count; i++) {
            const Bank *bank = at->node->cards[at->cards[i]].bank;
            if (!bank)
                continue;
            loan.bank_pool = bank->pool->id;
            loan.bank_index = (uint32_t)(bank - bank->pool->banks);
            if (bank != last)
                g_array_append_val(loans, loan);
            last = bank;
            g_array_index(loans, Loan, loans->len - 1).gpu_milli +=
                resources_per_card(at->set->each);
        }
    if (!last)
        g_array_append_val(loans, loan);
}

Loans loans_of(const Engine *engine, Team *team)
{
    if (!team->loans)
        team->loans = g_array_new(FALSE, FALSE, sizeof(Loan));
    if (!team->knows_loans) {
        team->knows_loans = true;
        g_array_set_size(team->loans, 0);
        Job *job;
        EACH_JOB(job, team->placed[TIER_BORROWED])
            add_loans(team->loans, engine, job);
    }
    return (Loans){(const Loan *)(void *)team->loans->data, team->loans->len};
}
