#include "sim/trace.h"

#include <inttypes.h>

#include "policy/terms.h"

struct Trace {
    GArray *jobs;
    GStringChunk *names;
    GHashTable *models; /* TraceModels, by their spelling */
    bool has_dates;
};

const TraceModels *trace_find_wish(Trace *trace, const Catalog *catalog, const char *spelling,
                                   MemoryWish wish)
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
    return trace_find_wish(trace, catalog, spelling, (MemoryWish){gpu_memory_mib});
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

Trace *trace_create(void)
{
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){.jobs = g_array_new(FALSE, FALSE, sizeof(TraceJob)),
                     .names = g_string_chunk_new(1 << 16),
                     .models = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_models)};
    return trace;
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

void trace_set_dated(Trace *trace)
{
    trace->has_dates = true;
}

bool trace_has_dates(const Trace *trace)
{
    return trace->has_dates;
}

JobId trace_job_count(const Trace *trace)
{
    return trace->jobs->len;
}

const TraceJob *trace_job(const Trace *trace, JobId id)
{
    return &g_array_index(trace->jobs, TraceJob, id);
}

TraceJob *trace_edit_job(Trace *trace, JobId id)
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
