#include "engine/bookings.h"

#include "engine/cells.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/plan.h"
#include "engine/usage.h"
#include "engine/victims.h"

static Booked *booked_at(const Engine *engine, size_t index)
{
    return &g_array_index(engine->bookings, Booked, index);
}

static JobId keeper_id(size_t index)
{
    return NO_ID - 1 - (JobId)index;
}

Job *bookings_keeper(const Engine *engine, size_t index)
{
    return job_find(engine, keeper_id(index));
}

static const Booked *booked_for(const Engine *engine, const Job *keeper)
{
    return booked_at(engine, (size_t)(NO_ID - 1 - keeper->spec.id));
}

/* Early enough for any borrower to have its min_runtime and its notice. */
static Millis opens_at(const Engine *engine, const Booking *booking)
{
    const Rules *rules = &engine->rules;
    return booking->from - MAX(rules->max_grace, rules->grace) - rules->teardown -
           (rules->min_runtime < NEVER ? rules->min_runtime : 0);
}

static Millis kept_until(const Engine *engine, const Booking *booking)
{
    return MIN(booking->from + engine->rules.keep_booked_free, booking->until);
}

static void remove_keeper(Engine *engine, size_t index)
{
    JobId id = keeper_id(index);
    if (job_find(engine, id))
        engine_remove(engine, id, engine->now);
}

/* Where one follows another on the same GPUs, it needs them before the other has ended. */
static int latest_first(const void *a, const void *b)
{
    return ORDER(((const Booked *)b)->spec.from, ((const Booked *)a)->spec.from);
}

void bookings_configure(Engine *engine, const EngineConfig *config)
{
    for (size_t i = 0; i < engine->bookings->len; i++)
        remove_keeper(engine, i);
    g_array_set_size(engine->bookings, 0);
    for (size_t i = 0; i < config->booking_count; i++) {
        const Booking *spec = &config->bookings[i];
        g_assert((size_t)spec->team < config->team_count &&
                 (size_t)spec->pool < config->pool_count && spec->until < NEVER);
        g_array_append_vals(engine->bookings, &(Booked){*spec, .untaken_milli = spec->gpus * MILLI},
                            1);
    }
    g_array_sort(engine->bookings, latest_first);
}

static int64_t gpus_open_at(const Engine *engine, PoolId pool, Millis time)
{
    int64_t gpus = 0;
    for (size_t i = 0; i < engine->bookings->len; i++) {
        const Booking *spec = &booked_at(engine, i)->spec;
        if (spec->pool == pool && opens_at(engine, spec) <= time && time < spec->until)
            gpus += spec->gpus;
    }
    return gpus;
}

int64_t bookings_allot(Engine *engine, Pool *pool)
{
    int64_t spare_gpus = MAX(pool->healthy_gpus - pool->promised_gpus, 0);
    int64_t unpromised_gpus = MAX(pool->gpus - pool->promised_gpus, 0);
    int64_t later_gpus = 0;
    int64_t open_gpus = 0;
    for (size_t i = 0; i < engine->bookings->len; i++) {
        Booked *booked = booked_at(engine, i);
        const Booking *spec = &booked->spec;
        if (spec->pool != pool->id)
            continue;
        bool is_later = engine->now < opens_at(engine, spec);
        bool is_open = !is_later && engine->now < spec->until;
        if (is_later)
            later_gpus = MAX(later_gpus, gpus_open_at(engine, pool->id, opens_at(engine, spec)));
        if (is_later || is_open)
            pool->changes_at =
                MIN(pool->changes_at, is_later ? opens_at(engine, spec) : spec->until);
        int64_t due_gpus = is_open ? MIN(spec->gpus, unpromised_gpus) : 0;
        if (due_gpus < booked->due_gpus && spec->from < engine->now)
            account_of(team_at(engine, spec->team), pool)->booking_has_ended = true;
        booked->due_gpus = due_gpus;
        booked->gpus = MIN(due_gpus, spare_gpus);
        unpromised_gpus -= due_gpus;
        spare_gpus -= booked->gpus;
        open_gpus += booked->gpus;
    }
    return CLAMP(later_gpus - open_gpus, 0, spare_gpus);
}

static bool is_for(const Booked *booked, const Account *account)
{
    return booked->spec.team == account->team->id && booked->spec.pool == account->pool->id;
}

int64_t bookings_not_begun_gpus(const Engine *engine, const Account *account)
{
    int64_t gpus = 0;
    for (size_t i = 0; account->booked_gpus && i < engine->bookings->len; i++) {
        const Booked *booked = booked_at(engine, i);
        gpus += is_for(booked, account) && engine->now < booked->spec.from ? booked->gpus : 0;
    }
    return gpus;
}

int64_t bookings_due_gpus(const Engine *engine, const Account *account)
{
    int64_t gpus = 0;
    for (size_t i = 0; i < engine->bookings->len; i++) {
        const Booked *booked = booked_at(engine, i);
        gpus += is_for(booked, account) && engine->now >= booked->spec.from ? booked->due_gpus : 0;
    }
    return gpus;
}

Millis bookings_start_for(const Engine *engine, const Job *keeper)
{
    return booked_for(engine, keeper)->spec.from;
}

Millis bookings_notice_at(const Engine *engine, const Job *keeper, const GPtrArray *victims)
{
    return bookings_start_for(engine, keeper) - engine->rules.teardown -
           victims_longest_grace(engine, victims);
}

Millis bookings_kept_until(const Engine *engine, const Job *keeper)
{
    return kept_until(engine, &booked_for(engine, keeper)->spec);
}

Millis bookings_next_change(const Engine *engine)
{
    Millis next = NEVER;
    for (size_t i = 0; i < engine->bookings->len; i++) {
        const Booking *spec = &booked_at(engine, i)->spec;
        Millis at = engine->now < spec->from ? spec->from : kept_until(engine, spec);
        next = at > engine->now ? MIN(next, at) : next;
    }
    return next;
}

/* ---- Keepers ---- */

static bool is_kept(const Engine *engine, const Booked *booked)
{
    return booked->gpus && engine->now < kept_until(engine, &booked->spec);
}

struct Aside {
    int64_t *used_milli; /* guaranteed, by PoolId */
    GPtrArray *pinned;
};

/* Its cells stay on the cleared nodes, or a smaller one could take a node and strand the rest. */
static void lift(Engine *engine, Job *keeper, GPtrArray *pinned)
{
    for (size_t i = 0; i < keeper->replica_count; i++) {
        cells_pin(engine, keeper->replicas[i].cell, 1);
        g_ptr_array_add(pinned, keeper->replicas[i].cell);
    }
    cells_leave(engine, keeper);
    usage_lift(engine, keeper);
}

Aside *bookings_step_aside(Engine *engine, Team *team)
{
    Aside *aside = NULL;
    for (size_t i = 0; i < engine->bookings->len; i++) {
        if (booked_at(engine, i)->spec.team != team->id)
            continue;
        if (!is_kept(engine, booked_at(engine, i))) {
            remove_keeper(engine, i);
            continue;
        }
        if (!aside) {
            aside = g_new(Aside, 1);
            *aside = (Aside){g_new0(int64_t, engine->pools->len), g_ptr_array_new()};
        }
        Job *keeper = bookings_keeper(engine, i);
        if (keeper && keeper->counted)
            lift(engine, keeper, aside->pinned);
    }
    for (size_t i = 0; aside && i < engine->pools->len; i++)
        aside->used_milli[i] = team->accounts[i].used_milli[TIER_GUARANTEED];
    return aside;
}

/* The team's borrowers will be promoted into the booking, so nobody need make way for them. */
static int64_t wanted_milli(const Engine *engine, const Booked *booked)
{
    int64_t milli = MIN(booked->untaken_milli, booked->gpus * MILLI);
    Job *job;
    EACH_JOB(job, team_at(engine, booked->spec.team)->placed[TIER_BORROWED])
        if (engine->now < booked->spec.from && pool_id(job->pool) == booked->spec.pool &&
            job->phase == PHASE_RUNNING && job->spec.class == CLASS_STANDARD &&
            job->gpu_milli <= milli)
            milli -= job->gpu_milli;
    return milli;
}

static int larger_set_first(const void *a, const void *b)
{
    return ORDER(((const PodSet *)b)->each.gpu_milli, ((const PodSet *)a)->each.gpu_milli);
}

/* The largest gaps in the cells that the account will have at `from`, up to so many GPUs. */
static GArray *list_gaps(const Account *account, Millis from, int64_t milli)
{
    GArray *sets = g_array_new(FALSE, FALSE, sizeof(PodSet));
    for (size_t i = 0; i < account->cells.count; i++) {
        const Cell *cell = &account->cells.items[i];
        PodSet gap = {1, {.gpu_milli = cells_spare(cell).gpu_milli}};
        if (cell->ends_at > from)
            g_array_append_val(sets, gap);
    }
    g_array_sort(sets, larger_set_first);
    int64_t unused_milli =
        account->owned_gpus * MILLI - account->used_milli[TIER_GUARANTEED] - account->heirs_milli;
    milli = MIN(milli, unused_milli) / MILLI * MILLI;
    guint count = 0;
    for (; count < sets->len; count++) {
        Resources *each = &g_array_index(sets, PodSet, count).each;
        each->gpu_milli = MIN(each->gpu_milli, milli);
        if (each->gpu_milli <= 0)
            break;
        milli -= each->gpu_milli;
    }
    return g_array_set_size(sets, count);
}

static void add_keeper(Engine *engine, size_t index)
{
    const Booked *booked = booked_at(engine, index);
    Pool *pool = pool_at(engine, booked->spec.pool);
    const Account *account = account_of(team_at(engine, booked->spec.team), pool);
    g_autoptr(GArray) gaps = list_gaps(account, booked->spec.from, booked->kept_for_milli);
    if (!gaps->len)
        return;
    Job *keeper = job_create(engine, &(JobSpec){.id = keeper_id(index),
                                                .team = booked->spec.team,
                                                .user = NO_ID,
                                                .priority = INT32_MAX,
                                                .time_limit = NEVER,
                                                .sets = (const PodSet *)(void *)gaps->data,
                                                .set_count = gaps->len});
    job_create_replicas(keeper);
    g_hash_table_insert(engine->jobs, &keeper->spec.id, keeper);
    JobId id = keeper->spec.id;
    if (!plan_try(engine, keeper, pool, TIER_GUARANTEED, MEANS_PREEMPT, NULL))
        g_hash_table_remove(engine->jobs, &id);
}

/* Putting it back unseen, where nothing has changed, is what lets a pass come to an end. */
static bool put_back(Engine *engine, Job *keeper)
{
    if (!keeper || keeper->phase != PHASE_CLAIMING || !cells_enter_in_place(engine, keeper))
        return false;
    usage_put_back(engine, keeper);
    return true;
}

static void count_taken(Engine *engine, const Team *team, PoolId pool, int64_t milli)
{
    for (size_t i = engine->bookings->len; milli > 0 && i-- > 0;) {
        Booked *booked = booked_at(engine, i);
        if (booked->spec.team != team->id || booked->spec.pool != pool ||
            !is_kept(engine, booked) || engine->now < booked->spec.from)
            continue;
        int64_t taken = MIN(milli, booked->untaken_milli);
        booked->untaken_milli -= taken;
        milli -= taken;
    }
}

void bookings_step_back(Engine *engine, Team *team, Aside *aside)
{
    EACH(Pool, pool, engine->pools)
        count_taken(engine, team, pool->id,
                    account_of(team, pool)->used_milli[TIER_GUARANTEED] -
                        aside->used_milli[pool->id]);
    bool jobs_changed = team->changed;
    for (size_t i = 0; i < engine->bookings->len; i++) {
        Booked *booked = booked_at(engine, i);
        if (booked->spec.team != team->id || !is_kept(engine, booked))
            continue;
        int64_t milli = wanted_milli(engine, booked);
        if (jobs_changed || milli != booked->kept_for_milli ||
            !put_back(engine, bookings_keeper(engine, i)))
            remove_keeper(engine, i);
        booked->kept_for_milli = milli;
    }
    EACH(Cell, cell, aside->pinned)
        cells_pin(engine, cell, -1);
    g_ptr_array_unref(aside->pinned);
    g_free(aside->used_milli);
    g_free(aside);
}

void bookings_keep_free(Engine *engine)
{
    for (size_t i = engine->bookings->len; i-- > 0;)
        if (is_kept(engine, booked_at(engine, i)) && !bookings_keeper(engine, i))
            add_keeper(engine, i);
}
