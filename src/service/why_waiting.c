/* Why a job waits: its place in line, why its team's GPUs aren't for it, and why it can't borrow.
 */
#include <inttypes.h>

#include "engine/standing.h"
#include "policy/words.h"
#include "service/why_story.h"

enum {
    MOST_HOLDERS_NAMED = 3,
    MOST_HOLDERS_LISTED = 100,
};

static const char *ordinal_ending(int64_t number)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    return number % 10 > 3 || number % 100 / 10 == 1 ? "th" : endings[number % 10];
}

/* `place` is 0 for a job that is kept out of the queue. */
static void tell_request(const Story *story, const char *model, int64_t place)
{
    const Record *record = story->record;
    Millis waited = story->now - record->queued_at;
    g_autofree char *title = story_title(story);
    g_autofree char *gpus = story_gpus(record->gpu_milli, model);
    g_autoptr(GString) line = g_string_new(title);
    if (waited >= SECOND_MS)
        g_string_append_printf(line, " has waited %s", story_span(waited).text);
    else
        g_string_append(line, story->is_dry_run ? " would wait" : " waits");
    /* A pod that is kept out of the queue may have claims whose GPUs can't be counted yet. */
    if (record->gpu_milli || !record->namespace || !record->demand.hold)
        g_string_append_printf(line, " for %s", gpus);
    g_string_append_c(line, '.');
    if (place && scheduler_has_policy(story->scheduler))
        g_string_append_printf(line, " It %s %" PRId64 "%s in %s'%s line.",
                               story->is_dry_run ? "would be" : "is", place, ordinal_ending(place),
                               record->team, g_str_has_suffix(record->team, "s") ? "" : "s");
    story_say(story, "%s", line->str);
}

/* ---- What the team owns ---- */

static int64_t milli_of(const Record *record)
{
    return record_has_gpus(record) ? record_held_milli(record) : record->gpu_milli;
}

static int largest_first(const void *left, const void *right)
{
    const Record *a = *(Record *const *)left;
    const Record *b = *(Record *const *)right;
    if (milli_of(a) != milli_of(b))
        return milli_of(a) > milli_of(b) ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

static Millis ends_by(const Record *record)
{
    return MIN(MIN(record->started_at + record->time_limit, record->deadline), NEVER);
}

static void append_holder(GString *line, const Story *story, const Record *holder)
{
    if (holder->name)
        g_string_append(line, holder->name);
    else
        g_string_append_printf(line, "job %" PRId64, holder->id);
    g_string_append_printf(line, ": %s", quantity_milli(milli_of(holder)).text);
    if (!holder->namespace)
        g_string_append_printf(line, ", %s", holder->user);
    if (ends_by(holder) < NEVER)
        g_string_append_printf(line, ", at most %s more",
                               story_span_until(story, ends_by(holder)).text);
}

/* Appends " (sweep-7: 8, ana, at most 35m more; 2 more jobs)", and returns the same as JSON. */
static json_t *list_holders(GString *line, const Story *story, const Reason *ownership)
{
    g_autoptr(GArray) ids = engine_guaranteed_jobs(story->engine, ownership->team, ownership->pool);
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (guint i = 0; i < ids->len; i++) {
        const Record *holder = service_job(story->service, g_array_index(ids, JobId, i));
        if (holder && access_sees(story->caller, holder))
            g_ptr_array_add(seen, (void *)holder);
    }
    g_ptr_array_sort(seen, largest_first);
    json_t *holders = json_array();
    for (guint i = 0; i < MIN(seen->len, MOST_HOLDERS_LISTED); i++) {
        const Record *holder = seen->pdata[i];
        json_array_append_new(holders,
                              json_pack("{sI so so so so}", "id", (json_int_t)holder->id, "name",
                                        json_text(holder->name), "user", json_text(holder->user),
                                        "gpus", json_milli(milli_of(holder)), "ends_by",
                                        json_seconds(ends_by(holder))));
    }
    guint named = MIN(seen->len, MOST_HOLDERS_NAMED);
    for (guint i = 0; i < named; i++)
        append_holder(g_string_append(line, i ? "; " : " ("), story, seen->pdata[i]);
    if (named && ids->len > named)
        g_string_append_printf(line, "; %u more job%s", ids->len - named,
                               ids->len - named > 1 ? "s" : "");
    g_string_append(line, named ? ")" : "");
    return holders;
}

static void tell_guarantee_in_use(const Story *story, const Reason *ownership)
{
    int64_t used_milli = ownership->limit - ownership->available;
    const char *model = story_pool_name(story, ownership->pool);
    bool is_only_model = catalog_pool_count(scheduler_catalog(story->scheduler)) == 1;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s owns %s%s%s and is using %s", story->record->team,
                    quantity_milli(ownership->limit).text, is_only_model ? "" : " × ",
                    is_only_model ? "" : model, quantity_milli(used_milli).text);
    json_t *holders = list_holders(line, story, ownership);
    story_say(story, "%s.%s", line->str,
              ownership->available < ownership->wanted
                  ? ""
                  : " The rest is not together, or lacks the CPUs or memory.");
    story_set(story, "guarantee",
              json_pack("{so so so so}", "model", json_text(model), "owned",
                        json_milli(ownership->limit), "in_use", json_milli(used_milli), "jobs",
                        holders));
}

static void say_clause(const Story *story, const char *clause)
{
    story_say(story, "%c%s.", g_ascii_toupper(clause[0]), clause + 1);
}

static void say_reason(const Story *story, const Reason *reason)
{
    g_autofree char *clause = story_reason(story, reason);
    say_clause(story, clause);
}

static void tell_ownership(const Story *story, const Reason *ownership)
{
    const char *team = story->record->team;
    if (ownership->code == REASON_GUARANTEE_IN_USE)
        tell_guarantee_in_use(story, ownership);
    else if (ownership->code == REASON_OWNS_NONE)
        story_say(story, "%s owns no such GPUs.", team);
    else if (ownership->code == REASON_LARGER_THAN_OWNED && ownership->wanted > ownership->limit)
        story_say(story, "%s owns only %s × %s.", team, quantity_milli(ownership->limit).text,
                  story_pool_name(story, ownership->pool));
    else if (ownership->code == REASON_LARGER_THAN_OWNED && story->record->exclusive)
        story_say(story, "It is exclusive, and %s owns too few whole nodes that it fits on.", team);
    else if (ownership->code == REASON_OPPORTUNISTIC && story_is_demoted(story))
        story_say(story,
                  "It left its GPUs idle, so it is treated as opportunistic and must borrow. "
                  "Submitted anew, it would have its own class.");
    else if (ownership->code == REASON_OPPORTUNISTIC)
        story_say(story, "It is opportunistic, so it must borrow.");
    else if (ownership->code)
        say_reason(story, ownership);
}

/* ---- What is idle ---- */

static json_t *idle_view(const Story *story, const GArray *pools)
{
    json_t *view = json_array();
    for (guint i = 0; i < pools->len; i++) {
        PoolId pool = g_array_index(pools, PoolId, i);
        Idleness idle = engine_idleness(story->engine, pool);
        json_array_append_new(
            view, json_pack("{so so sI so}", "model", json_text(story_pool_name(story, pool)),
                            "gpus", json_milli(idle.milli), "nodes", (json_int_t)idle.node_count,
                            "most_on_a_node", json_milli(idle.most_milli)));
    }
    return view;
}

static char *describe_too_few(const Story *story, const GArray *pools)
{
    g_autoptr(GString) amounts = g_string_new(NULL);
    int64_t total_milli = 0;
    bool is_mixed = false;
    for (guint i = 0; i < pools->len; i++) {
        PoolId pool = g_array_index(pools, PoolId, i);
        int64_t milli = engine_idleness(story->engine, pool).milli;
        if (milli <= 0)
            continue;
        is_mixed = total_milli > 0;
        total_milli += milli;
        g_string_append_printf(amounts, "%s%s × %s", is_mixed ? " and " : "",
                               quantity_milli(milli).text, story_pool_name(story, pool));
    }
    if (total_milli)
        return g_strdup_printf("only %s %s idle%s", amounts->str,
                               total_milli > MILLI || is_mixed ? "are" : "is",
                               is_mixed ? ", and a job uses one model" : "");
    if (pools->len == 1)
        return g_strdup_printf("no %s is idle",
                               story_pool_name(story, g_array_index(pools, PoolId, 0)));
    return g_strdup("no GPU that it could use is idle");
}

static char *describe_refusal(const Story *story, const Reason *reason, const GArray *pools)
{
    if (reason->code == REASON_NO_IDLE_GPUS)
        return describe_too_few(story, pools);
    if (reason->code != REASON_FRAGMENTED)
        return story_reason(story, reason);
    Idleness idle = engine_idleness(story->engine, reason->pool);
    g_autofree char *gpus = story_gpus(idle.milli, story_pool_name(story, reason->pool));
    if (idle.node_count > 1)
        return g_strdup_printf("the idle %s are spread over %" PRId64 " nodes", gpus,
                               idle.node_count);
    return g_strdup_printf("the idle %s are parts of GPUs that others share", gpus);
}

static void tell_kept_place(const Story *story, const Reason *reason)
{
    if (story->is_dry_run && reason->code == REASON_VICTIMS_STOPPING)
        story_say(story, "Other jobs would be preempted for it, and have %s to stop.",
                  story_span_until(story, reason->until).text);
    else if (reason->code == REASON_VICTIMS_STOPPING)
        story_say(story, "Other jobs are being preempted for it, and have %s left to stop.",
                  story_span_until(story, reason->until).text);
    else
        say_reason(story, reason);
}

static void tell_obstacles(const Story *story, const JobStatus *status, const GArray *pools)
{
    if (status->has_place) {
        tell_kept_place(story, &status->reason);
        return;
    }
    bool has_owners = scheduler_has_policy(story->scheduler);
    if (has_owners)
        tell_ownership(story, &status->ownership);
    bool has_more = status->reason.code && status->reason.code != status->ownership.code;
    g_autofree char *refusal = has_more ? describe_refusal(story, &status->reason, pools) : NULL;
    bool only_bars_borrowing = has_owners && status->ownership.code;
    if (refusal && only_bars_borrowing && record_class(story->record) != CLASS_PROTECTED)
        story_say(story, "It can't borrow: %s.", refusal);
    else if (refusal)
        say_clause(story, refusal);
    if (record_class(story->record) == CLASS_PROTECTED && status->ownership.code)
        story_say(story, "It is protected, so it never borrows.");
}

static void tell_why_not_queued(const Story *story)
{
    const char *code = story->record->demand.hold_code;
    g_autofree char *why =
        story->is_dry_run ? g_strdup(story->record->demand.hold)
                          : scheduler_explain_wait(story->scheduler, story->id, &code, story->now);
    tell_request(story, story->record->models, 0);
    say_clause(story, why);
    story_set(story, "reason", json_text(code));
}

void story_tell_wait(const Story *story)
{
    story_set(story, "waited", json_seconds(MAX(story->now - story->record->queued_at, 0)));
    if (!engine_has_job(story->engine, story->id)) {
        tell_why_not_queued(story);
        return;
    }
    JobStatus status = engine_job(story->engine, story->id);
    status.reason = engine_renew_reason(story->engine, story->id, status.reason);
    g_autoptr(GArray) pools = engine_usable_pools(story->engine, story->id);
    int64_t place = engine_place_in_line(story->engine, story->id);
    tell_request(story,
                 pools->len == 1 ? story_pool_name(story, g_array_index(pools, PoolId, 0))
                                 : story->record->models,
                 place);
    tell_obstacles(story, &status, pools);
    ReasonCode code = status.reason.code ? status.reason.code : status.ownership.code;
    story_set(story, "reason", json_string(words_reason_code(code)));
    story_set(story, "place", json_integer(place));
    story_set(story, "idle", idle_view(story, pools));
    if (status.ownership.code)
        story_set(story, "ownership", json_string(words_reason_code(status.ownership.code)));
}
