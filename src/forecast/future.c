#include "forecast/future.h"

#include <stdlib.h>

/* Bounds the work, however long the queue is. */
enum {
    MOST_PASSES = 2000
};

/* A job in this future. */
typedef struct Actor {
    Subject *subject;
    JobState state;
    bool is_gone;
    bool has_started;
    Millis due;               /* when it ends, or has stopped */
    struct Actor *next_extra; /* from a core, through its extras */
} Actor;

typedef struct {
    Engine *engine;
    Millis now;
    GArray *subjects;
    size_t index;
    Actor *actors; /* like `subjects` */
    GTree *agenda; /* the actors that have GPUs, by `due` */
    int passes;
    Doubt doubt; /* once it can go no further */
} Future;

static int compare_with_id(const void *id, const void *subject)
{
    JobId own = ((const Subject *)subject)->outline.spec->id;
    return (*(const JobId *)id > own) - (*(const JobId *)id < own);
}

Subject *subject_find(const GArray *subjects, JobId id)
{
    return subjects->len
               ? bsearch(&id, subjects->data, subjects->len, sizeof(Subject), compare_with_id)
               : NULL;
}

static Actor *find_actor(const Future *future, JobId id)
{
    const Subject *subject = subject_find(future->subjects, id);
    return subject ? &future->actors[subject - &g_array_index(future->subjects, Subject, 0)] : NULL;
}

static int first_due(const void *left, const void *right)
{
    const Actor *a = left;
    const Actor *b = right;
    if (a->due != b->due)
        return a->due < b->due ? -1 : 1;
    return (a > b) - (a < b);
}

static void set_state(Future *future, Actor *actor, JobState state, Millis due)
{
    g_tree_remove(future->agenda, actor);
    actor->state = state;
    actor->due = MIN(due, NEVER);
    if (state != JOB_WAITING)
        g_tree_insert(future->agenda, actor, actor);
}

static void begin_run(Future *future, Actor *actor, Millis started_at)
{
    const Subject *subject = actor->subject;
    Millis run = subject->outline.spec->is_extra ? NEVER : subject->runs[future->index];
    /* One that is past its time limit is about to end. */
    set_state(future, actor, JOB_RUNNING, MAX(started_at + run, future->now + 1));
}

static void leave(Future *future, Actor *actor)
{
    const Subject *subject = actor->subject;
    if (actor->state == JOB_STOPPING && subject->returns) {
        engine_requeue(future->engine, subject->outline.spec->id, future->now);
        set_state(future, actor, JOB_WAITING, NEVER);
        return;
    }
    for (; actor; actor = subject->outline.spec->is_extra ? NULL : actor->next_extra) {
        if (!actor->is_gone)
            engine_remove(future->engine, actor->subject->outline.spec->id, future->now);
        actor->is_gone = true;
        set_state(future, actor, JOB_WAITING, NEVER);
    }
}

/* Returns whether that settles an estimate. */
static bool follow(Future *future, const Decision *decision)
{
    Actor *actor = find_actor(future, decision->job);
    if (decision->kind == DECISION_PREEMPT)
        set_state(future, actor, JOB_STOPPING, decision->reason.until);
    if (decision->kind != DECISION_START)
        return false;
    begin_run(future, actor, future->now);
    Subject *subject = actor->subject;
    if (subject->outline.ends_front)
        future->doubt = DOUBT_TOO_FAR;
    bool settles =
        subject->is_asked && !actor->has_started && subject->start_count++ == FUTURE_COUNT / 2;
    actor->has_started = true;
    if (settles)
        subject->estimate.expected_at = future->now;
    return settles;
}

static void cast(Future *future)
{
    for (guint i = 0; i < future->subjects->len; i++) {
        Actor *actor = &future->actors[i];
        actor->subject = &g_array_index(future->subjects, Subject, i);
        const JobOutline *outline = &actor->subject->outline;
        if (outline->state == JOB_RUNNING)
            begin_run(future, actor, outline->started_at);
        else if (outline->state == JOB_STOPPING)
            set_state(future, actor, JOB_STOPPING, MAX(outline->deadline, future->now + 1));
        Actor *core = outline->spec->is_extra ? find_actor(future, outline->spec->core) : NULL;
        if (core) {
            actor->next_extra = core->next_extra;
            core->next_extra = actor;
        }
    }
}

static Actor *next_to_leave(const Future *future)
{
    GTreeNode *first = g_tree_node_first(future->agenda);
    return first ? g_tree_node_key(first) : NULL;
}

/* One pass. Returns how many estimates it has settled. */
static size_t step(Future *future)
{
    Actor *next = NULL;
    while ((next = next_to_leave(future)) && next->due <= future->now)
        leave(future, next);
    size_t settled = 0;
    Decisions decisions = engine_schedule(future->engine, future->now);
    for (size_t i = 0; i < decisions.count && !future->doubt; i++)
        settled += follow(future, &decisions.items[i]);
    if (future->doubt)
        return settled;
    next = next_to_leave(future);
    Millis timer = engine_next_timer(future->engine);
    future->now = MIN(timer, next ? next->due : NEVER);
    if (future->now >= NEVER)
        future->doubt = next ? DOUBT_NO_HISTORY : DOUBT_BLOCKED;
    else if (++future->passes == MOST_PASSES)
        future->doubt = DOUBT_TOO_FAR;
    return settled;
}

/* They advance together, so none is played beyond the medians. */
static Doubt play(Future *futures, size_t unsettled, const int *abandoned)
{
    while (unsettled && !g_atomic_int_get(abandoned)) {
        Future *earliest = futures;
        for (Future *future = futures; future < futures + FUTURE_COUNT; future++)
            earliest = future->now < earliest->now ? future : earliest;
        if (earliest->doubt)
            return earliest->doubt;
        unsettled -= step(earliest);
    }
    return DOUBT_BUSY;
}

Doubt futures_play(Engine *present, Millis now, GArray *subjects, const int *abandoned)
{
    Future futures[FUTURE_COUNT];
    for (size_t i = 0; i < FUTURE_COUNT; i++) {
        futures[i] = (Future){engine_copy(present), now, subjects, i, g_new0(Actor, subjects->len),
                              g_tree_new(first_due)};
        cast(&futures[i]);
    }
    size_t asked = 0;
    for (guint i = 0; i < subjects->len; i++)
        asked += g_array_index(subjects, Subject, i).is_asked;
    Doubt doubt = play(futures, asked, abandoned);
    for (size_t i = 0; i < FUTURE_COUNT; i++) {
        engine_destroy(futures[i].engine);
        g_free(futures[i].actors);
        g_tree_unref(futures[i].agenda);
    }
    return doubt;
}
