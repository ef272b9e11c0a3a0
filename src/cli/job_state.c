#include "cli/job_state.h"

#include <inttypes.h>

#include "cli/client.h"
#include "cli/command.h"

bool job_is(const json_t *job, const char *state)
{
    return g_str_equal(client_text(job, "state"), state);
}

bool job_is_waiting(const json_t *job)
{
    return job_is(job, "waiting");
}

bool job_has_ended(const json_t *job)
{
    return client_number(job, "ended_at") > 0;
}

bool job_check_same(const json_t *seen, const json_t *now, GError **error)
{
    return json_equal(json_object_get(now, "submitted_at"),
                      json_object_get(seen, "submitted_at")) ||
           error_set(error, ERROR_FAILED,
                     "the service has lost its ledger, and job %" PRId64 " with it",
                     client_integer(seen, "id"));
}

void job_say_state(const json_t *job)
{
    if (job_is_waiting(job))
        command_say("job %" PRId64 " waits: %s", client_integer(job, "id"),
                    client_text(job, "message"));
    else
        command_say("%s", client_text(job, "message"));
}
