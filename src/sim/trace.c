/* Reads a jobs file. A job that this cluster can't run is no error here: the run rejects it. */
#include "sim/trace.h"

#include <inttypes.h>

#include "input/sheet.h"
#include "policy/terms.h"
#include "policy/words.h"
#include "sim/cluster.h"

/* Each checkpoint is a step of the run, so without a bound one row could make it endless. */
enum {
    MOST_CHECKPOINTS = 10000000
};

enum {
    ID,
    TEAM,
    SUBMIT,
    DURATION,
    GPUS,
    REPLICAS,
    CPUS,
    MEMORY,
    MODEL,
    GPU_MEMORY,
    USER,
    PRIORITY,
    CLASS,
    TIME_LIMIT,
    MAX_WAIT,
    STOP_DELAY,
    CHECKPOINT,
    RESTART_COST,
};

static const SheetColumn COLUMNS[] = {
    [ID] = {"id", .required = true},
    [TEAM] = {"team", .required = true},
    [SUBMIT] = {"submit", .required = true},
    [DURATION] = {"duration", .required = true},
    [GPUS] = {"gpus", .required = true},
    [REPLICAS] = {"replicas"},
    [CPUS] = {"cpus"},
    [MEMORY] = {"memory_mib"},
    [MODEL] = {"model"},
    [GPU_MEMORY] = {"gpu_memory_mib"},
    [USER] = {"user"},
    [PRIORITY] = {"priority"},
    [CLASS] = {"class"},
    [TIME_LIMIT] = {"time_limit"},
    [MAX_WAIT] = {"max_wait"},
    [STOP_DELAY] = {"stop_delay"},
    [CHECKPOINT] = {"checkpoint"},
    [RESTART_COST] = {"restart_cost"},
};

struct Trace {
    GArray *jobs;
    GStringChunk *names;
    GHashTable *models; /* TraceModels, by their spelling */
};

typedef struct {
    Trace *trace;
    Catalog *catalog;
} Reading;

static bool read_standing(Sheet *sheet, Catalog *catalog, TraceJob *job, GError **error)
{
    job->user = catalog_user(catalog, sheet_text(sheet, USER));
    job->team = catalog_find_team(catalog, sheet_text(sheet, TEAM), error);
    if (job->team == NO_ID)
        return sheet_blame(sheet, TEAM, error);
    Terms usual = terms_default(catalog_team(catalog, job->team));
    job->class = usual.class;
    job->time_limit = usual.time_limit;
    const char *priority = sheet_text(sheet, PRIORITY);
    if (*priority &&
        !policy_parse_priority(catalog_policy(catalog), priority, &job->priority, error))
        return sheet_blame(sheet, PRIORITY, error);
    const char *class = sheet_text(sheet, CLASS);
    return !*class || words_parse_class(class, &job->class, error) ||
           sheet_blame(sheet, CLASS, error);
}

static bool read_replicas(Sheet *sheet, PodSet *replicas, GError **error)
{
    Resources *each = &replicas->each;
    int64_t count = 1;
    if (!sheet_milli(sheet, GPUS, MOST_GPUS_PER_NODE, &each->gpu_milli, error) ||
        !sheet_integer(sheet, REPLICAS, 1, MOST_REPLICAS, &count, error) ||
        !sheet_milli(sheet, CPUS, MOST_CPUS, &each->cpu_milli, error) ||
        !sheet_integer(sheet, MEMORY, 0, MOST_MEMORY_MIB, &each->memory_mib, error))
        return false;
    replicas->count = (int32_t)count;
    return each->gpu_milli < MILLI || each->gpu_milli % MILLI == 0 ||
           sheet_fail(sheet, GPUS, error,
                      "a replica cannot have %s; give a whole number, or a fraction below 1",
                      words_gpus(each->gpu_milli).text);
}

static bool read_times(Sheet *sheet, TraceJob *job, GError **error)
{
    return sheet_duration(sheet, SUBMIT, &job->submit, error) &&
           sheet_duration(sheet, DURATION, &job->duration, error) &&
           sheet_duration(sheet, TIME_LIMIT, &job->time_limit, error) &&
           sheet_duration(sheet, MAX_WAIT, &job->max_wait, error) &&
           sheet_duration(sheet, STOP_DELAY, &job->stop_delay, error) &&
           sheet_duration(sheet, RESTART_COST, &job->restart_cost, error) &&
           sheet_duration(sheet, CHECKPOINT, &job->checkpoint, error) &&
           (!job->checkpoint || job->duration / job->checkpoint <= MOST_CHECKPOINTS ||
            sheet_fail(sheet, CHECKPOINT, error,
                       "the job would save more than %d times; give a longer span",
                       MOST_CHECKPOINTS));
}

static const TraceModels *find_models(const Reading *reading, const char *spelling,
                                      int64_t memory_mib)
{
    if (!*spelling && !memory_mib)
        return NULL;
    g_autofree char *key = g_strdup_printf("%" PRId64 " %s", memory_mib, spelling);
    TraceModels *models = g_hash_table_lookup(reading->trace->models, key);
    if (!models) {
        models = g_new0(TraceModels, 1);
        models->are_equal = !*spelling;
        models->pools = catalog_choose_pools(reading->catalog, *spelling ? spelling : NULL,
                                             memory_mib, &models->error);
        g_hash_table_insert(reading->trace->models, g_steal_pointer(&key), models);
    }
    return models;
}

static const char *find_refusal(const Reading *reading, const TraceJob *job)
{
    g_autoptr(GError) error = NULL;
    Terms terms = {job->class, job->priority, job->time_limit};
    if (terms_check(catalog_team(reading->catalog, job->team), terms, &error))
        return NULL;
    return g_string_chunk_insert_const(reading->trace->names, error->message);
}

static void free_models(void *data)
{
    TraceModels *models = data;
    g_clear_pointer(&models->pools, g_array_unref);
    g_clear_error(&models->error);
    g_free(models);
}

static bool read_job(Sheet *sheet, void *context, GError **error)
{
    Reading *reading = context;
    TraceJob job = {.max_wait = NEVER};
    int64_t gpu_memory_mib = 0;
    if (!sheet_check_unique(sheet, ID, error) ||
        !read_standing(sheet, reading->catalog, &job, error) ||
        !read_replicas(sheet, &job.replicas, error) || !read_times(sheet, &job, error) ||
        !sheet_integer(sheet, GPU_MEMORY, 0, MOST_MEMORY_MIB, &gpu_memory_mib, error))
        return false;
    job.name = g_string_chunk_insert(reading->trace->names, sheet_text(sheet, ID));
    job.models = find_models(reading, sheet_text(sheet, MODEL), gpu_memory_mib);
    job.refusal = find_refusal(reading, &job);
    g_array_append_val(reading->trace->jobs, job);
    return true;
}

Trace *trace_read(const char *path, Catalog *catalog, GPtrArray *warnings, GError **error)
{
    g_autoptr(Trace) trace = g_new(Trace, 1);
    *trace = (Trace){.jobs = g_array_new(FALSE, FALSE, sizeof(TraceJob)),
                     .names = g_string_chunk_new(1 << 16),
                     .models = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_models)};
    g_autoptr(Sheet) sheet = sheet_open(path, COLUMNS, G_N_ELEMENTS(COLUMNS), warnings, error);
    if (!sheet || !sheet_read(sheet, read_job, &(Reading){trace, catalog}, error))
        return NULL;
    return g_steal_pointer(&trace);
}

void trace_destroy(Trace *trace)
{
    if (!trace)
        return;
    g_hash_table_unref(trace->models);
    g_string_chunk_free(trace->names);
    g_array_unref(trace->jobs);
    g_free(trace);
}

JobId trace_job_count(const Trace *trace)
{
    return trace->jobs->len;
}

const TraceJob *trace_job(const Trace *trace, JobId id)
{
    return &g_array_index(trace->jobs, TraceJob, id);
}

JobSpec trace_job_spec(const Trace *trace, JobId id)
{
    const TraceJob *job = trace_job(trace, id);
    const GArray *pools = job->models ? job->models->pools : NULL;
    return (JobSpec){.id = id,
                     .team = job->team,
                     .user = job->user,
                     .class = job->class,
                     .priority = job->priority,
                     .submitted_at = job->submit,
                     .time_limit = job->time_limit,
                     .pools = pools ? (const PoolId *)pools->data : NULL,
                     .pool_count = pools ? pools->len : 0,
                     .pools_are_equal = job->models && job->models->are_equal,
                     .sets = &job->replicas,
                     .set_count = 1};
}
