#include "engine/queue.h"

#include "engine/cells.h"
#include "engine/job.h"
#include "engine/request.h"
#include "engine/resources.h"
#include "engine/team.h"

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

static Line *line_for(Engine *engine, const Job *job)
{
    Job *head;
    EACH_JOB(head, job->team->heads)
        if (asks_the_same(head, job) &&
            job_has_lost_too_much(engine, head) == job_has_lost_too_much(engine, job))
            return head->line;
    Line *line = g_new(Line, 1);
    *line = (Line){.jobs = job_tree_create(),
                   .tried = NO_ROUND,
                   .refusal = {reason_new(REASON_NONE), NO_ROUND},
                   .reviewed = NO_ROUND,
                   .link.data = line};
    g_queue_push_tail_link(&engine->lines, &line->link);
    return line;
}

bool queue_is_tried(const Engine *engine, const Line *line)
{
    const Job *head = line->head;
    return line->tried == engine->round ||
           (head->spec.class != CLASS_PROTECTED &&
            head->team->lineup.classes[head->spec.class].tried == engine->round);
}

/* What was noted for a whole class is noted for each of its lines instead. */
static void split_tried(const Engine *engine, Team *team, JobClass class)
{
    if (class == CLASS_PROTECTED || team->lineup.classes[class].tried != engine->round)
        return;
    team->lineup.classes[class].tried = NO_ROUND;
    Job *head;
    EACH_JOB(head, team->heads)
        if (head->spec.class == class)
            head->line->tried = engine->round;
}

static void try_again(const Engine *engine, Line *line)
{
    Team *team = line->head->team;
    split_tried(engine, team, line->head->spec.class);
    line->tried = team->borrowers_tried = NO_ROUND;
}

static void set_head(Engine *engine, Team *team, Line *line)
{
    Job *head = job_tree_next(line->jobs, NULL);
    if (head == line->head)
        return;
    if (line->head)
        g_tree_remove(team->heads, line->head);
    line->head = head;
    team->borrowers_tried = NO_ROUND;
    team_set_changed(engine, team);
    if (!head)
        return;
    g_tree_insert(team->heads, head, line);
    line->queued_at = head->queued_at;
    line->priority = head->spec.priority;
    line->gpu_milli = head->gpu_milli;
    line->class = head->spec.class;
    try_again(engine, line);
    queue_review_reason(engine, head);
    if (!team->is_listed_as_waiting)
        g_ptr_array_add(engine->waiting_teams, team);
    team->is_listed_as_waiting = true;
}

void queue_add(Engine *engine, Job *job)
{
    if (job_is_keeper(job)) /* its booking places it, so it stands in no line */
        return;
    Line *line = line_for(engine, job);
    job->line = line;
    g_tree_insert(line->jobs, job, job);
    set_head(engine, job->team, line);
    if (job == line->head)
        return;
    try_again(engine, line);
    queue_review_reason(engine, job);
}

void queue_remove(Engine *engine, Job *job)
{
    Line *line = g_steal_pointer(&job->line);
    if (!line)
        return;
    g_tree_remove(line->jobs, job);
    set_head(engine, job->team, line);
    if (!g_tree_nnodes(line->jobs)) {
        request_release(engine, line->request);
        g_tree_destroy(line->jobs);
        g_queue_unlink(&engine->lines, &line->link);
        g_free(line);
    }
}

static Millis after_waiting(Millis queued_at, Millis span)
{
    return span < NEVER ? queued_at + span : NEVER;
}

static void add_to_lineup(const Engine *engine, Lineup *lineup, Line *line)
{
    if (line->class == CLASS_PROTECTED)
        return;
    lineup->highest_waiting_priority = MAX(lineup->highest_waiting_priority, line->priority);
    ClassLines *class = &lineup->classes[line->class];
    g_ptr_array_add(class->lines, line);
    request_set_add(&class->requests, line->slot);
    if (line->priority > lineup->lowest_borrowing_priority)
        request_set_add(&class->outranking, line->slot);
    if (line->class != CLASS_STANDARD || !line->gpu_milli)
        return;
    Millis rebalances_at = after_waiting(line->queued_at, engine->rules.rebalance_after);
    if (rebalances_at > engine->now)
        lineup->next_rebalances_at = MIN(lineup->next_rebalances_at, rebalances_at);
    else
        lineup->least_rebalancing_milli = MIN(lineup->least_rebalancing_milli, line->gpu_milli);
    Millis starves_at = after_waiting(line->queued_at, engine->rules.hold_after);
    if (starves_at > engine->now)
        lineup->next_starves_at = MIN(lineup->next_starves_at, starves_at);
    else if (!cells_could_hold_anywhere(engine, line->head))
        g_ptr_array_add(lineup->starving, line);
}

void queue_line_up(const Engine *engine, Team *team)
{
    Lineup *lineup = &team->lineup;
    for (size_t i = 0; i < G_N_ELEMENTS(lineup->classes); i++) {
        ClassLines *class = &lineup->classes[i];
        g_ptr_array_set_size(class->lines, 0);
        class->requests = class->outranking = (RequestSet){0};
    }
    g_ptr_array_set_size(lineup->starving, 0);
    Job *head = job_tree_next(team->heads, NULL);
    lineup->has_lines = head;
    lineup->first_submitted_at = head ? head->spec.submitted_at : NEVER;
    lineup->next_starves_at = lineup->next_rebalances_at = NEVER;
    lineup->least_rebalancing_milli = UNLIMITED;
    lineup->highest_waiting_priority = INT32_MIN;
    GTreeNode *last = g_tree_node_last(team->placed[TIER_BORROWED]);
    lineup->lowest_borrowing_priority =
        last ? ((const Job *)g_tree_node_key(last))->spec.priority : INT32_MAX;
    for (GTreeNode *at = g_tree_node_first(team->heads); at; at = g_tree_node_next(at))
        add_to_lineup(engine, lineup, g_tree_node_value(at));
    lineup->current_until = MIN(lineup->next_starves_at, lineup->next_rebalances_at);
}

bool queue_has_waited(Engine *engine, Millis queued_at, Millis span)
{
    Millis due = after_waiting(queued_at, span);
    if (due > engine->now)
        engine->retry_at = MIN(engine->retry_at, due);
    return due <= engine->now;
}

void queue_review_reason(Engine *engine, const Job *job)
{
    if (!job_is_keeper(job))
        g_array_append_val(engine->untold, job->spec.id);
}
