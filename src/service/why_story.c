#include "service/why_story.h"

#include <inttypes.h>

#include "service/audience.h"

void story_say(const Story *story, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(story->view, "explanation"), json_text(line));
}

void story_set(const Story *story, const char *key, json_t *value)
{
    json_object_set_new(story->view, key, value);
}

bool story_is_demoted(const Story *story)
{
    const Record *record = story->record;
    return record->idleness.stage == IDLE_DEMOTED && record->class != CLASS_OPPORTUNISTIC;
}

const char *story_pool_name(const Story *story, PoolId pool)
{
    return pool == NO_ID ? NULL : catalog_pool_name(scheduler_catalog(story->scheduler), pool);
}

char *story_title(const Story *story)
{
    const Record *record = story->record;
    if (story->is_dry_run)
        return g_strdup("It");
    return record->name ? g_strdup_printf("%s (job %" PRId64 ")", record->name, record->id)
                        : g_strdup_printf("Job %" PRId64, record->id);
}

char *story_gpus(int64_t gpu_milli, const char *model)
{
    if (!gpu_milli)
        return g_strdup("a place with no GPU");
    return model ? g_strdup_printf("%s × %s", quantity_milli(gpu_milli).text, model)
                 : g_strdup(words_gpus(gpu_milli).text);
}

char *story_reason(const Story *story, const Reason *reason)
{
    Audience audience = {story->scheduler, .caller = story->caller};
    Names names = audience_names(&audience);
    return words_reason(&names, reason, story->now);
}

static Millis unit_for(Millis span)
{
    return span < 5 * MINUTE_MS ? SECOND_MS : span < DAY_MS ? MINUTE_MS : HOUR_MS;
}

QuantityText story_span(Millis span)
{
    return quantity_duration(MAX(span - span % unit_for(span), 0));
}

QuantityText story_span_until(const Story *story, Millis moment)
{
    Millis span = moment - story->now;
    return story_span(span + unit_for(span) - 1);
}
