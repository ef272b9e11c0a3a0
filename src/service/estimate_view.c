#include "service/estimates.h"

static const struct {
    const char *code;
    const char *message;
} DOUBTS[] = {
    [DOUBT_NO_HISTORY] = {"no-history", "it waits for jobs that have no time limit, and too few "
                                        "like them have ended to go by"},
    [DOUBT_BLOCKED] = {"blocked", "it would still wait if every other job ended"},
    [DOUBT_TOO_FAR] = {"too-far", "too much has to happen before it starts"},
    [DOUBT_CONSTRAINTS] = {"constraints", "it depends on which other pods run where"},
    [DOUBT_NOT_IN_LINE] = {"not-in-line", "it has no place of its own in the queue"},
    [DOUBT_BUSY] = {"busy", "it hasn't been worked out yet; ask again"},
};

json_t *estimate_view(const Estimate *estimate)
{
    return json_pack("{so so so so so}", "made_at", json_seconds(estimate->made_at), "expected_at",
                     json_seconds(estimate->expected_at), "latest_at",
                     json_seconds(estimate->latest_at), "unknown",
                     json_text(DOUBTS[estimate->doubt].code), "message",
                     json_text(DOUBTS[estimate->doubt].message));
}

json_t *estimate_view_of(const Service *service, const Record *record)
{
    if (record->state != STATE_WAITING)
        return json_null();
    Estimate estimate = estimates_peek(service, record);
    return estimate_view(&estimate);
}
