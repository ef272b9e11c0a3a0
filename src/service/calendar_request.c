#include "service/calendar_request.h"

#include "base/quantity.h"
#include "service/moment.h"
#include "service/request.h"

static const char *const FIELDS[][7] = {
    [CALENDAR_BOOK] = {"team", "gpus", "model", "from", "until", "for"},
    [CALENDAR_DRAIN] = {"node", "from", "until", "for"},
    [CALENDAR_UNDRAIN] = {"node", "id"},
};

typedef struct {
    CalendarVerb verb;
    GTimeZone *zone;
    Millis now;
    Arrangement *arrangement;
    Millis duration;
} Reading;

static bool read_field(void *context, int field, const char *text, GError **error)
{
    Reading *reading = context;
    Arrangement *arrangement = reading->arrangement;
    const char *name = FIELDS[reading->verb][field];
    if (g_str_equal(name, "team"))
        return request_read_label(text, &arrangement->team, error);
    if (g_str_equal(name, "model"))
        return request_read_label(text, &arrangement->model, error);
    if (g_str_equal(name, "node"))
        return request_read_label(text, &arrangement->node, error);
    if (g_str_equal(name, "gpus"))
        return quantity_parse_integer(text, 1, INT32_MAX, &arrangement->gpus, error);
    if (g_str_equal(name, "id"))
        return quantity_parse_integer(text, 1, INT32_MAX, &arrangement->id, error);
    if (g_str_equal(name, "for"))
        return request_read_duration(text, &reading->duration, error);
    Millis *moment = g_str_equal(name, "from") ? &arrangement->from : &arrangement->until;
    return moment_parse(text, reading->zone, reading->now, moment, error);
}

static bool settle_window(const Reading *reading, GError **error)
{
    Arrangement *arrangement = reading->arrangement;
    if (reading->duration && arrangement->until < NEVER)
        return error_set(error, ERROR_INPUT, "give 'until' or 'for', and not both");
    if (reading->duration)
        arrangement->until = arrangement->from + reading->duration;
    if (arrangement->until <= MAX(arrangement->from, reading->now))
        return error_set(error, ERROR_INPUT, "it would end at %s, which is %s",
                         quantity_moment(arrangement->until, reading->zone).text,
                         arrangement->until <= reading->now ? "past" : "not after its start");
    arrangement->from = MAX(arrangement->from, reading->now);
    return true;
}

static bool check_is_whole(const Arrangement *booking, GError **error)
{
    const char *missing = !booking->team            ? "'team'"
                          : !booking->gpus          ? "'gpus'"
                          : booking->until >= NEVER ? "'until' or 'for'"
                                                    : NULL;
    return !missing || error_set(error, ERROR_INPUT, "a booking needs %s", missing);
}

static Arrangement *read_one(const json_t *body, Reading reading, GError **error)
{
    bool books = reading.verb == CALENDAR_BOOK;
    g_autoptr(Arrangement) arrangement =
        arrangement_create(books ? ARRANGEMENT_BOOKING : ARRANGEMENT_DRAIN);
    arrangement->from = reading.now;
    reading.arrangement = arrangement;
    const char *const others[] = {books ? NULL : "gpus", NULL};
    bool is_valid = request_read(body, FIELDS[reading.verb], others, read_field, &reading, error) &&
                    settle_window(&reading, error) &&
                    (!books || check_is_whole(arrangement, error));
    return is_valid ? g_steal_pointer(&arrangement) : NULL;
}

/* An empty list must not pass for none, which means every GPU. */
static bool check_indexes(const json_t *indexes, GError **error)
{
    bool is_valid = !indexes || json_is_null(indexes) ||
                    (json_array_size(indexes) && json_array_size(indexes) <= MOST_GPUS_PER_NODE);
    for (size_t i = 0; is_valid && i < json_array_size(indexes); i++) {
        const json_t *index = json_array_get(indexes, i);
        is_valid = json_is_integer(index) && json_integer_value(index) >= 0 &&
                   json_integer_value(index) < MOST_GPUS_PER_NODE;
    }
    return is_valid ||
           error_set(error, ERROR_INPUT,
                     "gpus: give a list of indexes from 0 to %d, or leave it out for all",
                     MOST_GPUS_PER_NODE - 1);
}

GPtrArray *calendar_request_read(const json_t *body, CalendarVerb verb, const Policy *policy,
                                 Millis now, GError **error)
{
    const json_t *indexes = verb == CALENDAR_BOOK ? NULL : json_object_get(body, "gpus");
    if (!check_indexes(indexes, error))
        return NULL;
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)arrangement_destroy);
    for (size_t i = 0; i < MAX(json_array_size(indexes), 1); i++) {
        Arrangement *arrangement = read_one(body, (Reading){verb, policy->timezone, now}, error);
        if (!arrangement)
            return NULL;
        if (json_array_size(indexes))
            arrangement->gpu = (int32_t)json_integer_value(json_array_get(indexes, i));
        g_ptr_array_add(list, arrangement);
    }
    return g_steal_pointer(&list);
}
