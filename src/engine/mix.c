/* Four things make room worth more or less than its count of GPUs:
 *
 * - A part of a card is worth what the fractions seen so far would fill of it.
 * - GPUs are worth only as much as the CPUs and memory beside them can feed.
 * - Room for a job of several GPUs is worth extra, steeply more as it gets short of the demand.
 * - A pool that jobs insist on is dearer to those that could go elsewhere (Pool.scarcity).
 *
 * These are estimates that only rank places, so they are in floating point. */
#include "engine/mix.h"

#include <math.h>

#include "engine/job.h"
#include "engine/sieve.h"

enum {
    STEPS = 100,        /* fractions are told apart to a hundredth of a GPU */
    WIDEST = 16,        /* larger replicas count as this many GPUs */
    BANDS = 16,         /* of CPUs, and of memory, for a GPU; each is √2 times the last */
    APPETITES = 8,      /* the commonest pairs of bands stand for all */
    REPRICE_EVERY = 64, /* requests */
    FADE_EVERY = 16384, /* requests, after which the past counts half */
};

/* How many fractions a gap is expected to be offered before it is given up. */
static const double OFFERS = 20;
/* The jobs on one node even each other out, and the lean ones are steered to lean nodes. */
static const double EVENING_OUT = 0.3;
static const double STEERING = 0.85;
/* The extra worth of room for wide jobs, where demand just meets supply. */
static const double WIDE_PREMIUM = 0.15;
/* Demand over supply counts up to this. */
static const double MOST_PRESSURE = 2;

typedef struct {
    double gpu_milli;
    double cpu_milli;
    double memory_mib;
} Demand;

/* A kind of job, by how much GPU a unit of CPU or of memory feeds. */
typedef struct {
    double weight;
    double per_cpu;
    double per_memory;
} Appetite;

struct Mix {
    int64_t requests;
    double gpu_milli;
    double fractions[STEPS + 1];
    Demand by_appetite[BANDS * BANDS];
    Demand by_width[WIDEST + 1];

    double gap_worth[STEPS + 1];
    Appetite appetites[APPETITES];
    size_t appetite_count;
    Appetite wide[WIDEST + 1]; /* its weight is the premium for room for one */
};

Mix *mix_create(void)
{
    return g_new0(Mix, 1);
}

Mix *mix_copy(const Mix *mix)
{
    return g_memdup2(mix, sizeof *mix);
}

void mix_destroy(Mix *mix)
{
    g_free(mix);
}

/* ---- Worth ---- */

double mix_card_worth(const Mix *mix, int64_t free_milli)
{
    return free_milli >= MILLI ? MILLI : mix->gap_worth[MAX(free_milli, 0) * STEPS / MILLI];
}

static double fed_milli(const Appetite *appetite, const Stock *stock)
{
    return MIN(stock->cpu_milli * appetite->per_cpu, stock->memory_mib * appetite->per_memory);
}

static int64_t wide_jobs_in(const Mix *mix, const Stock *stock, int64_t width)
{
    double milli = MIN((double)(stock->whole_cards * MILLI), fed_milli(&mix->wide[width], stock));
    return (int64_t)(milli + 0.5) / (width * MILLI);
}

double mix_worth(const Mix *mix, const Stock *stock)
{
    double worth = stock->cards_milli;
    for (size_t i = 0; i < mix->appetite_count; i++) {
        double unfed = stock->cards_milli - fed_milli(&mix->appetites[i], stock);
        worth -= mix->appetites[i].weight * MAX(unfed, 0);
    }
    for (int64_t width = 2; width <= MIN(stock->whole_cards, WIDEST); width++)
        if (mix->wide[width].weight > 0)
            worth += mix->wide[width].weight * (double)wide_jobs_in(mix, stock, width);
    return worth;
}

/* ---- Prices ---- */

typedef struct {
    double worth;
    double chance;
} Filling;

static int better_filling_first(const void *a, const void *b)
{
    return ORDER(((const Filling *)b)->worth, ((const Filling *)a)->worth);
}

/* A gap gets the best of the sizes that it is offered, and what is left of it is a gap again. */
static void price_gaps(Mix *mix)
{
    double all = 0;
    for (int size = 1; size <= STEPS; size++)
        all += mix->fractions[size];
    for (int gap = 1; all > 0 && gap < STEPS; gap++) {
        Filling fillings[STEPS];
        size_t count = 0;
        for (int size = 1; size <= gap; size++)
            if (mix->fractions[size] > 0)
                fillings[count++] =
                    (Filling){(double)size * MILLI / STEPS + mix->gap_worth[gap - size],
                              1 - exp(-OFFERS * mix->fractions[size] / all)};
        qsort(fillings, count, sizeof *fillings, better_filling_first);
        double unfilled = 1;
        mix->gap_worth[gap] = 0;
        for (size_t i = 0; i < count; i++) {
            mix->gap_worth[gap] += unfilled * fillings[i].chance * fillings[i].worth;
            unfilled *= 1 - fillings[i].chance;
        }
    }
}

static void demand_add(Demand *to, Demand more, double times)
{
    to->gpu_milli += more.gpu_milli * times;
    to->cpu_milli += more.cpu_milli * times;
    to->memory_mib += more.memory_mib * times;
}

static Appetite appetite_of(Demand demand, double weight)
{
    return (Appetite){weight, demand.cpu_milli > 0 ? demand.gpu_milli / demand.cpu_milli : INFINITY,
                      demand.memory_mib > 0 ? demand.gpu_milli / demand.memory_mib : INFINITY};
}

static int larger_demand_first(const void *a, const void *b)
{
    return ORDER(((const Demand *)b)->gpu_milli, ((const Demand *)a)->gpu_milli);
}

static void find_appetites(Mix *mix)
{
    Demand kinds[BANDS * BANDS];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (mix->by_appetite[i].gpu_milli > 0)
            kinds[count++] = mix->by_appetite[i];
    qsort(kinds, count, sizeof *kinds, larger_demand_first);
    mix->appetite_count = MIN(count, APPETITES);
    Demand all = {0};
    for (size_t i = 0; i < mix->appetite_count; i++)
        demand_add(&all, kinds[i], 1);
    for (size_t i = 0; i < mix->appetite_count; i++) {
        double weight = kinds[i].gpu_milli / all.gpu_milli;
        Demand blend = {0};
        demand_add(&blend, kinds[i], (1 - EVENING_OUT) * STEERING);
        demand_add(&blend, all, EVENING_OUT * weight * STEERING);
        blend.gpu_milli = kinds[i].gpu_milli;
        mix->appetites[i] = appetite_of(blend, weight);
    }
}

/* If requests went on as so far until the idle GPUs were gone: how much of this supply would a
 * demand need? */
static double pressure(const Mix *mix, double demand_milli, double idle_milli, double supply_milli)
{
    return MIN(demand_milli / mix->gpu_milli * idle_milli / (supply_milli + MILLI), MOST_PRESSURE);
}

static Stock stock_without_cards(const Node *node)
{
    return (Stock){
        .cpu_milli =
            (double)MAX(node->size.cpu_milli - node->used_cpu_milli[SOON], 0) + STOCK_TRACE,
        .memory_mib =
            (double)MAX(node->size.memory_mib - node->used_memory_mib[SOON], 0) + STOCK_TRACE,
    };
}

/* Adds to `counts`, by width. */
static void count_room_for_wide_jobs(const Mix *mix, const Pool *pool, int64_t *counts)
{
    const BankSet *roomy = sieve_banks(pool, VIEW_SOON, 2 * (int64_t)MILLI);
    const Bank *vacant = NULL;
    for (const Bank *bank = NULL; (bank = sieve_next_unlike(pool, roomy, bank, vacant));) {
        vacant = sieve_is_vacant(bank) ? bank : vacant;
        int64_t alike = bank == vacant ? (int64_t)sieve_count_alike(bank) : 1;
        Stock stock = stock_without_cards(bank->node);
        stock.whole_cards = bank->whole_cards;
        for (int64_t width = 2; width <= MIN(stock.whole_cards, WIDEST); width++)
            counts[width] += alike * wide_jobs_in(mix, &stock, width);
    }
}

static void price_scarcity(Engine *engine)
{
    Mix *mix = engine->mix;
    for (int width = 2; width <= WIDEST; width++)
        mix->wide[width] = appetite_of(mix->by_width[width], 0);
    double idle_milli = 0;
    int64_t wide_jobs[WIDEST + 1] = {0};
    EACH(Pool, pool, engine->pools) {
        idle_milli += (double)pool->idle_milli[SOON];
        if (!pool->stale)
            count_room_for_wide_jobs(mix, pool, wide_jobs);
    }
    for (int64_t width = 2; width <= WIDEST; width++) {
        double supply_milli = (double)(wide_jobs[width] * width * MILLI);
        double short_of = pressure(mix, mix->by_width[width].gpu_milli, idle_milli, supply_milli);
        mix->wide[width].weight = (double)(width * MILLI) * WIDE_PREMIUM * pow(short_of, 3);
    }
    EACH(Pool, pool, engine->pools)
        pool->taste.scarcity =
            pressure(mix, pool->taste.insisted_milli, idle_milli, (double)pool->idle_milli[SOON]);
}

Stock mix_stock(const Mix *mix, const Node *node, const Bank *bank)
{
    Stock stock = stock_without_cards(node);
    for (size_t i = 0; i < node->card_count; i++) {
        const Card *card = &node->cards[i];
        if (bank ? card->bank != bank : !card->bank)
            continue;
        stock.cards_milli += mix_card_worth(mix, card->free_milli[SOON]);
        stock.whole_cards += card->free_milli[SOON] == MILLI;
    }
    return stock;
}

/* ---- Learning ---- */

static size_t band_of(double ratio)
{
    return ratio > 1 ? (size_t)MIN(2 * log2(ratio), BANDS - 1) : 0;
}

static void count_set(Mix *mix, const PodSet *set)
{
    const Resources each = set->each;
    if (!each.gpu_milli)
        return;
    Demand demand = {(double)each.gpu_milli, (double)each.cpu_milli, (double)each.memory_mib};
    mix->gpu_milli += demand.gpu_milli * set->count;
    /* From 1 CPU and 4 GB a GPU. */
    size_t kind = band_of(demand.cpu_milli / demand.gpu_milli) * BANDS +
                  band_of(demand.memory_mib / demand.gpu_milli / 4);
    demand_add(&mix->by_appetite[kind], demand, set->count);
    if (each.gpu_milli < MILLI)
        mix->fractions[(each.gpu_milli * STEPS + MILLI - 1) / MILLI] += set->count;
    else
        demand_add(&mix->by_width[MIN(each.gpu_milli / MILLI, WIDEST)], demand, set->count);
}

static void count_insistence(const Engine *engine, const Job *job)
{
    int64_t gpus = 0;
    for (size_t i = 0; job->gpu_milli && i < job->spec.pool_count; i++)
        gpus += job_pool(engine, job, i)->gpus;
    for (size_t i = 0;
         gpus && job->spec.pool_count < engine->pools->len && i < job->spec.pool_count; i++) {
        Pool *pool = job_pool(engine, job, i);
        pool->taste.insisted_milli += (double)job->gpu_milli * (double)pool->gpus / (double)gpus;
    }
}

static void fade(Engine *engine)
{
    Mix *mix = engine->mix;
    mix->gpu_milli /= 2;
    for (size_t i = 0; i <= STEPS; i++)
        mix->fractions[i] /= 2;
    for (size_t i = 0; i < G_N_ELEMENTS(mix->by_appetite); i++)
        demand_add(&mix->by_appetite[i], mix->by_appetite[i], -0.5);
    for (size_t i = 0; i <= WIDEST; i++)
        demand_add(&mix->by_width[i], mix->by_width[i], -0.5);
    EACH(Pool, pool, engine->pools)
        pool->taste.insisted_milli /= 2;
}

void mix_learn(Engine *engine, const Job *job)
{
    Mix *mix = engine->mix;
    for (size_t set = 0; set < job->spec.set_count; set++)
        count_set(mix, &job->spec.sets[set]);
    count_insistence(engine, job);
    if (++mix->requests % FADE_EVERY == 0)
        fade(engine);
    if (mix->gpu_milli > 0 &&
        (mix->requests < REPRICE_EVERY || mix->requests % REPRICE_EVERY == 0)) {
        price_gaps(mix);
        find_appetites(mix);
        price_scarcity(engine);
    }
}
