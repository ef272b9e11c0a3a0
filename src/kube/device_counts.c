#include "kube/device_counts.h"

#include "kube/workload.h"
#include "service/clock.h"

/* A chance doesn't cover everything: CPUs may have come free, say. */
#define RETRY_MS MINUTE_MS

enum {
    CHANCE_BASE = 1000003
};

typedef enum {
    NEVER_RUNS,
    MAY_BORROW,
    MAY_OWN,
} Standing;

typedef struct {
    Standing standing;
    guint chance;
} Prospect;

static Prospect assess(const PodCount *count, guint pods, const Record *seen,
                       const Service *service)
{
    const Scheduler *scheduler = service_scheduler(service);
    g_autoptr(GArray) sets = g_array_new(false, false, sizeof(PodSet));
    g_array_append_vals(sets, &(PodSet){(int32_t)pods, {count->gpus * MILLI}}, 1);
    Record job = *seen;
    job.demand = (Demand){sets, count->resource};
    job.gpu_milli = count->gpus * MILLI * pods;
    job.class = CLASS_STANDARD;
    g_autoptr(Spec) spec = scheduler_spec(scheduler, &job, NULL);
    if (!spec)
        return (Prospect){NEVER_RUNS};
    Engine *engine = scheduler_engine(scheduler);
    spec->job.class = CLASS_PROTECTED;
    bool may_own = engine_check(engine, &spec->job).code == REASON_NONE;
    guint room = 0;
    guint used = 0;
    for (size_t i = 0; i < spec->job.pool_count; i++) {
        TeamStatus team = engine_team(engine, spec->job.team, spec->job.pools[i]);
        room += may_own && team.guaranteed_milli + job.gpu_milli <= team.owned_gpus * MILLI;
        used += (guint)(team.guaranteed_milli + team.borrowed_milli + team.stopping_milli);
    }
    guint signs = room * CHANCE_BASE + MIN(count->free_nodes, pods);
    return (Prospect){may_own ? MAY_OWN : MAY_BORROW, signs ? signs * CHANCE_BASE + used : 0};
}

/* The entry for this number, or else the oldest. */
static CountTrial *find_failure(CountTrials *trials, int64_t gpus)
{
    CountTrial *oldest = trials->failed;
    for (CountTrial *each = trials->failed; each < trials->failed + MOST_POD_COUNTS; each++) {
        if (each->at && each->gpus == gpus)
            return each;
        if (each->at < oldest->at)
            oldest = each;
    }
    return oldest;
}

static bool is_worth_asking(CountTrials *trials, int64_t gpus, Prospect prospect)
{
    const CountTrial *failure = find_failure(trials, gpus);
    if (prospect.standing == NEVER_RUNS)
        return false;
    if (!failure->at || failure->gpus != gpus)
        return true;
    return prospect.chance &&
           (prospect.chance != failure->chance || clock_now() >= failure->at + RETRY_MS);
}

/* When all have failed it waits for one that its team owns, to keep its turn at the guarantee. */
static int64_t pick(CountTrials *trials, const GArray *counts, guint pods, const Record *seen,
                    const Service *service)
{
    int64_t fallback = g_array_index(counts, PodCount, 0).gpus;
    Standing best = NEVER_RUNS;
    for (guint i = 0; i < counts->len; i++) {
        const PodCount *count = &g_array_index(counts, PodCount, i);
        Prospect prospect = assess(count, pods, seen, service);
        if (is_worth_asking(trials, count->gpus, prospect)) {
            trials->is_asking = true;
            trials->asked = (CountTrial){count->gpus, prospect.chance, clock_now()};
            return count->gpus;
        }
        if (prospect.standing > best) {
            best = prospect.standing;
            fallback = count->gpus;
        }
    }
    return fallback;
}

/* It only waits for victims to go, whom another number would have cost their place for nothing. */
static bool is_about_to_start(const Workload *workload, const Service *service)
{
    Engine *engine = scheduler_engine(service_scheduler(service));
    if (!engine_has_job(engine, workload->job))
        return false;
    JobStatus status = engine_job(engine, workload->job);
    return status.has_place && status.reason.code != REASON_HOLDING;
}

void device_counts_choose(Workload *workload, guint count, const Record *seen,
                          const Service *service, Mirror *mirror)
{
    workload->counts.is_asking = false;
    const GArray *counts = NULL;
    guint pods = 0;
    for (guint i = 0; i < count; i++) {
        const GArray *own = mirror_pod_counts(member_pod_at(workload->pending, i));
        counts = counts ? counts : own;
        pods += own != NULL;
    }
    if (!counts || !seen->team || seen->demand.hold || is_about_to_start(workload, service))
        return;
    int64_t gpus = pick(&workload->counts, counts, pods, seen, service);
    for (guint i = 0; i < count; i++) {
        Member *member = workload->pending->pdata[i];
        const KubePod *revised = mirror_choose_count(mirror, member->pod->uid, gpus);
        if (revised)
            member_update(member, revised);
    }
}

void device_counts_note_outcome(Workload *workload, const Service *service)
{
    CountTrials *trials = &workload->counts;
    const Record *record = workload_record(workload);
    if (record_has_gpus(record) || (trials->is_asking && is_about_to_start(workload, service))) {
        *trials = (CountTrials){0};
    } else if (trials->is_asking && !record->demand.hold) {
        *find_failure(trials, trials->asked.gpus) = trials->asked;
        trials->is_asking = false;
        workload_touch(workload);
    }
}
