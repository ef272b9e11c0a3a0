/* A bank is graded by the most that one replica could get there. For each view and grade there is a
 * set of the banks that reach it, and one more set has the vacant banks. The sets' sizes come last.
 */
#include "engine/sieve.h"

static const int64_t GRADE_MILLI[] = {1, 250, 500, 1000, 2000, 4000, 8000};

enum {
    WORD_BITS = 64,
    GRADES = G_N_ELEMENTS(GRADE_MILLI),
    VACANT_SET = VIEW_COUNT * GRADES,
    SET_COUNT,
};

static size_t words_for(size_t banks)
{
    return banks / WORD_BITS + 1;
}

BankSet *sieve_create(size_t most_banks)
{
    return g_new0(BankSet, (words_for(most_banks) + 1) * SET_COUNT);
}

static BankSet *set_at(const Pool *pool, size_t index)
{
    return pool->sieve + index * words_for(pool->most_banks);
}

static int grades_reached(int64_t milli)
{
    int count = 0;
    while (count < GRADES && milli >= GRADE_MILLI[count])
        count++;
    return count;
}

static int64_t most_for_one_replica(const Bank *bank, View view)
{
    int64_t whole_milli = 0;
    int64_t gap_milli = 0;
    for (size_t i = 0; i < bank->node->card_count; i++) {
        const Card *card = &bank->node->cards[i];
        if (card->bank != bank)
            continue;
        int64_t milli = card->free_milli[view == VIEW_NOW ? NOW : SOON] +
                        (view == VIEW_WITHOUT_OPPORTUNISTIC ? card->opportunistic_milli : 0);
        whole_milli += milli >= MILLI ? MILLI : 0;
        gap_milli = MAX(gap_milli, milli);
    }
    return MAX(whole_milli, gap_milli);
}

static void set_bit(Trail *trail, const Bank *bank, size_t set, bool value)
{
    size_t index = (size_t)(bank - bank->pool->banks);
    BankSet *word = &set_at(bank->pool, set)[index / WORD_BITS];
    BankSet bit = (BankSet)1 << index % WORD_BITS;
    if (value == !!(*word & bit))
        return;
    TRAIL_SET(trail, *word, *word ^ bit);
    uint64_t *size = &set_at(bank->pool, SET_COUNT)[set];
    TRAIL_SET(trail, *size, value ? *size + 1 : *size - 1);
}

/* Only a bank that is all of its node, since nothing else on the node can then change unseen. */
bool sieve_is_vacant(const Bank *bank)
{
    const Node *node = bank->node;
    return bank->whole_cards == bank->installed_gpus &&
           bank->idle_milli[SOON] == (int64_t)node->card_count * MILLI &&
           !node->used_cpu_milli[SOON] && !node->used_memory_mib[SOON];
}

static void regrade(Trail *trail, Bank *bank, View view)
{
    int before = bank->grades[view];
    int after = grades_reached(most_for_one_replica(bank, view));
    if (after == before)
        return;
    TRAIL_SET(trail, bank->grades[view], after);
    for (int grade = MIN(before, after); grade < MAX(before, after); grade++)
        set_bit(trail, bank, view * GRADES + grade, after > before);
}

void sieve_update(Trail *trail, Bank *bank, Horizon horizon)
{
    regrade(trail, bank, horizon == NOW ? VIEW_NOW : VIEW_SOON);
    if (horizon == NOW)
        return;
    regrade(trail, bank, VIEW_WITHOUT_OPPORTUNISTIC);
    set_bit(trail, bank, VACANT_SET, sieve_is_vacant(bank));
}

static size_t set_for(View view, int64_t gpu_milli)
{
    g_assert(gpu_milli > 0);
    return view * GRADES + grades_reached(gpu_milli) - 1;
}

const BankSet *sieve_banks(const Pool *pool, View view, int64_t gpu_milli)
{
    return set_at(pool, set_for(view, gpu_milli));
}

size_t sieve_count_banks(const Pool *pool, View view, int64_t gpu_milli)
{
    return set_at(pool, SET_COUNT)[set_for(view, gpu_milli)];
}

bool sieve_are_too_few(const Pool *pool, size_t bank_count, const PodSet *set)
{
    if (set->each.gpu_milli < MILLI)
        return !bank_count;
    return (int64_t)bank_count * (pool->widest_gpus * MILLI / set->each.gpu_milli) < set->count;
}

BankSet *sieve_copy(const Pool *pool, const BankSet *set)
{
    return g_memdup2(set, words_for(pool->bank_count) * sizeof *set);
}

void sieve_add(BankSet *set, size_t bank_index)
{
    set[bank_index / WORD_BITS] |= (BankSet)1 << bank_index % WORD_BITS;
}

static size_t count_in(const BankSet *set, size_t from, size_t to)
{
    size_t count = 0;
    BankSet wanted = ~(BankSet)0 << from % WORD_BITS;
    for (size_t word = from / WORD_BITS; word * WORD_BITS < to; word++, wanted = ~(BankSet)0) {
        if (word == to / WORD_BITS)
            wanted &= ((BankSet)1 << to % WORD_BITS) - 1;
        count += set[word] & wanted ? (size_t)__builtin_popcountll(set[word] & wanted) : 0;
    }
    return count;
}

size_t sieve_count(const Pool *pool, const BankSet *set)
{
    return count_in(set, 0, pool->bank_count);
}

size_t sieve_count_alike(const Bank *vacant)
{
    const Pool *pool = vacant->pool;
    return count_in(set_at(pool, VACANT_SET), (size_t)(vacant - pool->banks), vacant->alike_until);
}

/* The first of `set`, and not of `but` if there is that, in [from, to); or `to`. */
static size_t find(const BankSet *set, const BankSet *but, size_t from, size_t to)
{
    BankSet wanted = ~(BankSet)0 << from % WORD_BITS;
    for (size_t word = from / WORD_BITS; word * WORD_BITS < to; word++, wanted = ~(BankSet)0) {
        BankSet found = set[word] & wanted & ~(but ? but[word] : 0);
        if (found)
            return MIN(word * WORD_BITS + __builtin_ctzll(found), to);
    }
    return to;
}

Bank *sieve_next_unlike(const Pool *pool, const BankSet *set, const Bank *after, const Bank *vacant)
{
    size_t index = after ? (size_t)(after - pool->banks) + 1 : 0;
    if (set && vacant && index < vacant->alike_until) {
        index = find(set, set_at(pool, VACANT_SET), index, vacant->alike_until);
        if (index < vacant->alike_until)
            return &pool->banks[index];
    }
    if (set)
        index = find(set, NULL, index, pool->bank_count);
    return index < pool->bank_count ? &pool->banks[index] : NULL;
}

Bank *sieve_next(const Pool *pool, const BankSet *set, const Bank *after)
{
    return sieve_next_unlike(pool, set, after, NULL);
}
