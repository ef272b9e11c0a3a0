#include "local/session_extension.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "engine/leeway.h"
#include "policy/terms.h"
#include "service/clock.h"
#include "service/request.h"
#include "service/routes.h"

enum {
    /* For word to reach a shell's supervisor, which keeps the time limit itself. */
    LAST_CALL_MS = 500,
    LONGEST_DAYS = 3650,
};

static bool read_field(void *more, int field G_GNUC_UNUSED, const char *text, GError **error)
{
    return request_read_duration(text, more, error);
}

static bool read_more(const Call *call, Millis *more, GError **error)
{
    g_autoptr(json_t) body = http_body(call->request, error);
    return body &&
           request_read(body, (const char *[]){"for", NULL}, (const char *[]){NULL}, read_field,
                        more, error) &&
           (*more || error_set(error, ERROR_INPUT, "say how much longer, as in --for 2h"));
}

static bool check_state(const Record *record, GError **error)
{
    if (!record->interactive)
        return error_set(error, ERROR_INPUT, "only shells and reservations can be");
    if (record->time_limit >= NEVER)
        return error_set(error, ERROR_INPUT, "it has no time limit");
    if (record->state == STATE_WAITING ||
        (record->state == STATE_RUNNING &&
         clock_now() + LAST_CALL_MS < record->started_at + record->time_limit))
        return true;
    return error_set(error, ERROR_INPUT, "it %s; ask for a new one",
                     record_has_ended(record) ? "has ended" : "is already ending");
}

static bool check_within(Millis more, Millis most, const char *cause, GError **error)
{
    if (more <= most)
        return true;
    if (most < SECOND_MS)
        return error_set(error, ERROR_INPUT, "%s; ask for a new one, which waits its turn", cause);
    return error_set(error, ERROR_INPUT, "%s; ask for %s or less", cause,
                     quantity_duration(most - most % SECOND_MS).text);
}

static bool check_policy(const Service *service, const Record *record, Millis more, GError **error)
{
    const PolicyTeam *team = terms_team(service_policy(service), record->team);
    Millis longest = MIN(team ? team->max_time_limit : NEVER, LONGEST_DAYS * DAY_MS);
    g_autofree char *cause = g_strdup_printf(
        "it has %s in all, and the max_time_limit of team %s is %s",
        quantity_duration(record->time_limit).text, record->team, quantity_duration(longest).text);
    return check_within(more, longest - record->time_limit, cause, error);
}

static bool check_plans(const Service *service, const Record *record, Millis more, GError **error)
{
    if (record->state == STATE_WAITING)
        return true;
    Leeway leeway = engine_leeway(scheduler_engine(service_scheduler(service)), record->id);
    return check_within(more, leeway.until - record->started_at - record->time_limit,
                        leeway.held_for == NO_ID
                            ? "its GPUs are to be drained, as 'gpuaas drains' shows"
                            : "its GPUs are held for a job that has waited long for them",
                        error);
}

static void announce(const Call *call, Millis more)
{
    const Record *record = service_job(call->service, call->job);
    Millis now = clock_now();
    Millis left = record->time_limit - MAX(now - record->started_at, 0);
    g_autofree char *message =
        g_strdup_printf("job %" PRId64 " was given %s more by %s, and has %s left", record->id,
                        quantity_duration(more).text, call->caller.user,
                        quantity_duration(left - left % SECOND_MS).text);
    service_note(call->service, record->id, &(Event){now, "extended", NULL, NO_ID, message});
}

bool session_extend(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    Millis more = 0;
    g_autoptr(Record) record = routes_find_job(call, error);
    if (!record || !access_check(&call->caller, record, "extend", error) ||
        !read_more(call, &more, error))
        return false;
    if (!check_state(record, error) || !check_policy(call->service, record, more, error) ||
        !check_plans(call->service, record, more, error)) {
        g_prefix_error(error, "job %" PRId64 " is not extended: ", record->id);
        return false;
    }
    record->time_limit += more;
    service_revise(call->service, record->id, record);
    announce(call, more);
    return true;
}
