#include "service/policy_diff.h"

#include "policy/words.h"
#include "service/clock.h"
#include "service/promise_diff.h"

typedef struct {
    const Scheduler *live;
    const Scheduler *preview;
    Millis now;
} Comparison;

/* From JobId to the last Decision that does something to that job. */
static GHashTable *find_last_decisions(Decisions decisions)
{
    GHashTable *last = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < decisions.count; i++) {
        const Decision *decision = &decisions.items[i];
        if (decision->kind != DECISION_WAIT && decision->kind != DECISION_SHORTFALL)
            g_hash_table_insert(last, (void *)&decision->job, (void *)decision);
    }
    return last;
}

static json_t *effect_view(const Record *record, const char *effect, const char *why)
{
    return json_pack("{sI so so so so so so ss so}", "id", (json_int_t)record->id, "core",
                     record->core == NO_ID ? json_null() : json_integer(record->core), "name",
                     json_text(record->name), "namespace", json_text(record->namespace), "team",
                     json_text(record->team), "user", json_text(record->user), "gpus",
                     json_milli(record->gpu_milli), "effect", effect, "message", json_text(why));
}

static json_t *effect_on_running(const Comparison *both, const Record *record,
                                 const Decision *decision)
{
    if (!decision || (decision->kind == DECISION_TIER && decision->tier == record->tier))
        return NULL;
    if (decision->kind == DECISION_TIER && decision->tier == TIER_GUARANTEED)
        return effect_view(record, "promoted", NULL);
    g_autofree char *why = scheduler_explain(both->preview, &decision->reason, both->now);
    return effect_view(record, decision->kind == DECISION_PREEMPT ? "preempted" : "demoted", why);
}

static json_t *effect_on_waiting(const Comparison *both, const Record *record,
                                 const Decision *decision)
{
    const char *obstacle = scheduler_obstacle(both->preview, record->id);
    if (obstacle)
        return scheduler_obstacle(both->live, record->id)
                   ? NULL
                   : effect_view(record, "cannot-run", obstacle);
    if (decision) {
        g_autofree char *how = g_strdup_printf("on %s GPUs", words_tier(decision->tier));
        return effect_view(record, "started", how);
    }
    if (scheduler_wait_cause(both->preview, record->id) == REASON_VICTIMS_STOPPING &&
        scheduler_wait_cause(both->live, record->id) != REASON_VICTIMS_STOPPING)
        return effect_view(record, "started", "once the jobs in its place have stopped");
    return NULL;
}

static json_t *effects_view(const Comparison *both, const Roster *roster)
{
    Decisions decisions = engine_schedule(scheduler_engine(both->preview), both->now);
    g_autoptr(GHashTable) last = find_last_decisions(decisions);
    g_autoptr(GPtrArray) records = roster_list(roster);
    json_t *effects = json_array();
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        const Decision *decision = g_hash_table_lookup(last, &record->id);
        json_t *effect = record->state == STATE_RUNNING ? effect_on_running(both, record, decision)
                         : record->state == STATE_WAITING
                             ? effect_on_waiting(both, record, decision)
                             : NULL;
        if (effect)
            json_array_append_new(effects, effect);
    }
    return effects;
}

static Promises promises_of(const Scheduler *scheduler)
{
    return (Promises){scheduler_catalog(scheduler), scheduler_engine(scheduler)};
}

json_t *policy_diff(const Service *service, Policy *policy)
{
    Millis now = clock_now();
    const Scheduler *live = service_scheduler(service);
    g_autoptr(Scheduler) preview = scheduler_create_preview(live, policy, now);
    json_t *jobs = effects_view(&(Comparison){live, preview, now}, service_roster(service));
    json_t *diff = promise_diff(promises_of(live), promises_of(preview));
    json_object_set_new(diff, "jobs", jobs);
    json_object_set_new(diff, "paused", json_boolean(service_is_paused(service)));
    return diff;
}
