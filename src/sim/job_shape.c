#include "sim/job_shape.h"

#include <string.h>

#include "policy/words.h"
#include "sim/cluster.h"
#include "sim/job_fields.h"
#include "sim/slurm.h"

enum {
    LONGEST_MODELS = 4096
};

static const Remark UNEVEN = {
    "uneven", "GPUs that can't be spread evenly over the job's nodes; it has the same total, in "
              "another number of replicas"};
static const Remark MIXED = {
    "mixed-models",
    "jobs that had GPUs of several models; each gets all of its GPUs from one of them"};
static const Remark SHARDS = {"gpu-shards", "shares of a GPU whose size the file doesn't give",
                              .is_skipped = true};

/* Of all replicas together. */
typedef struct {
    int64_t gpus;
    int64_t cpu_milli;
    int64_t memory_mib;
    int64_t nodes; /* or 0 */
} Totals;

/* `gpus` is a number, or as in "10G" the memory that a replica takes of one GPU. */
static bool read_gpus(Sheet *sheet, int64_t *gpu_milli, MemoryWish *wish, GError **error)
{
    const char *text = sheet_text(sheet, GPUS);
    wish->is_share =
        g_ascii_isdigit(*text) && strchr("gmbi", g_ascii_tolower(text[strlen(text) - 1]));
    if (wish->is_share && *sheet_text(sheet, GPU_MEMORY))
        return sheet_fail(sheet, GPU_MEMORY, error,
                          "gpus gives the memory already; leave this empty, or give gpus as a "
                          "number");
    if (wish->is_share)
        return sheet_memory(sheet, GPUS, &wish->memory_mib, error) &&
               (wish->memory_mib ||
                sheet_fail(sheet, GPUS, error, "give at least 1M, or 0 for no GPU"));
    int64_t part = MILLI;
    if (!sheet_milli(sheet, GPUS, MOST_GPUS_PER_NODE, gpu_milli, error) ||
        !sheet_integer(sheet, GPU_MILLI, *gpu_milli > 0, MILLI, &part, error))
        return false;
    *gpu_milli = *gpu_milli * part / MILLI;
    return *gpu_milli < MILLI || *gpu_milli % MILLI == 0 ||
           sheet_fail(sheet, GPUS, error,
                      "a replica cannot have %s; give a whole number, or a fraction below 1",
                      words_gpus(*gpu_milli).text);
}

/* Where no memory was asked for, Slurm shows the whole node's as the request. */
static bool read_tres(Sheet *sheet, Totals *totals, RowShape *shape, GError **error)
{
    size_t field = *sheet_text(sheet, TRES) ? TRES : REQUESTED_TRES;
    g_auto(SlurmTres) tres = {0};
    if (!slurm_parse_tres(sheet_text(sheet, field), &tres, error))
        return sheet_blame(sheet, field, error);
    *totals =
        (Totals){tres.gpus, tres.cpus * MILLI, field == TRES ? tres.memory_mib : 0, tres.nodes};
    shape->models = g_strdup(tres.types->str);
    if (strchr(shape->models, '|'))
        shape->remark = &MIXED;
    if (tres.has_shares && !tres.gpus)
        shape->remark = &SHARDS;
    return true;
}

static bool read_totals(Records *records, Totals *totals, RowShape *shape, GError **error)
{
    Sheet *sheet = records_sheet(records);
    if (!read_tres(sheet, totals, shape, error))
        return false;
    if (records_are_mapped(records, REPLICAS))
        totals->nodes = 0;
    if (records_state(records, MODEL) || !*shape->models) {
        g_free(shape->models);
        shape->models = g_strdup(sheet_text(sheet, MODEL));
    }
    if (strlen(shape->models) > LONGEST_MODELS)
        return sheet_fail(
            sheet, MODEL, error,
            "the job's models take over %d bytes; check that this is the right column",
            LONGEST_MODELS);
    int64_t fewest_nodes = records_are_ours(records) ? 1 : 0;
    return sheet_integer(sheet, TOTAL_GPUS, 0, MOST_REPLICAS, &totals->gpus, error) &&
           sheet_milli(sheet, TOTAL_CPUS, MOST_CPUS, &totals->cpu_milli, error) &&
           (totals->nodes ||
            sheet_integer(sheet, REPLICAS, fewest_nodes, MOST_REPLICAS, &totals->nodes, error));
}

/* The fewest equal parts that are at least as many as the nodes. */
static int64_t count_replicas(const Totals *totals, int64_t node_gpus)
{
    if (!totals->gpus)
        return MAX(totals->nodes, 1);
    int64_t count = totals->nodes ? MIN(totals->nodes, totals->gpus)
                                  : (totals->gpus - 1) / MAX(node_gpus, 1) + 1;
    while (totals->gpus % count && count <= MOST_REPLICAS)
        count++;
    return count;
}

/* The column that gives this row's GPUs; if none does, the one that should. */
static size_t find_gpus_field(const Records *records)
{
    static const size_t TOTALS[] = {TOTAL_GPUS, TRES, REQUESTED_TRES};
    const Sheet *sheet = records_sheet(records);
    if (records_state(records, GPUS) && records_have(records, GPUS))
        return GPUS;
    for (size_t i = 0; i < G_N_ELEMENTS(TOTALS); i++)
        if (*sheet_text(sheet, TOTALS[i]))
            return TOTALS[i];
    for (size_t i = 0; i < G_N_ELEMENTS(TOTALS) && !records_have(records, GPUS); i++)
        if (records_have(records, TOTALS[i]))
            return TOTALS[i];
    return GPUS;
}

static bool read_host_needs(Records *records, const Totals *totals, int64_t count, Resources *each,
                            GError **error)
{
    Sheet *sheet = records_sheet(records);
    int64_t cpu_milli = MIN(totals->cpu_milli / count, MOST_CPUS * MILLI);
    int64_t memory_mib = MIN(totals->memory_mib / count, MOST_MEMORY_MIB);
    if (!sheet_milli(sheet, CPUS, MOST_CPUS, &each->cpu_milli, error) ||
        !sheet_integer(sheet, CPU_MILLI, 0, MOST_CPUS * MILLI, &cpu_milli, error) ||
        !records_memory(records, MEMORY, MOST_MEMORY_MIB, &each->memory_mib, error))
        return false;
    if (cpu_milli && !records_state(records, CPUS))
        each->cpu_milli = cpu_milli;
    if (memory_mib && !records_state(records, MEMORY))
        each->memory_mib = memory_mib;
    return sheet_boolean(sheet, EXCLUSIVE, &each->alone, error);
}

bool shape_read(Records *records, int64_t node_gpus, TraceJob *job, RowShape *shape, GError **error)
{
    Sheet *sheet = records_sheet(records);
    Totals totals = {0};
    size_t field = find_gpus_field(records);
    if (!read_totals(records, &totals, shape, error) || !records_need(records, field, error))
        return false;
    totals.gpus = field == GPUS ? 0 : totals.gpus;
    int64_t count = count_replicas(&totals, node_gpus);
    if (count > MOST_REPLICAS || totals.gpus / count > MOST_GPUS_PER_NODE)
        return sheet_fail(sheet, field, error, "a job can have up to %d replicas of up to %d GPUs",
                          MOST_REPLICAS, MOST_GPUS_PER_NODE);
    if (totals.nodes && count != totals.nodes)
        shape->remark = &UNEVEN;
    Resources *each = &job->replicas.each;
    each->gpu_milli = totals.gpus / count * MILLI;
    int64_t most = count;
    if ((field == GPUS && !read_gpus(sheet, &each->gpu_milli, &shape->wish, error)) ||
        !records_memory(records, GPU_MEMORY, MOST_MEMORY_MIB, &shape->wish.memory_mib, error) ||
        !read_host_needs(records, &totals, count, each, error) ||
        !sheet_integer(sheet, MAX_REPLICAS, count, MOST_REPLICAS, &most, error))
        return false;
    job->replicas.count = (int32_t)count;
    job->extra_count = (int32_t)(most - count);
    return true;
}

void shape_clear(RowShape *shape)
{
    g_free(shape->models);
}
