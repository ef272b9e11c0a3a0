/* What a job that runs, or has run, is told: whose GPUs it has, who can take them, and who did. */
#include <inttypes.h>
#include <string.h>

#include "policy/words.h"
#include "service/idle.h"
#include "service/why_story.h"

enum {
    MOST_OWNERS_NAMED = 3
};

/* "a, b, or c" */
static char *join_choices(const GPtrArray *choices)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < choices->len; i++)
        g_string_append_printf(text, "%s%s%s", i ? ", " : "",
                               i && i + 1 == choices->len ? "or " : "", (char *)choices->pdata[i]);
    return g_string_free(text, FALSE);
}

/* Those with an unused guarantee in the pool; returns them as JSON too. */
static json_t *add_lenders(GPtrArray *choices, const Story *story, PoolId pool)
{
    const Catalog *catalog = scheduler_catalog(story->scheduler);
    json_t *lenders = json_array();
    GString *owners = g_string_new("an owner");
    for (TeamId team = 0; pool != NO_ID && team < (TeamId)catalog_team_count(catalog); team++) {
        TeamStatus status = engine_team(story->engine, team, pool);
        int64_t unused_milli = status.owned_gpus * MILLI - status.guaranteed_milli;
        const char *name = catalog_team(catalog, team)->name;
        if (unused_milli <= 0)
            continue;
        size_t earlier = json_array_size(lenders);
        if (earlier < MOST_OWNERS_NAMED)
            g_string_append_printf(owners, earlier ? ", %s %s" : " (%s has %s unused", name,
                                   quantity_milli(unused_milli).text);
        json_array_append_new(lenders, json_pack("{so so}", "team", json_text(name), "unused",
                                                 json_milli(unused_milli)));
    }
    if (json_array_size(lenders))
        g_string_append(owners, json_array_size(lenders) > MOST_OWNERS_NAMED ? ", …)" : ")");
    g_ptr_array_add(choices, g_string_free(owners, FALSE));
    return lenders;
}

static void tell_who_can_preempt(const Story *story, PoolId pool)
{
    const Record *record = story->record;
    Millis rebalance_after = service_policy(story->service)->rules.rebalance_after;
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    story_set(story, "lenders", add_lenders(choices, story, pool));
    bool always_yields = record_class(record) == CLASS_OPPORTUNISTIC || record->core != NO_ID;
    if (always_yields) {
        g_ptr_array_set_size(choices, 0);
        g_ptr_array_add(choices, g_strdup("any job that isn't opportunistic"));
    }
    if (scheduler_has_policy(story->scheduler))
        g_ptr_array_add(choices, g_strconcat("a higher priority in ", record->team, NULL));
    if (!always_yields && record->gpu_milli && rebalance_after < NEVER)
        g_ptr_array_add(choices, g_strdup_printf("a team that borrows less and has waited %s",
                                                 quantity_duration(rebalance_after).text));
    g_autofree char *who = join_choices(choices);
    story_say(story, "It %s be preempted, with %s of notice, by %s.%s",
              story->is_dry_run ? "could" : "can",
              quantity_duration(scheduler_grace(story->scheduler, record)).text, who,
              service_is_paused(story->service) ? " For now, an admin has paused preemption." : "");
}

static void tell_tier(const Story *story, const JobStatus *status)
{
    const Record *record = story->record;
    const char *is = story->is_dry_run ? "would be" : "is";
    bool is_preemptible = scheduler_is_preemptible(story->scheduler, record);
    if (record->unmanaged) {
        story_say(story, "Another scheduler placed it, so it is counted and never preempted.");
    } else if (record_class(record) == CLASS_PROTECTED) {
        story_say(story, "It %s protected, and never preempted.", is);
    } else if (record->tier == TIER_GUARANTEED) {
        story_say(story, "It %s guaranteed: only a higher priority in %s can preempt it.", is,
                  record->team);
    } else if (!is_preemptible) {
        story_say(story, "The service has no policy, so nothing preempts it.");
    } else {
        g_autofree char *why =
            story_is_demoted(story)
                ? g_strdup("it is treated as opportunistic until it uses its GPUs again")
                : story_reason(story, &status->ownership);
        bool has_cause = status->ownership.code != REASON_NONE;
        story_say(story, "It %s borrowing%s%s.", is, has_cause ? ", because " : "",
                  has_cause ? why : "");
        if (has_cause)
            story_set(story, "ownership", json_string(words_reason_code(status->ownership.code)));
        tell_who_can_preempt(story, status->pool);
    }
}

/* An elastic job is judged as a whole. */
static void tell_idleness(const Story *story)
{
    const Record *whole = service_job(story->service, record_whole_job(story->record));
    if (!whole || whole->idleness.stage == IDLE_UNNOTICED)
        return;
    const Policy *policy = service_policy(story->service);
    Millis left = idle_time_left(policy, whole);
    g_autoptr(GString) line = g_string_new("Its GPUs have been idle");
    if (whole->idleness.ms >= SECOND_MS)
        g_string_append_printf(line, " for %s", story_span(whole->idleness.ms).text);
    if (left < NEVER)
        g_string_append_printf(
            line, ". Unless it uses them within %s, it is %s",
            story_span_until(story, story->now + left).text,
            idle_rules_for(policy, whole).then == IDLE_END ? "ended" : "treated as opportunistic");
    story_say(story, "%s.", line->str);
}

/* Its latest event, which begins "job 7 ", under the job's title. */
static void tell_latest_event(const Story *story)
{
    g_autofree char *title = story_title(story);
    g_autofree char *subject = g_strdup_printf("job %" PRId64 " ", story->record->id);
    const char *message = story->record->message;
    story_say(story, "%s %s.", title,
              message + (g_str_has_prefix(message, subject) ? strlen(subject) : 0));
}

static char *describe_held(const Record *record)
{
    return story_gpus(record_model(record) ? record_held_milli(record) : record->gpu_milli,
                      record_model(record));
}

/* An exclusive job gets more than it asks for. */
static int64_t milli_given(const Story *story, const JobStatus *status)
{
    if (!story->record->exclusive)
        return story->record->gpu_milli;
    size_t gpus = 0;
    for (size_t i = 0; i < status->replica_count; i++)
        gpus += engine_job_replica(story->engine, story->id, i).gpu_count;
    return (int64_t)gpus * MILLI;
}

static void tell_stop(const Story *story)
{
    g_autofree char *title = story_title(story);
    QuantityText left = story_span_until(story, story->record->deadline);
    if (g_strcmp0(story->record->reason, "cancelled") == 0)
        story_say(story, "%s was cancelled, and has %s left to stop.", title, left.text);
    else
        story_say(story, "%s has had notice, and has %s left to stop.", title, left.text);
}

void story_tell_run(const Story *story)
{
    const Record *record = story->record;
    story_set(story, "tier", json_string(words_tier(record->tier)));
    if (record->state == STATE_STOPPING) {
        tell_stop(story);
        return;
    }
    JobStatus status = {.pool = NO_ID, .ownership = reason_new(REASON_NONE)};
    if (engine_has_job(story->engine, story->id))
        status = engine_job(story->engine, story->id);
    if (story->is_dry_run) {
        g_autofree char *gpus =
            story_gpus(milli_given(story, &status), story_pool_name(story, status.pool));
        story_say(story, "It would start now, on %s.", gpus);
    } else {
        g_autofree char *title = story_title(story);
        g_autofree char *gpus = describe_held(record);
        story_say(story, "%s has run for %s on %s.", title,
                  story_span(story->now - record->started_at).text, gpus);
    }
    tell_tier(story, &status);
    tell_idleness(story);
    if (record->time_limit < NEVER)
        story_say(story, "Its time limit %s it in %s.", story->is_dry_run ? "would end" : "ends",
                  story_span_until(story, record->started_at + record->time_limit).text);
}

void story_tell_end(const Story *story)
{
    const Record *record = story->record;
    QuantityText ago = story_span(story->now - record->ended_at);
    g_autofree char *gpus = describe_held(record);
    tell_latest_event(story);
    if (record->started_at < NEVER)
        story_say(story, "It ended %s ago, after running for %s on %s.", ago.text,
                  story_span(record->ended_at - record->started_at).text, gpus);
    else
        story_say(story, "It ended %s ago, after waiting for %s.", ago.text,
                  story_span(record->ended_at - record->queued_at).text);
}

/* ---- Preemptions ---- */

typedef struct {
    int count;
    Millis at; /* of the last, like the rest */
    ReasonCode rule;
    JobId for_job;
} Notices;

static const char *const RULES[] = {
    [REASON_RECLAIM] = "an owner takes back its GPUs",
    [REASON_PRIORITY] = "a higher priority goes first within a team",
    [REASON_YIELD] = "opportunistic jobs give way to all others",
    [REASON_REBALANCE] = "long borrowing is shared out again",
    [REASON_BOOKING] = "booked GPUs are cleared in time",
};

static void note_notice(void *context, const Event *event)
{
    Notices *notices = context;
    if (!g_str_equal(event->kind, "preempted"))
        return;
    *notices = (Notices){notices->count + 1, event->at, REASON_NONE, event->for_job};
    for (ReasonCode code = REASON_RECLAIM; code <= REASON_BOOKING; code++)
        if (g_strcmp0(event->reason, words_reason_code(code)) == 0)
            notices->rule = code;
}

static void say_notices(const Story *story, const Notices *notices, const Record *claimant)
{
    g_autoptr(GString) line = g_string_new("It was preempted ");
    if (notices->count > 1)
        g_string_append_printf(line, "%d times, last ", notices->count);
    g_string_append_printf(line, "%s ago", story_span(story->now - notices->at).text);
    if (claimant && access_sees(story->caller, claimant))
        g_string_append_printf(line, " for job %" PRId64 " of team %s", claimant->id,
                               claimant->team);
    else if (claimant)
        g_string_append_printf(line, " for a job of team %s", claimant->team);
    if (notices->rule)
        g_string_append_printf(line, " (%s: %s)", words_reason_code(notices->rule),
                               RULES[notices->rule]);
    story_say(story, "%s.", line->str);
    if (story->record->core == NO_ID)
        story_say(story, "It lost %s of work%s, %s.", story_span(story->record->lost_ms).text,
                  notices->count > 1 ? " in all" : "",
                  story->record->batch.saved_at ? "beyond the checkpoints that it reported"
                                                : "less whatever it had saved");
}

bool story_tell_preemptions(const Story *story, GError **error)
{
    Ledger *ledger = service_ledger(story->service);
    Notices notices = {0};
    if (!ledger_each_event(ledger, story->id, note_notice, &notices, error))
        return false;
    if (!notices.count)
        return true;
    g_autoptr(Record) claimant =
        notices.for_job == NO_ID ? NULL : ledger_job(ledger, notices.for_job, NULL);
    bool is_seen = claimant && access_sees(story->caller, claimant);
    say_notices(story, &notices, claimant);
    story_set(story, "preempted",
              json_pack("{si so so so so so}", "times", notices.count, "lost",
                        json_seconds(story->record->lost_ms), "at", json_seconds(notices.at),
                        "rule", json_text(notices.rule ? words_reason_code(notices.rule) : NULL),
                        "team", json_text(claimant ? claimant->team : NULL), "for",
                        is_seen ? json_integer(claimant->id) : json_null()));
    return true;
}
