#include "local/sweeper.h"

#include <signal.h>

#include "local/process_tree.h"
#include "service/clock.h"

enum {
    ROUND_MS = 100,
    ROUNDS_TO_RECORD_THE_END = 20,
};

struct Sweeper {
    Workers *workers;
    struct event *timer; /* NULL once destroyed, while a round is still under way */
    Millis start_at;
    bool in_round;
    void (*empty)(void *);
    void *context;

    /* The worker's, during a round. */
    ProcessId supervisor;
    uid_t uid;
    Cgroup *cgroup;
    int rounds_alone;
    bool is_empty;
};

static void release(Sweeper *sweeper)
{
    cgroup_unref(sweeper->cgroup);
    g_free(sweeper);
}

static void sweep(void *context)
{
    Sweeper *sweeper = context;
    bool supervisor_gone = process_is_gone(sweeper->supervisor);
    bool had_members = cgroup_kill(sweeper->cgroup);
    if (process_tree_kill_marked(sweeper->supervisor, sweeper->uid) || had_members)
        return;
    sweeper->is_empty = supervisor_gone;
    /* The supervisor goes last, since without it the tree falls apart. */
    int signal = sweeper->rounds_alone++ < ROUNDS_TO_RECORD_THE_END ? SIGCONT : SIGKILL;
    process_signal(sweeper->supervisor, signal, 0);
}

static void end_round(void *context)
{
    Sweeper *sweeper = context;
    sweeper->in_round = false;
    if (!sweeper->timer)
        release(sweeper);
    else if (sweeper->is_empty)
        sweeper->empty(sweeper->context);
    else
        clock_set_timer(sweeper->timer, clock_now() + ROUND_MS);
}

static void begin_round(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Sweeper *sweeper = context;
    sweeper->start_at = 0;
    sweeper->in_round = true;
    workers_run(sweeper->workers, sweep, end_round, sweeper);
}

Sweeper *sweeper_create(struct event_base *loop, Workers *workers, ProcessId supervisor, uid_t uid,
                        Cgroup *cgroup, void (*empty)(void *), void *context)
{
    Sweeper *sweeper = g_new(Sweeper, 1);
    *sweeper = (Sweeper){
        .workers = workers,
        .timer = evtimer_new(loop, begin_round, sweeper),
        .start_at = NEVER,
        .empty = empty,
        .context = context,
        .supervisor = supervisor,
        .uid = uid,
        .cgroup = cgroup_ref(cgroup),
    };
    return sweeper;
}

void sweeper_destroy(Sweeper *sweeper)
{
    if (!sweeper)
        return;
    g_clear_pointer(&sweeper->timer, event_free);
    if (!sweeper->in_round)
        release(sweeper);
}

void sweeper_stand_down(Sweeper *sweeper)
{
    if (sweeper->start_at <= clock_now())
        return;
    sweeper->start_at = NEVER;
    event_del(sweeper->timer);
}

void sweeper_start_by(Sweeper *sweeper, Millis time)
{
    if (time >= sweeper->start_at)
        return;
    sweeper->start_at = time;
    clock_set_timer(sweeper->timer, time);
}
