#include "service/transition.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "ledger/spans.h"
#include "policy/words.h"
#include "service/audit_jobs.h"
#include "service/log.h"
#include "service/phrases.h"

static Event event_new(const char *kind, const char *reason, Millis at)
{
    return (Event){.at = at, .kind = kind, .reason = reason, .for_job = NO_ID};
}

static Event event_for(const char *kind, const Reason *reason, Millis at)
{
    Event event = event_new(kind, reason->code ? words_reason_code(reason->code) : NULL, at);
    event.for_job = reason->job;
    return event;
}

/* The message continues "job 7 ". */
G_GNUC_PRINTF(5, 6)
static void change(const Jobs *jobs, Record *record, RecordState state, Event event,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *predicate = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *role =
        record->range.first
            ? g_strdup_printf("(replica %d of job %" PRId64 ") ", record->range.first, record->core)
            : g_strdup("");
    g_autofree char *message = g_strdup_printf("job %" PRId64 " %s%s", record->id, role, predicate);
    event.message = message;
    roster_change(jobs->roster, record, state, &event);
}

/* "node a", "node a and 3 more" */
static char *describe_nodes(const Record *record)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < record->replicas->len; i++)
        g_hash_table_add(nodes, g_array_index(record->replicas, RecordReplica, i).node);
    const char *first = g_array_index(record->replicas, RecordReplica, 0).node;
    if (g_hash_table_size(nodes) == 1)
        return g_strconcat("node ", first, NULL);
    return g_strdup_printf("node %s and %u more", first, g_hash_table_size(nodes) - 1);
}

/* The scheduler works out which GPUs it has, so it comes first and the ledger is told once. */
static void add_running(const Jobs *jobs, Record *record)
{
    g_autofree char *nodes = describe_nodes(record);
    record->state = STATE_RUNNING;
    scheduler_add(jobs->scheduler, record);
    change(jobs, record, STATE_RUNNING,
           event_new("found", words_tier(record->tier), record->started_at),
           "was found running on %s%s", nodes,
           record->unmanaged ? "; it is not ours, so it is counted and left alone" : "");
}

void transition_submit(const Jobs *jobs, Record *record, const char *launch)
{
    record->fake_gpus = scheduler_inventory(jobs->scheduler)->fake;
    roster_add(jobs->roster, record, launch);
    Event submitted = event_new("submitted", NULL, record->submitted_at);
    if (record->namespace)
        change(jobs, record, STATE_WAITING, submitted, "was submitted as %s/%s for team %s",
               record->namespace, record->name, record->team);
    else
        change(jobs, record, STATE_WAITING, submitted, "was submitted by %s for team %s",
               record->user, record->team);
    if (record->replicas->len)
        add_running(jobs, record);
    else
        scheduler_add(jobs->scheduler, record);
}

void transition_submit_extras(const Jobs *jobs, const Record *core)
{
    for (int32_t number = core->range.least; number < core->range.most; number++)
        transition_submit(jobs, record_create_extra(core, number), NULL);
}

void transition_revise(const Jobs *jobs, Record *record, Record *seen, Millis now)
{
    /* Time spent outside the queue earns no hold and no rebalancing. */
    bool joins_queue = record->demand.hold && !seen->demand.hold;
    if (joins_queue)
        record->queued_at = now;
    Revision revision = revision_apply(record, seen);
    scheduler_revise(jobs->scheduler, record, revision, now);
    if (revision.asked)
        audit_job_revision(roster_ledger(jobs->roster), record, now);
    if (revision.stored || joins_queue)
        roster_save(jobs->roster, record);
}

static void stop_alone(const Jobs *jobs, Record *record, Stop stop, Millis now)
{
    record->deadline = stop.deadline;
    if (record->state == STATE_STOPPING)
        roster_save(jobs->roster, record);
    else
        change(jobs, record, STATE_STOPPING, event_new("stopping", stop.reason, now),
               "is stopping: %s", stop.why);
    scheduler_revise(jobs->scheduler, record, (Revision){.shape = true}, now);
}

static void stop_extras(const Jobs *jobs, const Record *core, const char *reason, Millis now)
{
    g_autoptr(GPtrArray) extras = roster_list_extras(jobs->roster, core->id);
    for (guint i = 0; i < extras->len; i++) {
        Record *extra = extras->pdata[i];
        Stop stop = {reason, "the rest of its job stops",
                     now + scheduler_grace(jobs->scheduler, extra)};
        if (extra->state == STATE_RUNNING)
            stop_alone(jobs, extra, stop, now);
    }
}

void transition_stop(const Jobs *jobs, Record *record, Stop stop, Millis now)
{
    stop_extras(jobs, record, stop.reason, now);
    stop_alone(jobs, record, stop, now);
}

/* "8 GPUs (H100) of node a and 1 more" */
static char *describe_pods_place(const Jobs *jobs, const Record *record)
{
    g_autofree char *nodes = describe_nodes(record);
    PoolId pool = engine_job(scheduler_engine(jobs->scheduler), record->id).pool;
    if (pool == NO_ID)
        return g_steal_pointer(&nodes);
    return g_strdup_printf("%s (%s) of %s", words_gpus(record_held_milli(record)).text,
                           catalog_pool_name(scheduler_catalog(jobs->scheduler), pool), nodes);
}

/* "fake GPUs 0,1 (H100)", "0.5 of GPU 3 (A100)"; with replicas "GPUs 0,1 + 2,3 (H100)" */
static char *describe_gpus(const Record *record)
{
    if (!record_model(record))
        return g_strdup("no GPU");
    GString *text = g_string_new(NULL);
    if (record_share_milli(record) < MILLI)
        g_string_printf(text, "%s of ", quantity_milli(record_share_milli(record)).text);
    bool is_plural = record->replicas->len > 1 || record_held_milli(record) > MILLI;
    g_string_append_printf(text, "%sGPU%s", record->fake_gpus ? "fake " : "", is_plural ? "s" : "");
    for (guint replica = 0; replica < record->replicas->len; replica++) {
        const GArray *gpus = g_array_index(record->replicas, RecordReplica, replica).gpus;
        for (guint i = 0; i < gpus->len; i++)
            g_string_append_printf(text, "%s%d",
                                   i         ? ","
                                   : replica ? " + "
                                             : " ",
                                   g_array_index(gpus, RecordGpu, i).index);
    }
    g_string_append_printf(text, " (%s)", record_model(record));
    return g_string_free(text, FALSE);
}

static const char *how_to_avoid_borrowing(const Record *record, ReasonCode ownership)
{
    switch (ownership) {
    case REASON_OPPORTUNISTIC:
        return phrases_for(record)->use_other_class;
    case REASON_OWNS_NONE:
        return phrases_for(record)->use_owning_team;
    case REASON_LARGER_THAN_OWNED:
        return "ask for no more GPUs than your team owns";
    default:
        return record->interactive ? "leave out --borrow and --class"
                                   : phrases_for(record)->use_protected_class;
    }
}

/* What follows the GPUs in the message of a start. */
static char *describe_tier(const Jobs *jobs, const Record *record, const Reason *ownership,
                           Millis now)
{
    if (record->tier == TIER_GUARANTEED)
        return g_strdup(", guaranteed");
    if (!scheduler_is_preemptible(jobs->scheduler, record) || !record->gpu_milli)
        return g_strdup("");
    if (record->core != NO_ID)
        return g_strdup(", borrowed");
    if (record->on_unowned && record->class == CLASS_STANDARD)
        return g_strdup(", out of those that nobody owns. It is not guaranteed, but is the last to "
                        "be preempted");
    g_autofree char *why = scheduler_explain_to(jobs->scheduler, record, ownership, now);
    return g_strdup_printf(", borrowed: %s. It can be preempted with %s of notice; to avoid "
                           "that, %s",
                           why, quantity_duration(scheduler_grace(jobs->scheduler, record)).text,
                           how_to_avoid_borrowing(record, ownership->code));
}

static void start(const Jobs *jobs, Record *record, const Decision *decision, Millis now)
{
    record->tier = decision->tier;
    scheduler_place(jobs->scheduler, record);
    g_autofree char *gpus =
        record->namespace ? describe_pods_place(jobs, record) : describe_gpus(record);
    g_autofree char *tier = describe_tier(jobs, record, &decision->ownership, now);
    bool is_fraction = record->gpu_milli && record_share_milli(record) < MILLI;
    g_autofree char *advisory =
        advisory_describe(scheduler_inventory(jobs->scheduler)->advisory, record);
    if (advisory)
        *advisory = g_ascii_toupper(*advisory);
    change(jobs, record, STATE_RUNNING, event_new("started", words_tier(record->tier), now),
           "%s on %s%s%s%s%s", record->restarts ? "started again" : "started", gpus, tier,
           is_fraction ? ". Shares are not enforced: keep within yours, as others may use the rest"
                       : "",
           advisory ? ". " : "", advisory ? advisory : "");
}

static void preempt(const Jobs *jobs, Record *record, const Reason *reason, Millis now)
{
    /* The engine doesn't know of a cancellation until the job is gone. */
    if (record->state == STATE_STOPPING)
        return;
    record->deadline = reason->until;
    record->notices++;
    record->lost_ms += reason->lost_ms;
    spans_note_loss(roster_ledger(jobs->roster), record->id, reason->lost_ms);
    g_autofree char *why = scheduler_explain_to(jobs->scheduler, record, reason, now);
    change(jobs, record, STATE_STOPPING, event_for("preempted", reason, now),
           "is preempted because %s. It has %s to stop", why,
           quantity_duration(reason->until - now).text);
}

static void change_tier(const Jobs *jobs, Record *record, const Decision *decision, Millis now)
{
    /* After a restart, the engine may have decided this before it heard that the run is over. */
    if (!record || record->state != STATE_RUNNING)
        return;
    record->tier = decision->tier;
    if (record->tier == TIER_GUARANTEED) {
        change(jobs, record, STATE_RUNNING, event_new("promoted", NULL, now),
               "is now guaranteed: it runs on what team %s owns", record->team);
        return;
    }
    g_autofree char *why = scheduler_explain_to(jobs->scheduler, record, &decision->reason, now);
    change(jobs, record, STATE_RUNNING, event_for("demoted", &decision->reason, now),
           "now runs on borrowed GPUs: %s", why);
}

static void report_shortfall(const Jobs *jobs, const Reason *reason, Millis now)
{
    g_autofree char *what = scheduler_explain(jobs->scheduler, reason, now);
    log_line("%s%s", reason->available < reason->wanted ? "warning: " : "", what);
    const char *kind = reason->available < reason->wanted ? "pool.short" : "pool.whole";
    audit_append(roster_ledger(jobs->roster), (AuditRecord){now, kind, .message = what}, NULL);
}

void transition_follow(const Jobs *jobs, const Decision *decision, Millis now)
{
    Record *record = roster_find(jobs->roster, decision->job);
    switch (decision->kind) {
    case DECISION_START:
        start(jobs, record, decision, now);
        break;
    case DECISION_PREEMPT:
        preempt(jobs, record, &decision->reason, now);
        break;
    case DECISION_TIER:
        change_tier(jobs, record, decision, now);
        break;
    case DECISION_SHORTFALL:
        report_shortfall(jobs, &decision->reason, now);
        break;
    case DECISION_WAIT: /* asked of the engine whenever someone wants to know */
        break;
    }
}

static void cancel_alone(const Jobs *jobs, Record *record, const char *why, Millis now)
{
    if (record->cancelled || (record->unmanaged && record_has_gpus(record)))
        return;
    record->cancelled = true;
    if (record->state == STATE_WAITING) {
        scheduler_remove(jobs->scheduler, record, now);
        change(jobs, record, STATE_CANCELLED, event_new("ended", "cancelled", now),
               "was cancelled %s", why);
        return;
    }
    record->deadline = MIN(record->deadline, now + scheduler_grace(jobs->scheduler, record));
    change(jobs, record, STATE_STOPPING, event_new("cancelled", "cancelled", now),
           "was cancelled %s, and has %s to stop", why,
           quantity_duration(record->deadline - now).text);
}

static void cancel_extras(const Jobs *jobs, const Record *core, const char *why, Millis now)
{
    g_autoptr(GPtrArray) extras = roster_list_extras(jobs->roster, core->id);
    for (guint i = 0; i < extras->len; i++)
        cancel_alone(jobs, extras->pdata[i], why, now);
}

void transition_cancel(const Jobs *jobs, Record *record, const char *why, Millis now)
{
    cancel_extras(jobs, record, why, now);
    cancel_alone(jobs, record, why, now);
}

static bool runs_again(const Record *record, Outcome outcome)
{
    bool interrupted = (outcome == OUTCOME_REBOOTED && !record->attached) ||
                       (record->state == STATE_STOPPING &&
                        (outcome == OUTCOME_STOPPED || outcome == OUTCOME_LOST));
    return !record->cancelled && (outcome == OUTCOME_UNSTARTED || (interrupted && record->retry));
}

static void end_out_of_memory(const Jobs *jobs, Record *record, Millis at)
{
    Event event = event_new("ended", "out-of-memory", at);
    if (record->memory_mib)
        change(jobs, record, STATE_FAILED, event,
               "was killed, as it ran out of memory; it had asked for %" PRId64
               " MiB, so raise --memory",
               record->memory_mib);
    else
        change(jobs, record, STATE_FAILED, event,
               "was killed, as the server ran out of memory; ask for what it needs with --memory");
}

static void end(const Jobs *jobs, Record *record, Ending ending)
{
    Millis at = ending.at;
    record->exit_status = ending.exit_status;
    if (record->reservation && ending.outcome == OUTCOME_EXITED)
        change(jobs, record, STATE_SUCCEEDED,
               event_new("ended", g_intern_string(record->reason), at),
               "has ended, and its GPUs are given back");
    else if (ending.outcome == OUTCOME_TIME_LIMIT)
        change(jobs, record, STATE_FAILED, event_new("ended", "time-limit", at),
               "was ended at its time limit of %s", quantity_duration(record->time_limit).text);
    else if (ending.outcome != OUTCOME_EXITED && record->cancelled)
        change(jobs, record, STATE_CANCELLED, event_new("ended", "cancelled", at),
               "has stopped, as it was cancelled");
    else if (ending.outcome == OUTCOME_DELETED)
        change(jobs, record, STATE_CANCELLED, event_new("ended", "deleted", at),
               "has ended, as its pod was deleted");
    else if (ending.outcome != OUTCOME_EXITED && record->state == STATE_STOPPING)
        change(jobs, record, STATE_FAILED, event_new("ended", "preempted", at),
               "has stopped, as it was preempted; %s", phrases_not_retried(record));
    else if (ending.out_of_memory && ending.exit_status != 0)
        end_out_of_memory(jobs, record, at);
    else if (ending.exit_status == NO_EXIT_STATUS)
        change(jobs, record, STATE_FAILED, event_new("ended", "lost", at),
               "failed with no exit status: %s", phrases_for(record)->no_exit_status);
    else if (ending.exit_status != 0)
        change(jobs, record, STATE_FAILED, event_new("ended", "exited", at),
               "failed with exit status %d", ending.exit_status);
    else
        change(jobs, record, STATE_SUCCEEDED, event_new("ended", "exited", at), "succeeded");
}

void transition_end_run(const Jobs *jobs, Record *record, Ending ending, Millis now)
{
    ending.at = CLAMP(ending.at, record->started_at, now);
    roster_end_span(jobs->roster, record, ending.at, ending.is_estimated);
    if (!runs_again(record, ending.outcome)) {
        cancel_extras(jobs, record, "because the rest of its job has ended", now);
        scheduler_remove(jobs->scheduler, record, now);
        end(jobs, record, ending);
        return;
    }
    bool ran = ending.outcome != OUTCOME_UNSTARTED;
    bool rebooted = ending.outcome == OUTCOME_REBOOTED;
    const char *reason = rebooted ? "rebooted" : ran ? "preempted" : "unstarted";
    const char *what = rebooted ? "was interrupted by a restart of the machine"
                       : ran    ? "has stopped"
                                : "had not begun";
    record->restarts += ran;
    stop_extras(jobs, record, reason, now);
    change(jobs, record, STATE_WAITING, event_new("requeued", reason, now),
           "%s, and is back in the queue in its old place", what);
    scheduler_requeue(jobs->scheduler, record, now);
}
