/* The call's job is how far the list has come, and its draft is the page. Each turn goes through
 * one stretch, so a caller who sees few jobs of many gets whole pages and holds up no scheduling.
 */
#include "service/list_route.h"

#include "ledger/job_search.h"
#include "service/address.h"
#include "service/job_view.h"

enum {
    JOBS_PER_PAGE = 500,
    JOBS_PER_TURN = 5000,
};

typedef struct {
    const Caller *caller;
    GArray *seen; /* of JobId */
    int64_t read_count;
    JobId last_read;
} Stretch;

bool list_route_begin(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    call->draft = json_array();
    call->job = 0;
    return address_read_number(call, "after", &call->job, error);
}

static void consider(void *context, const Record *outline)
{
    Stretch *stretch = context;
    stretch->read_count++;
    stretch->last_read = outline->id;
    if (stretch->seen->len < JOBS_PER_PAGE && access_sees(stretch->caller, outline))
        g_array_append_val(stretch->seen, outline->id);
}

static bool read_stretch(const Call *call, Stretch *stretch, GError **error)
{
    bool ended_too = false;
    if (!address_read_flag(call, "all", &ended_too, error))
        return false;
    if (ended_too)
        return ledger_each_outline_after(service_ledger(call->service), call->job, JOBS_PER_TURN,
                                         consider, stretch, error);
    g_autoptr(GPtrArray) live =
        roster_list_after(service_roster(call->service), call->job, JOBS_PER_TURN);
    for (guint i = 0; i < live->len; i++)
        consider(stretch, live->pdata[i]);
    return true;
}

json_t *list_route_continue(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(JobId));
    Stretch stretch = {&call->caller, seen};
    if (!read_stretch(call, &stretch, error) || access_is_in_doubt(&call->caller))
        return NULL;
    for (guint i = 0; i < seen->len; i++) {
        if (!job_view_add_to_page(call, g_array_index(seen, JobId, i), error))
            return NULL;
        if (json_array_size(call->draft) == JOBS_PER_PAGE)
            return json_incref(call->draft);
    }
    call->job = stretch.last_read;
    return stretch.read_count < JOBS_PER_TURN ? json_incref(call->draft) : NULL;
}
