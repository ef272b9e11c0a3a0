#include "service/idle.h"

#include "base/quantity.h"
#include "policy/terms.h"
#include "service/clock.h"
#include "service/phrases.h"

#define TOPIC "utilisation"

enum {
    /* After so many intervals with no reading, a job may have done anything. */
    MOST_MISSED = 10
};

struct Idle {
    Service *service;
    Millis interval;
    const char *absence;
    struct event *timer;
};

void reading_add(Reading *total, Reading more)
{
    total->read += more.read;
    total->unread += more.unread;
    total->peak_milli = MAX(total->peak_milli, more.peak_milli);
}

IdleRules idle_rules_for(const Policy *policy, const Record *record)
{
    const PolicyTeam *team = terms_team(policy, record->team);
    IdleRules rules = team ? team->idle : policy->idle;
    if (record->unmanaged || rules.after >= NEVER ||
        (record->class == CLASS_PROTECTED && !rules.includes_protected))
        rules.then = IDLE_REPORT;
    return rules;
}

Millis idle_time_left(const Policy *policy, const Record *record)
{
    const IdleState *idleness = &record->idleness;
    IdleRules rules = idle_rules_for(policy, record);
    if (rules.then == IDLE_REPORT || idleness->stage == IDLE_DEMOTED)
        return NEVER;
    Millis warned_after = idleness->warned_of == rules.then ? idleness->warned_after : idleness->ms;
    return MAX(MAX(warned_after, rules.after) + rules.warning - idleness->ms, 0);
}

/* ---- What becomes of a job ---- */

/* The message continues "job 7 ". */
G_GNUC_PRINTF(5, 6)
static void enter(const Idle *idle, Record *record, IdleStage stage, const char *reason,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = phrases_about_job(record, format, arguments);
    va_end(arguments);
    JobClass class = record_class(record);
    record->idleness.stage = stage;
    record->idleness.was_demoted |= stage == IDLE_DEMOTED;
    if (stage == IDLE_UNNOTICED)
        record->idleness.warned_of = IDLE_REPORT;
    Event event = {clock_now(), stage == IDLE_UNNOTICED ? "active" : "idle", reason, NO_ID,
                   message};
    service_note(idle->service, record->id, &event);
    if (class != record_class(record))
        service_reclass(idle->service, record->id);
}

static QuantityText idle_time(const Record *record)
{
    Millis ms = record->idleness.ms;
    return quantity_duration(ms < SECOND_MS ? ms : ms - ms % SECOND_MS);
}

static char *describe_threat(const IdleRules *rules)
{
    if (rules->then == IDLE_REPORT)
        return g_strdup("If it no longer needs them, end it so that others can run");
    return g_strdup_printf(
        "Unless it uses them within %s, it %s", quantity_duration(rules->warning).text,
        rules->then == IDLE_END ? "is ended"
                                : "is treated as opportunistic, so that other jobs can preempt it");
}

static void warn(const Idle *idle, Record *record, const IdleRules *rules)
{
    record->idleness.warned_of = rules->then;
    record->idleness.warned_after = record->idleness.ms;
    g_autofree char *threat = describe_threat(rules);
    enter(idle, record, IDLE_WARNED, "warned",
          "is idle: its GPUs have stayed below %s%% for %s. %s",
          quantity_milli(rules->below_milli).text, idle_time(record).text, threat);
}

static void reclaim(const Idle *idle, Record *record, IdleAction action)
{
    if (action == IDLE_DEMOTE) {
        enter(idle, record, IDLE_DEMOTED, "demoted",
              "has been idle for %s, and is treated as opportunistic until it uses its GPUs again",
              idle_time(record).text);
        return;
    }
    enter(idle, record, IDLE_WARNED, "ending", "has been idle for %s, and is ended",
          idle_time(record).text);
    service_cancel(idle->service, record->id, "because its GPUs were idle");
}

static void clear(const Idle *idle, Record *record, const char *reason, const char *why)
{
    IdleStage stage = record->idleness.stage;
    if (stage != IDLE_UNNOTICED)
        enter(idle, record, IDLE_UNNOTICED, reason, "is no longer %s: %s",
              stage == IDLE_DEMOTED ? "treated as opportunistic" : "counted as idle", why);
}

static void escalate(const Idle *idle, Record *record, const IdleRules *rules)
{
    const IdleState *idleness = &record->idleness;
    if (idleness->stage == IDLE_DEMOTED || idleness->ms < rules->after)
        return;
    if (idleness->stage == IDLE_UNNOTICED || idleness->warned_of != rules->then)
        warn(idle, record, rules);
    else if (!idle_time_left(service_policy(idle->service), record) &&
             !service_is_paused(idle->service))
        reclaim(idle, record, rules->then);
}

/* ---- With or without readings ---- */

static void forget_stale(const Idle *idle, Record *record, Millis now)
{
    IdleState *idleness = &record->idleness;
    if (!idleness->judged_at)
        idleness->judged_at = now;
    if (now - idleness->judged_at <= MOST_MISSED * idle->interval)
        return;
    idleness->ms = 0;
    idleness->is_counting = false;
    clear(idle, record, "unmeasured", "there are no readings of its GPUs");
}

static void follow_policy(const Idle *idle, Record *record)
{
    IdleRules rules = idle_rules_for(service_policy(idle->service), record);
    if (rules.after >= NEVER ||
        (record->idleness.stage == IDLE_DEMOTED && rules.then != IDLE_DEMOTE))
        clear(idle, record, "policy", "the rules for it have changed");
}

static void restore_protection(const Idle *idle, Record *record)
{
    IdleState *idleness = &record->idleness;
    if (!idleness->was_demoted || idleness->stage == IDLE_DEMOTED ||
        record->tier != TIER_GUARANTEED)
        return;
    idleness->was_demoted = false;
    service_reclass(idle->service, record->id);
}

static bool policy_reclaims(const Policy *policy)
{
    bool reclaims = false;
    for (TeamId team = 0; team < (TeamId)policy->teams->len; team++)
        reclaims |= policy_team(policy, team)->idle.then != IDLE_REPORT;
    return reclaims;
}

static void warn_of_absence(const Idle *idle)
{
    g_autofree char *warning =
        g_strconcat("the policy reclaims idle GPUs, but none will be found: ", idle->absence, NULL);
    service_set_warning(idle->service, TOPIC,
                        policy_reclaims(service_policy(idle->service)) ? warning : NULL);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    const Idle *idle = context;
    g_autoptr(GPtrArray) records = roster_list(service_roster(idle->service));
    for (guint i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        /* The reason of a stop must stay the record's last. */
        if (record->state != STATE_STOPPING && record->idleness.stage != IDLE_UNNOTICED)
            follow_policy(idle, record);
        if (record->state == STATE_RUNNING) {
            forget_stale(idle, record, clock_now());
            restore_protection(idle, record);
        }
    }
    if (idle->absence)
        warn_of_absence(idle);
    clock_set_timer(idle->timer, clock_now() + idle->interval);
}

/* ---- Readings ---- */

/* One busy GPU shows that the job works, but only all of them that it doesn't. */
static void judge(const Idle *idle, Record *record, Reading reading, Millis now)
{
    IdleState *idleness = &record->idleness;
    IdleRules rules = idle_rules_for(service_policy(idle->service), record);
    forget_stale(idle, record, now);
    bool is_busy = reading.peak_milli >= rules.below_milli;
    bool is_idle = !is_busy && reading.read && !reading.unread;
    if (is_idle && idleness->is_counting)
        idleness->ms += CLAMP(now - idleness->judged_at, 0, idle->interval);
    idleness->is_counting = is_idle;
    if (is_busy || is_idle)
        idleness->judged_at = now;
    if (is_busy) {
        idleness->ms = 0;
        clear(idle, record, "working", "its GPUs are in use");
    }
    if (is_idle)
        escalate(idle, record, &rules);
}

Utilisation idle_utilisation(const Idle *idle, Reading reading)
{
    return (Utilisation){reading.peak_milli,
                         reading.read ? clock_now() + MOST_MISSED * idle->interval : 0};
}

static Reading *reading_of(GHashTable *readings, JobId job)
{
    Reading *reading = g_hash_table_lookup(readings, GSIZE_TO_POINTER(job));
    if (!reading)
        g_hash_table_insert(readings, GSIZE_TO_POINTER(job), reading = g_new0(Reading, 1));
    return reading;
}

void idle_take_round(Idle *idle, Reading (*gauge)(void *context, const Record *record),
                     void *context)
{
    Millis now = clock_now();
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(idle->service));
    /* An elastic job is judged as a whole. */
    g_autoptr(GHashTable) readings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        if (record->state != STATE_RUNNING || !record->gpu_milli)
            continue;
        Reading reading = gauge(context, record);
        record->idleness.utilisation = idle_utilisation(idle, reading);
        reading_add(reading_of(readings, record_whole_job(record)), reading);
    }
    for (guint i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        const Reading *reading = g_hash_table_lookup(readings, GSIZE_TO_POINTER(record->id));
        if (reading && record->state == STATE_RUNNING)
            judge(idle, record, *reading, now);
    }
    service_set_warning(idle->service, TOPIC, NULL);
}

void idle_miss_round(Idle *idle, const char *cause)
{
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(idle->service));
    for (guint i = 0; i < records->len; i++) {
        IdleState *idleness = &((Record *)records->pdata[i])->idleness;
        idleness->is_counting = false;
        idleness->utilisation = (Utilisation){0};
    }
    g_autofree char *warning =
        g_strconcat("there are no readings of the GPUs, so no job counts as idle: ", cause, NULL);
    service_set_warning(idle->service, TOPIC, warning);
}

Idle *idle_create(struct event_base *loop, Service *service, Millis interval, const char *absence)
{
    Idle *idle = g_new(Idle, 1);
    *idle = (Idle){service, interval, absence, evtimer_new(loop, on_timer, idle)};
    clock_set_timer(idle->timer, 0);
    return idle;
}

void idle_destroy(Idle *idle)
{
    if (!idle)
        return;
    event_free(idle->timer);
    g_free(idle);
}
