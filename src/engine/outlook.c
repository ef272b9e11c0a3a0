#include "engine/outlook.h"

#include "engine/job.h"

static int lower_id_first(const void *a, const void *b)
{
    return ORDER(((const JobOutline *)a)->spec->id, ((const JobOutline *)b)->spec->id);
}

GArray *engine_list_jobs(const Engine *engine)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(JobOutline));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->jobs);
    for (void *item; g_hash_table_iter_next(&iterator, NULL, &item);) {
        const Job *job = item;
        JobOutline outline = {&job->spec, JOB_WAITING, job->started_at, job->reason.until,
                              job->left_out_behind > 0};
        if (job->phase == PHASE_RUNNING || job->phase == PHASE_STOPPING)
            outline.state = job->phase == PHASE_RUNNING ? JOB_RUNNING : JOB_STOPPING;
        if (!job_is_keeper(job))
            g_array_append_val(list, outline);
    }
    g_array_sort(list, lower_id_first);
    return list;
}
