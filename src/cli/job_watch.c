#include "cli/job_watch.h"

#include <poll.h>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/job_state.h"

enum {
    RECONNECT_MS = 250,
    /* Fewer prove nothing: a request also times out while we are suspended. */
    FAILURES_BEFORE_SAYING = 2,
};

json_t *job_watch_get(const json_t *job, const char *rest, int interrupt, GError **error)
{
    g_autofree char *path = client_job_path(client_integer(job, "id"), rest);
    for (int64_t failures = 1;; failures++) {
        g_autoptr(GError) failure = NULL;
        json_t *answer = client_get_unless(path, interrupt, &failure);
        if (!failure)
            return answer;
        if (!client_is_unreachable(failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        if (failures == FAILURES_BEFORE_SAYING)
            command_say("the service is down; waiting for it to come back");
        if (poll(&(struct pollfd){interrupt, POLLIN}, 1, RECONNECT_MS) > 0)
            return NULL;
    }
}

json_t *job_watch_refresh(const json_t *job, bool await, int interrupt, GError **error)
{
    size_t seen = await ? json_array_size(json_object_get(job, "events")) : 0;
    g_autofree char *query = g_strdup_printf("?events_seen=%zu", seen);
    g_autoptr(json_t) now = job_watch_get(job, query, interrupt, error);
    return now && job_check_same(job, now, error) ? g_steal_pointer(&now) : NULL;
}
