#include "forecast/durations.h"

#include <stdbool.h>
#include <string.h>

static const struct {
    guint kept;  /* the latest so many */
    guint least; /* with fewer than these, the group says nothing */
} GROUPS[LIKENESS_COUNT] = {
    [SAME_NAME] = {16, 1},   [SAME_SIZE] = {32, 3},  [SAME_USER] = {128, 5},
    [SAME_TEAM] = {512, 10}, [ANY_JOB] = {8192, 30},
};

/* A group with n runs to go by is used for n / (n + this) of the draws that reach it. */
#define WIDER_GROUP_WEIGHT 2.0

/* Beyond this, the narrow groups are forgotten and learned again. */
enum {
    MOST_GROUPS = 200000
};

typedef struct {
    uint64_t key;
    Likeness likeness;
    GArray *sorted; /* of Millis */
    GArray *ring;   /* the same, with the oldest at `oldest` */
    guint oldest;
} Group;

struct Durations {
    GHashTable *groups; /* by key */
};

static uint64_t scramble(uint64_t value, uint64_t more)
{
    for (int round = 0; round < 2; round++) {
        value = (value + more + 1) * UINT64_C(0x9e3779b97f4a7c15);
        value ^= value >> 29;
    }
    return value;
}

static uint64_t scramble_text(uint64_t value, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        value = scramble(value, (unsigned char)text[i]);
    return value;
}

static uint64_t scramble_name(uint64_t value, const char *name)
{
    static const char SEPARATORS[] = " -_./=";
    while (*(name += strspn(name, SEPARATORS))) {
        size_t length = strcspn(name, SEPARATORS);
        bool has_digit = false;
        for (size_t i = 0; i < length; i++)
            has_digit |= g_ascii_isdigit(name[i]);
        value = has_digit ? value : scramble_text(value, name, length);
        name += length;
    }
    return value;
}

JobKind job_kind(const char *team, const char *user, const char *name, int64_t gpu_milli,
                 Millis time_limit)
{
    JobKind kind = {0};
    uint64_t *keys = kind.groups;
    keys[ANY_JOB] = 1;
    keys[SAME_TEAM] = scramble_text(SAME_TEAM, team, strlen(team) + 1);
    keys[SAME_USER] = scramble_text(keys[SAME_TEAM], user ? user : "", user ? strlen(user) : 1);
    keys[SAME_SIZE] = scramble(scramble(keys[SAME_USER], gpu_milli), time_limit);
    keys[SAME_NAME] = name ? scramble_name(scramble(keys[SAME_SIZE], 0), name) : 0;
    return kind;
}

static void group_destroy(void *item)
{
    Group *group = item;
    g_array_unref(group->sorted);
    g_array_unref(group->ring);
    g_free(group);
}

Durations *durations_create(void)
{
    Durations *durations = g_new(Durations, 1);
    durations->groups = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, group_destroy);
    return durations;
}

void durations_destroy(Durations *durations)
{
    if (!durations)
        return;
    g_hash_table_unref(durations->groups);
    g_free(durations);
}

static guint count_up_to(const Group *group, Millis duration)
{
    guint low = 0;
    for (guint high = group->sorted->len; low < high;) {
        guint middle = (low + high) / 2;
        if (g_array_index(group->sorted, Millis, middle) <= duration)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void group_add(Group *group, Millis duration)
{
    if (group->ring->len < GROUPS[group->likeness].kept) {
        g_array_append_val(group->ring, duration);
    } else {
        Millis *oldest = &g_array_index(group->ring, Millis, group->oldest);
        g_array_remove_index(group->sorted, count_up_to(group, *oldest) - 1);
        *oldest = duration;
        group->oldest = (group->oldest + 1) % group->ring->len;
    }
    g_array_insert_val(group->sorted, count_up_to(group, duration), duration);
}

static gboolean is_narrow(void *key G_GNUC_UNUSED, void *group, void *context G_GNUC_UNUSED)
{
    return ((Group *)group)->likeness < SAME_TEAM;
}

void durations_learn(Durations *durations, const JobKind *kind, Millis duration)
{
    if (g_hash_table_size(durations->groups) > MOST_GROUPS)
        g_hash_table_foreach_remove(durations->groups, is_narrow, NULL);
    for (Likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        if (!kind->groups[likeness])
            continue;
        Group *group = g_hash_table_lookup(durations->groups, &kind->groups[likeness]);
        if (!group) {
            group = g_new(Group, 1);
            *group =
                (Group){kind->groups[likeness], likeness, g_array_new(FALSE, FALSE, sizeof(Millis)),
                        g_array_new(FALSE, FALSE, sizeof(Millis))};
            g_hash_table_insert(durations->groups, &group->key, group);
        }
        group_add(group, duration);
    }
}

/* The runs of a group that lasted longer than the job has, and their share of the draws. */
typedef struct {
    const Millis *runs;
    guint count;
    double share;
} Source;

/* Returns how many there are. Their shares add up to 1. */
static size_t find_sources(const Durations *durations, const JobKind *kind, Millis age,
                           Source *sources)
{
    size_t count = 0;
    double left = 1;
    for (Likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        const Group *group = g_hash_table_lookup(durations->groups, &kind->groups[likeness]);
        guint shorter = group ? count_up_to(group, age) : 0;
        if (!group || group->sorted->len < GROUPS[likeness].least || shorter == group->sorted->len)
            continue;
        guint longer = group->sorted->len - shorter;
        sources[count] = (Source){&g_array_index(group->sorted, Millis, shorter), longer,
                                  left * longer / (longer + WIDER_GROUP_WEIGHT)};
        left -= sources[count++].share;
    }
    for (size_t i = 0; i < count; i++)
        sources[i].share /= 1 - left;
    return count;
}

/* `place` is from 0 up to 1, through all the sources. */
static Millis pick(const Source *sources, size_t count, double place)
{
    const Source *source = sources;
    for (; source + 1 < sources + count && place >= source->share; source++)
        place -= source->share;
    guint index = (guint)(place / source->share * source->count);
    return source->runs[MIN(index, source->count - 1)];
}

/* Evenly spaced and then shuffled, which needs fewer draws than chance would. */
void durations_draw(const Durations *durations, const JobKind *kind, Millis age, uint64_t seed,
                    Millis *draws, size_t count)
{
    Source sources[LIKENESS_COUNT];
    size_t source_count = find_sources(durations, kind, age, sources);
    double offset = (double)(scramble(seed, count) % MILLI) / MILLI;
    for (size_t i = 0; i < count; i++) {
        size_t other = scramble(seed, i) % (i + 1);
        Millis draw = source_count
                          ? pick(sources, source_count, ((double)i + offset) / (double)count)
                          : NEVER;
        draws[i] = other == i ? draw : draws[other];
        draws[other] = draw;
    }
}
