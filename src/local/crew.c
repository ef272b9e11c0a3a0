#include "local/crew.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "local/ending_file.h"
#include "local/run_files.h"
#include "local/supervisor.h"
#include "local/sweeper.h"
#include "local/watch.h"
#include "service/clock.h"
#include "service/log.h"

enum {
    SWEEP_DELAY_MS = 2000, /* past a deadline, for the supervisor to keep it itself */
    NOTICE_AGAIN_MS = 500,
};

typedef struct {
    Crew *crew;
    int32_t replica;
    Watch *watch;
    Sweeper *sweeper;
    Cgroup *cgroup;
    int line;
    bool is_gone;
    Ending ending;
} Member;

struct Crew {
    CrewSpec spec;
    GPtrArray *members;
    GArray *supervisors;
    struct event *notice_again; /* since a signal takes descriptors, which may have run out */
    Millis deadline;
};

static Member *member_at(const Crew *crew, guint replica)
{
    return crew->members->pdata[replica];
}

static void close_line(Member *member)
{
    if (member->line >= 0)
        close(member->line);
    member->line = -1;
}

static void let_go(Member *member)
{
    g_clear_pointer(&member->watch, watch_destroy);
    g_clear_pointer(&member->sweeper, sweeper_destroy);
    close_line(member);
    member->is_gone = true;
}

static void member_destroy(void *member)
{
    let_go(member);
    cgroup_unref(((Member *)member)->cgroup);
    g_free(member);
}

static void on_notice_again(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                            void *context)
{
    Crew *crew = context;
    crew_give_notice(crew, crew->deadline);
}

Crew *crew_create(CrewSpec spec)
{
    Crew *crew = g_new(Crew, 1);
    *crew = (Crew){spec, g_ptr_array_new_with_free_func(member_destroy),
                   g_array_new(FALSE, FALSE, sizeof(ProcessId)),
                   evtimer_new(spec.loop, on_notice_again, crew), NEVER};
    return crew;
}

void crew_destroy(Crew *crew)
{
    if (!crew)
        return;
    event_free(crew->notice_again);
    g_ptr_array_unref(crew->members);
    g_array_unref(crew->supervisors);
    g_free(crew);
}

static void read_ending(Member *member)
{
    const CrewSpec *spec = &member->crew->spec;
    g_autofree char *path = state_dir_ending_path(spec->state, spec->job, member->replica);
    /* Part of the cgroup may have been removed since the first reading. */
    bool out_of_memory = member->ending.out_of_memory || cgroup_ran_out_of_memory(member->cgroup);
    ProcessId supervisor = g_array_index(member->crew->supervisors, ProcessId, member->replica);
    member->ending = ending_file_read(path, supervisor, clock_now());
    member->ending.out_of_memory = out_of_memory;
}

/* Returns whether the replica is gone too. One whose supervisor was killed has to be swept up,
 * and so has one with more in its cgroup than the supervisor knew of. */
static bool note_supervisor_gone(Member *member)
{
    read_ending(member);
    if (member->ending.outcome == OUTCOME_LOST || !cgroup_remove(member->cgroup))
        sweeper_start_by(member->sweeper, 0);
    else
        let_go(member);
    return member->is_gone;
}

static void report_departure(const Crew *crew)
{
    crew->spec.on_departure(crew->spec.context);
}

static void on_supervisor_gone(void *context)
{
    Member *member = context;
    if (note_supervisor_gone(member))
        report_departure(member->crew);
}

static void on_swept(void *context)
{
    Member *member = context;
    read_ending(member);
    if (!cgroup_remove(member->cgroup))
        log_line("warning: a cgroup of job %" PRId64 " is still in use", member->crew->spec.job);
    let_go(member);
    report_departure(member->crew);
}

void crew_add(Crew *crew, ProcessId supervisor, int line)
{
    const CrewSpec *spec = &crew->spec;
    Cgroup *cgroup = cgroup_find(spec->cgroups, spec->job, supervisor);
    Member *member = g_new(Member, 1);
    *member = (Member){
        .crew = crew,
        .replica = (int32_t)crew->members->len,
        .watch = watch_create(spec->loop, supervisor, on_supervisor_gone, member),
        .sweeper = sweeper_create(spec->loop, spec->workers, supervisor, spec->uid, cgroup,
                                  on_swept, member),
        .cgroup = cgroup,
        .line = line,
    };
    g_ptr_array_add(crew->members, member);
    g_array_append_val(crew->supervisors, supervisor);
}

const GArray *crew_supervisors(const Crew *crew)
{
    return crew->supervisors;
}

static void close_taken_line(void *line)
{
    if (*(int *)line >= 0)
        close(*(int *)line);
}

GArray *crew_take_lines(Crew *crew)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_set_clear_func(lines, close_taken_line);
    bool any_awaits = false;
    for (guint i = 0; i < crew->members->len; i++) {
        Member *member = member_at(crew, i);
        any_awaits |= member->line >= 0;
        g_array_append_val(lines, member->line);
        member->line = -1;
    }
    return any_awaits ? g_steal_pointer(&lines) : NULL;
}

void crew_look(Crew *crew)
{
    bool any_has_left = false;
    for (guint i = 0; i < crew->members->len; i++)
        if (!member_at(crew, i)->is_gone &&
            process_is_gone(g_array_index(crew->supervisors, ProcessId, i)))
            any_has_left |= note_supervisor_gone(member_at(crew, i));
    if (any_has_left)
        report_departure(crew);
}

void crew_give_notice(Crew *crew, Millis deadline)
{
    for (guint i = 0; i < crew->members->len; i++) {
        ProcessId supervisor = g_array_index(crew->supervisors, ProcessId, i);
        close_line(member_at(crew, i));
        if (supervisor_give_notice(supervisor, deadline - clock_now()) || errno == ESRCH)
            continue;
        if (deadline != crew->deadline)
            log_line("warning: cannot give job %" PRId64 " notice: %s", crew->spec.job,
                     g_strerror(errno));
        clock_set_timer(crew->notice_again, clock_now() + NOTICE_AGAIN_MS);
    }
    crew->deadline = deadline;
    crew_sweep_after(crew, deadline);
}

bool crew_lacks_notice(const Crew *crew)
{
    for (guint i = 0; i < crew->members->len; i++) {
        g_autofree char *path = state_dir_ending_path(crew->spec.state, crew->spec.job, (int32_t)i);
        if (!member_at(crew, i)->is_gone && !run_files_have_deadline(path))
            return true;
    }
    return false;
}

void crew_extend(Crew *crew, Millis end)
{
    for (guint i = 0; i < crew->members->len; i++)
        if (!member_at(crew, i)->is_gone &&
            supervisor_extend(g_array_index(crew->supervisors, ProcessId, i), end - clock_now()))
            sweeper_stand_down(member_at(crew, i)->sweeper);
}

void crew_sweep_after(Crew *crew, Millis time)
{
    for (guint i = 0; i < crew->members->len; i++)
        if (!member_at(crew, i)->is_gone)
            sweeper_start_by(member_at(crew, i)->sweeper, time + SWEEP_DELAY_MS);
}

bool crew_is_gone(const Crew *crew)
{
    for (guint i = 0; i < crew->members->len; i++)
        if (!member_at(crew, i)->is_gone)
            return false;
    return true;
}

bool crew_has_begun(const Crew *crew)
{
    for (guint i = 0; i < crew->members->len; i++)
        if (member_at(crew, i)->ending.outcome != OUTCOME_UNSTARTED)
            return true;
    return false;
}

static bool is_success(Ending ending)
{
    return ending.outcome == OUTCOME_EXITED && ending.exit_status == 0;
}

int32_t crew_find_failure(const Crew *crew)
{
    for (guint i = 0; i < crew->members->len; i++)
        if (member_at(crew, i)->is_gone && !is_success(member_at(crew, i)->ending))
            return (int32_t)i;
    return NO_ID;
}

/* How much an ending says of why the run is over. */
typedef enum {
    BLAME_NONE,
    BLAME_FOLLOWED,
    BLAME_UNSTARTED,
    BLAME_CAUSE,
} Blame;

static Blame blame_of(Ending ending, bool job_had_notice)
{
    if (ending.outcome == OUTCOME_STOPPED && !job_had_notice)
        return BLAME_FOLLOWED;
    if (ending.outcome == OUTCOME_UNSTARTED)
        return BLAME_UNSTARTED;
    return is_success(ending) ? BLAME_NONE : BLAME_CAUSE;
}

static bool explains_better(Ending a, Ending b, bool job_had_notice)
{
    if (blame_of(a, job_had_notice) != blame_of(b, job_had_notice))
        return blame_of(a, job_had_notice) > blame_of(b, job_had_notice);
    return a.at != b.at ? a.at < b.at : b.outcome == OUTCOME_STOPPED;
}

Ending crew_ending(const Crew *crew, bool job_had_notice)
{
    Ending first = member_at(crew, 0)->ending;
    Millis last = first.at;
    for (guint i = 1; i < crew->members->len; i++) {
        Ending ending = member_at(crew, i)->ending;
        last = MAX(last, ending.at);
        if (explains_better(ending, first, job_had_notice))
            first = ending;
    }
    first.at = last;
    return first;
}
