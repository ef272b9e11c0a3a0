#include "engine/queue.h"

#include "engine/job.h"
#include "engine/resources.h"

static bool asks_the_same(const Job *left, const Job *right)
{
    const JobSpec *a = &left->spec;
    const JobSpec *b = &right->spec;
    if (left->gpu_milli != right->gpu_milli || left->member != right->member ||
        a->class != b->class || a->priority != b->priority || a->time_limit != b->time_limit ||
        a->pools_are_equal != b->pools_are_equal || a->never_preempts != b->never_preempts ||
        a->is_heir != b->is_heir || a->set_count != b->set_count || a->pool_count != b->pool_count)
        return false;
    if (a->topology.need != b->topology.need || a->topology.level != b->topology.level ||
        a->is_extra != b->is_extra || (a->is_extra && a->core != b->core))
        return false;
    for (size_t i = 0; i < a->pool_count; i++)
        if (a->pools[i] != b->pools[i])
            return false;
    for (size_t i = 0; i < a->set_count; i++)
        if (a->sets[i].count != b->sets[i].count ||
            a->sets[i].constraint != b->sets[i].constraint ||
            a->sets[i].each.alone != b->sets[i].each.alone ||
            resources_compare(a->sets[i].each, b->sets[i].each))
            return false;
    return true;
}

static Line *line_for(const Engine *engine, const Job *job)
{
    Job *head;
    EACH_JOB(head, job->team->heads)
        if (asks_the_same(head, job) &&
            job_has_lost_too_much(engine, head) == job_has_lost_too_much(engine, job))
            return head->line;
    Line *line = g_new(Line, 1);
    *line = (Line){job_tree_create(), NO_ROUND, reason_new(REASON_NONE)};
    return line;
}

static void set_head(Team *team, Line *line, const Job *old_head)
{
    Job *head = job_tree_next(line->jobs, NULL);
    if (head == old_head)
        return;
    if (old_head)
        g_tree_remove(team->heads, old_head);
    if (head)
        g_tree_insert(team->heads, head, head);
    line->tried = team->borrowers_tried = NO_ROUND;
    team->changed = true;
}

void queue_add(Engine *engine, Job *job)
{
    if (job_is_keeper(job)) /* its booking places it, so it stands in no line */
        return;
    Line *line = line_for(engine, job);
    const Job *old_head = job_tree_next(line->jobs, NULL);
    job->line = line;
    g_tree_insert(line->jobs, job, job);
    set_head(job->team, line, old_head);
    /* Even behind others it brings the line's reason up to date, since it will be told that. */
    line->tried = job->team->borrowers_tried = NO_ROUND;
    queue_review_reason(engine, job);
}

void queue_remove(Job *job)
{
    Line *line = g_steal_pointer(&job->line);
    if (!line)
        return;
    const Job *old_head = job_tree_next(line->jobs, NULL);
    g_tree_remove(line->jobs, job);
    set_head(job->team, line, old_head);
    if (!g_tree_nnodes(line->jobs)) {
        g_tree_destroy(line->jobs);
        g_free(line);
    }
}

void queue_review_reason(Engine *engine, const Job *job)
{
    if (!job_is_keeper(job))
        g_array_append_val(engine->untold, job->spec.id);
}
