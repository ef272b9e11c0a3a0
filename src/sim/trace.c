/* Reads a jobs file. A job that this cluster can't run is no error here: the run rejects it. */
#include "sim/trace.h"

#include <inttypes.h>
#include <string.h>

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
    GRACE,
    REQUEUE,
    EXCLUSIVE,
    REQUIRE_TOPOLOGY,
    PREFER_TOPOLOGY,
    MAX_REPLICAS,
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
    [GRACE] = {"grace"},
    [REQUEUE] = {"requeue"},
    [EXCLUSIVE] = {"exclusive"},
    [REQUIRE_TOPOLOGY] = {"require_topology"},
    [PREFER_TOPOLOGY] = {"prefer_topology"},
    [MAX_REPLICAS] = {"max_replicas"},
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

/* What a row says of its GPUs' memory. */
typedef struct {
    int64_t memory_mib;
    bool is_share; /* it takes that much; otherwise it is the least that a GPU must have */
} Wish;

static bool read_standing(Sheet *sheet, Catalog *catalog, TraceJob *job, GError **error)
{
    job->user = catalog_user(catalog, sheet_text(sheet, USER));
    const char *team = sheet_text(sheet, TEAM);
    if (policy_has_personal_teams(catalog_policy(catalog)) &&
        g_str_equal(team, sheet_text(sheet, USER)) &&
        catalog_find_team(catalog, team, NULL) == NO_ID)
        catalog_add_team(catalog, team);
    job->team = catalog_find_team(catalog, team, error);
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

/* `gpus` is a number, or as in "10G" the memory that a replica takes of one GPU. */
static bool read_gpus(Sheet *sheet, int64_t *gpu_milli, Wish *wish, GError **error)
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
    return sheet_milli(sheet, GPUS, MOST_GPUS_PER_NODE, gpu_milli, error) &&
           sheet_integer(sheet, GPU_MEMORY, 0, MOST_MEMORY_MIB, &wish->memory_mib, error) &&
           (*gpu_milli < MILLI || *gpu_milli % MILLI == 0 ||
            sheet_fail(sheet, GPUS, error,
                       "a replica cannot have %s; give a whole number, or a fraction below 1",
                       words_gpus(*gpu_milli).text));
}

static bool read_replicas(Sheet *sheet, TraceJob *job, GError **error)
{
    Resources *each = &job->replicas.each;
    int64_t count = 1;
    if (!sheet_integer(sheet, REPLICAS, 1, MOST_REPLICAS, &count, error) ||
        !sheet_milli(sheet, CPUS, MOST_CPUS, &each->cpu_milli, error) ||
        !sheet_integer(sheet, MEMORY, 0, MOST_MEMORY_MIB, &each->memory_mib, error) ||
        !sheet_boolean(sheet, EXCLUSIVE, &each->alone, error))
        return false;
    int64_t most = count;
    if (!sheet_integer(sheet, MAX_REPLICAS, count, MOST_REPLICAS, &most, error))
        return false;
    job->replicas.count = (int32_t)count;
    job->extra_count = (int32_t)(most - count);
    return true;
}

static bool read_topology(const Sheet *sheet, const Policy *policy, Topology *topology,
                          GError **error)
{
    bool is_required = *sheet_text(sheet, REQUIRE_TOPOLOGY);
    if (is_required && *sheet_text(sheet, PREFER_TOPOLOGY))
        return sheet_fail(sheet, PREFER_TOPOLOGY, error,
                          "a job can require a level or prefer one, but not both");
    size_t column = is_required ? REQUIRE_TOPOLOGY : PREFER_TOPOLOGY;
    if (!*sheet_text(sheet, column))
        return true;
    *topology = (Topology){is_required ? TOGETHER_REQUIRED : TOGETHER_PREFERRED,
                           policy_find_level(policy, sheet_text(sheet, column), error)};
    return topology->level != NO_ID || sheet_blame(sheet, column, error);
}

static bool read_times(Sheet *sheet, TraceJob *job, GError **error)
{
    return sheet_duration(sheet, SUBMIT, &job->submit, error) &&
           sheet_duration(sheet, DURATION, &job->duration, error) &&
           sheet_duration(sheet, TIME_LIMIT, &job->time_limit, error) &&
           sheet_duration(sheet, MAX_WAIT, &job->max_wait, error) &&
           sheet_duration(sheet, STOP_DELAY, &job->stop_delay, error) &&
           sheet_duration(sheet, RESTART_COST, &job->restart_cost, error) &&
           sheet_duration(sheet, GRACE, &job->grace, error) &&
           sheet_duration(sheet, CHECKPOINT, &job->checkpoint, error) &&
           (!job->checkpoint || job->duration / job->checkpoint <= MOST_CHECKPOINTS ||
            sheet_fail(sheet, CHECKPOINT, error,
                       "the job would save more than %d times; give a longer span",
                       MOST_CHECKPOINTS));
}

static const TraceModels *find_models(Trace *trace, const Catalog *catalog, const char *spelling,
                                      Wish wish)
{
    if (!*spelling && !wish.memory_mib)
        return NULL;
    g_autofree char *key =
        g_strdup_printf("%d %" PRId64 " %s", wish.is_share, wish.memory_mib, spelling);
    TraceModels *models = g_hash_table_lookup(trace->models, key);
    if (models)
        return models;
    const char *names = *spelling ? spelling : NULL;
    models = g_new0(TraceModels, 1);
    models->are_equal = !names;
    models->pools = wish.is_share
                        ? catalog_choose_share(catalog, names, wish.memory_mib,
                                               &models->share_milli, &models->error)
                        : catalog_choose_pools(catalog, names, wish.memory_mib, &models->error);
    g_hash_table_insert(trace->models, g_steal_pointer(&key), models);
    return models;
}

const TraceModels *trace_find_models(Trace *trace, const Catalog *catalog, const char *spelling,
                                     int64_t gpu_memory_mib)
{
    return find_models(trace, catalog, spelling, (Wish){gpu_memory_mib});
}

const char *trace_find_refusal(Trace *trace, const Catalog *catalog, const TraceJob *job)
{
    g_autoptr(GError) error = NULL;
    Terms terms = {job->class, job->priority, job->time_limit};
    if (terms_check(catalog_team(catalog, job->team), terms, &error) &&
        terms_check_grace(catalog_policy(catalog), job->grace, &error))
        return NULL;
    return g_string_chunk_insert_const(trace->names, error->message);
}

static void free_models(void *data)
{
    TraceModels *models = data;
    g_clear_pointer(&models->pools, g_array_unref);
    g_clear_error(&models->error);
    g_free(models);
}

void trace_add_job(Trace *trace, TraceJob job)
{
    job.name = g_string_chunk_insert(trace->names, job.name);
    job.extra = (PodSet){1, job.replicas.each};
    g_array_append_val(trace->jobs, job);
}

static bool read_job(Sheet *sheet, void *context, GError **error)
{
    Reading *reading = context;
    TraceJob job = {.max_wait = NEVER, .requeue = true};
    Wish wish = {0};
    if (!sheet_check_unique(sheet, ID, error) ||
        !read_standing(sheet, reading->catalog, &job, error) ||
        !read_gpus(sheet, &job.replicas.each.gpu_milli, &wish, error) ||
        !read_replicas(sheet, &job, error) || !read_times(sheet, &job, error) ||
        !read_topology(sheet, catalog_policy(reading->catalog), &job.topology, error) ||
        !sheet_boolean(sheet, REQUEUE, &job.requeue, error))
        return false;
    job.name = sheet_text(sheet, ID);
    job.models = find_models(reading->trace, reading->catalog, sheet_text(sheet, MODEL), wish);
    if (wish.is_share)
        job.replicas.each.gpu_milli = job.models->share_milli;
    job.refusal = trace_find_refusal(reading->trace, reading->catalog, &job);
    trace_add_job(reading->trace, job);
    return true;
}

Trace *trace_create(void)
{
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){.jobs = g_array_new(FALSE, FALSE, sizeof(TraceJob)),
                     .names = g_string_chunk_new(1 << 16),
                     .models = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_models)};
    return trace;
}

Trace *trace_read(const char *path, Catalog *catalog, GPtrArray *warnings, GError **error)
{
    g_autoptr(Trace) trace = trace_create();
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

JobId trace_extra_id(const Trace *trace, JobId job, int32_t index)
{
    return trace_job_count(trace) + job * MOST_REPLICAS + index;
}

int32_t trace_extra_index(const Trace *trace, JobId id)
{
    JobId past = id - trace_job_count(trace);
    return past < 0 ? NO_ID : (int32_t)(past % MOST_REPLICAS);
}

JobId trace_whole_job(const Trace *trace, JobId id)
{
    JobId past = id - trace_job_count(trace);
    return past < 0 ? id : past / MOST_REPLICAS;
}

JobSpec trace_job_spec(const Trace *trace, JobId id)
{
    JobId whole = trace_whole_job(trace, id);
    const TraceJob *job = trace_job(trace, whole);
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
                     .sets = id == whole ? &job->replicas : &job->extra,
                     .set_count = 1,
                     .never_preempts = job->never_preempts,
                     .grace = job->grace,
                     .topology = job->topology,
                     .is_extra = id != whole,
                     .core = whole};
}
