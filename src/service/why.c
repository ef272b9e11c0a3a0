#include "service/why.h"

#include "service/clock.h"
#include "service/estimates.h"
#include "service/routes.h"
#include "service/why_story.h"
#include "service/why_suggest.h"

/* Every field is there in every answer. */
static json_t *view_create(const Record *record)
{
    static const char *const unset[] = {"tier",      "ownership", "waited",  "place",    "idle",
                                        "guarantee", "estimate",  "lenders", "preempted"};
    json_t *view = json_pack("{so so so ss so s[] s[] sb}", "id",
                             record->id == NO_ID ? json_null() : json_integer(record->id), "name",
                             json_text(record->name), "team", json_text(record->team), "state",
                             record_state_name(record->state), "reason", json_text(record->reason),
                             "explanation", "suggestions", "all_tried", true);
    for (size_t i = 0; i < G_N_ELEMENTS(unset); i++)
        json_object_set_new(view, unset[i], json_null());
    return view;
}

static Story story_begin(const Call *call, const Record *record)
{
    const Scheduler *scheduler = service_scheduler(call->service);
    return (Story){.service = call->service,
                   .caller = &call->caller,
                   .record = record,
                   .now = clock_now(),
                   .scheduler = scheduler,
                   .engine = scheduler_engine(scheduler),
                   .id = record->id};
}

/* Not if it is about to start, or is kept out of the queue by something that the engine doesn't
 * judge; and an extra has no request of its own. */
static bool could_use_suggestions(const Story *story)
{
    if (story->record->core != NO_ID || story->record->demand.hold)
        return false;
    if (!engine_has_job(story->engine, story->id))
        return scheduler_obstacle(story->scheduler, story->id) != NULL;
    return engine_job(story->engine, story->id).reason.code != REASON_VICTIMS_STOPPING;
}

static void tell_wait(const Story *story, Rehearsal *rehearsal, const Estimate *estimate)
{
    story_tell_wait(story);
    story_set(story, "estimate", estimate_view(estimate));
    if (access_is_in_doubt(story->caller) || !could_use_suggestions(story))
        return;
    story_set(story, "suggestions", why_suggest(rehearsal, story->scheduler, story->record));
    story_set(story, "all_tried", json_boolean(!rehearsal_was_cut_short(rehearsal)));
}

json_t *why_show(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) stored = routes_find_job(call, error);
    if (!stored)
        return NULL;
    /* Only a live record has what its pods ask for. */
    const Record *live = service_job(call->service, stored->id);
    const Record *record = live ? live : stored;
    Estimate estimate;
    if (record->state == STATE_WAITING && !estimates_ask(call->service, record, &estimate))
        return NULL;
    Story story = story_begin(call, record);
    g_autoptr(json_t) view = story.view = view_create(record);
    if (record->state == STATE_WAITING) {
        g_autoptr(Rehearsal) rehearsal =
            rehearsal_create(story.scheduler, call->caller.user, story.id, story.now);
        tell_wait(&story, rehearsal, &estimate);
    } else if (record_has_gpus(record)) {
        story_tell_run(&story);
    } else {
        story_tell_end(&story);
    }
    return story_tell_preemptions(&story, error) ? g_steal_pointer(&view) : NULL;
}

static json_t *rehearse(Story *story, Record *record, const Estimate *estimate, GError **error)
{
    g_autoptr(Rehearsal) rehearsal =
        rehearsal_create(story->scheduler, story->caller->user, story->id, story->now);
    story->engine = rehearsal_submit(rehearsal, record);
    if (!story->engine) {
        error_set(error, ERROR_UNAVAILABLE,
                  "the service has had too many questions to try this job; ask again in a moment");
        return NULL;
    }
    JobStatus status = engine_job(story->engine, story->id);
    if (status.state == JOB_RUNNING) {
        record->state = STATE_RUNNING;
        record->started_at = story->now;
        record->tier = status.tier;
    }
    story->view = view_create(record);
    if (status.state == JOB_RUNNING)
        story_tell_run(story);
    else
        tell_wait(story, rehearsal, estimate);
    return story->view;
}

json_t *why_show_dry_run(const Call *call, Record *record, GError **error)
{
    Story story = story_begin(call, record);
    story.is_dry_run = true;
    story.id = NEWCOMER_ID;
    record->id = NO_ID;
    record->submitted_at = record->queued_at = story.now;
    g_autoptr(Scheduler) preview =
        scheduler_preview_for_team(story.scheduler, record->team, story.now);
    if (preview)
        story.scheduler = preview;
    g_autoptr(Spec) spec = scheduler_spec(story.scheduler, record, error);
    if (!spec) {
        g_prefix_error(error, "the job could never run: ");
        return NULL;
    }
    if (record->demand.hold) {
        story.view = view_create(record);
        story_tell_wait(&story);
        return story.view;
    }
    Estimate estimate;
    return estimates_ask(call->service, record, &estimate)
               ? rehearse(&story, record, &estimate, error)
               : NULL;
}
