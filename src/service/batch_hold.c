#include "service/batch_hold.h"

#include <inttypes.h>

enum {
    MOST_JOBS_NAMED = 3
};

static char *describe_dependencies(const Roster *roster, const BatchState *batch)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    int count = 0;
    for (guint i = 0; i < batch->after->len; i++) {
        JobId id = g_array_index(batch->after, JobId, i);
        if (roster_find(roster, id) && ++count <= MOST_JOBS_NAMED)
            g_string_append_printf(ids, "%s%" PRId64, count > 1 ? ", " : "", id);
    }
    if (!count)
        return g_strdup("the jobs that it follows have only just ended");
    if (count > MOST_JOBS_NAMED)
        g_string_append_printf(ids, " and %d more", count - MOST_JOBS_NAMED);
    return g_strdup_printf("it follows job%s %s, which %s yet to %s", count > 1 ? "s" : "",
                           ids->str, count > 1 ? "have" : "has",
                           batch->regardless ? "end" : "succeed");
}

void batch_hold_refresh(const Roster *roster, Record *record)
{
    const BatchState *batch = &record->batch;
    Demand *demand = &record->demand;
    g_clear_pointer(&demand->hold, g_free);
    demand->hold_code = NULL;
    if (batch->held_by) {
        demand->hold = g_strdup_printf("it is held by %s, until 'gpuaas release'", batch->held_by);
        demand->hold_code = "on-hold";
    } else if (batch->is_blocked) {
        demand->hold = describe_dependencies(roster, batch);
        demand->hold_code = "dependency";
    }
}
