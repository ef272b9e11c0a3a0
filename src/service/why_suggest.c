#include "service/why_suggest.h"

#include <string.h>

#include "policy/terms.h"
#include "policy/words.h"

enum {
    MOST_OTHER_MODELS = 2
};

static const Millis ROUND_LIMITS[] = {
    5 * MINUTE_MS, 10 * MINUTE_MS, 15 * MINUTE_MS, 30 * MINUTE_MS, 45 * MINUTE_MS,
    HOUR_MS,       2 * HOUR_MS,    4 * HOUR_MS,    8 * HOUR_MS,    12 * HOUR_MS,
    DAY_MS,        2 * DAY_MS,     4 * DAY_MS,     7 * DAY_MS,
};

/* A variant of the record is a shallow copy, and is never destroyed. */
typedef struct {
    Rehearsal *rehearsal;
    const Catalog *catalog;
    const Record *record;
    json_t *found;
} Search;

static bool starts(const Search *search, const Record *variant)
{
    const PolicyTeam *team = terms_team(catalog_policy(search->catalog), variant->team);
    return terms_check(team, (Terms){variant->class, variant->priority, variant->time_limit},
                       NULL) &&
           rehearsal_start(search->rehearsal, variant);
}

/* `change` is a field of a submission. Takes `value` over. */
G_GNUC_PRINTF(4, 5)
static void offer(const Search *search, const char *change, json_t *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(search->found, json_pack("{ss so so}", "change", change, "value", value,
                                                   "message", json_text(message)));
}

static void offer_setting(const Search *search, const char *change, const char *option,
                          const char *label, const char *value)
{
    bool is_plain = !value[strspn(value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")];
    g_autofree char *word = is_plain ? g_strdup(value) : g_shell_quote(value);
    if (search->record->namespace)
        offer(search, change, json_text(value), "set gpuaas.io/%s: %s", label, word);
    else
        offer(search, change, json_text(value), "use --%s %s", option, word);
}

static void offer_to_drop(const Search *search, const char *change, const char *name)
{
    offer(search, change, json_null(), "drop %s%s", search->record->namespace ? "gpuaas.io/" : "--",
          name);
}

/* By halving: the largest from 1 to `most` that was seen to start, or 0. */
static int64_t find_largest(const Search *search, int64_t most,
                            bool (*starts_with)(const Search *search, int64_t number))
{
    int64_t best = 0;
    while (best < most) {
        int64_t middle = (best + most + 1) / 2;
        if (starts_with(search, middle))
            best = middle;
        else
            most = middle - 1;
    }
    return best;
}

/* ---- Less ---- */

/* The replicas that ask for GPUs, if they are all alike; otherwise there are none. */
static PodSet workers_of(const Record *record)
{
    const GArray *sets = record->demand.sets;
    if (!sets)
        return (PodSet){record_process_count(record), {record_milli_per_process(record)}};
    PodSet workers = {0};
    for (guint i = 0; i < sets->len; i++) {
        PodSet set = g_array_index(sets, PodSet, i);
        if (set.each.gpu_milli && workers.count)
            return (PodSet){0};
        if (set.each.gpu_milli)
            workers = set;
    }
    return workers;
}

static bool starts_resized(const Search *search, int32_t count, int64_t each_milli)
{
    Record variant = *search->record;
    g_autoptr(GArray) sets = variant.demand.sets ? g_array_copy(variant.demand.sets) : NULL;
    for (guint i = 0; sets && i < sets->len; i++) {
        PodSet *set = &g_array_index(sets, PodSet, i);
        if (set->each.gpu_milli) {
            set->count = count;
            set->each.gpu_milli = each_milli;
        }
    }
    variant.demand.sets = sets;
    variant.gpu_milli = count * each_milli;
    variant.range.least = variant.range.most = count;
    return starts(search, &variant);
}

static bool starts_with_gpus(const Search *search, int64_t gpus)
{
    return starts_resized(search, workers_of(search->record).count, gpus * MILLI);
}

static bool starts_with_replicas(const Search *search, int64_t count)
{
    return starts_resized(search, (int32_t)count, workers_of(search->record).each.gpu_milli);
}

static void try_less(const Search *search)
{
    PodSet workers = workers_of(search->record);
    const char *noun = search->record->namespace ? "pod" : "replica";
    int64_t gpus = find_largest(search, workers.each.gpu_milli / MILLI - 1, starts_with_gpus);
    if (gpus)
        offer(search, "gpus", json_integer(gpus), "ask for %s%s%s", words_gpus(gpus * MILLI).text,
              workers.count > 1 ? " per " : "", workers.count > 1 ? noun : "");
    int count = (int)find_largest(search, workers.count - 1, starts_with_replicas);
    if (count)
        offer(search, "replicas", json_integer(count), "ask for %d %s%s", count, noun,
              count > 1 ? "s" : "");
}

/* ---- Other terms ---- */

static void try_models(const Search *search)
{
    Record variant = *search->record;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    size_t enough = json_array_size(search->found) + MOST_OTHER_MODELS;
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(search->catalog); pool++) {
        variant.models = (char *)catalog_pool_model(search->catalog, pool);
        if (json_array_size(search->found) < enough && g_hash_table_add(seen, variant.models) &&
            starts(search, &variant))
            offer_setting(search, "model", "model", "models", variant.models);
    }
}

static void try_classes(const Search *search)
{
    static const JobClass safest_first[] = {CLASS_STANDARD, CLASS_OPPORTUNISTIC};
    Record variant = *search->record;
    for (size_t i = 0; i < G_N_ELEMENTS(safest_first); i++) {
        variant.class = safest_first[i];
        if (variant.class != search->record->class && starts(search, &variant)) {
            offer_setting(search, "class", "class", "class", words_class(variant.class));
            return;
        }
    }
}

static bool starts_with_round_limit(const Search *search, int64_t number)
{
    Record variant = *search->record;
    variant.time_limit = ROUND_LIMITS[number - 1];
    return variant.time_limit < search->record->time_limit && starts(search, &variant);
}

static void try_time_limits(const Search *search)
{
    int64_t number = find_largest(search, G_N_ELEMENTS(ROUND_LIMITS), starts_with_round_limit);
    if (number)
        offer_setting(search, "time_limit", "time-limit", "time-limit",
                      quantity_duration(ROUND_LIMITS[number - 1]).text);
}

/* Such a share would be another fraction of another card. */
static bool may_be_share_by_memory(const Record *record)
{
    return record->gpu_memory_mib && !record->namespace && record_milli_per_process(record) < MILLI;
}

static void try_dropping_constraints(const Search *search)
{
    const Record *record = search->record;
    Record variant = *record;
    variant.exclusive = false;
    if (record->exclusive && starts(search, &variant))
        offer_to_drop(search, "exclusive", "exclusive");
    variant = *record;
    variant.gpu_memory_mib = 0;
    if (record->gpu_memory_mib && !may_be_share_by_memory(record) && starts(search, &variant))
        offer_to_drop(search, "gpu_memory", "gpu-memory");
    variant = *record;
    variant.demand.topology = NULL;
    if (record->demand.together == TOGETHER_REQUIRED && starts(search, &variant))
        offer_to_drop(search, "require_topology", "require-topology");
}

json_t *why_suggest(Rehearsal *rehearsal, const Scheduler *scheduler, const Record *record)
{
    Search search = {rehearsal, scheduler_catalog(scheduler), record, json_array()};
    try_less(&search);
    if (record->models && !may_be_share_by_memory(record))
        try_models(&search);
    try_dropping_constraints(&search);
    try_time_limits(&search);
    try_classes(&search);
    return search.found;
}
