#include "service/audience.h"

#include <inttypes.h>

#include "service/scheduler_state.h"

char *audience_name_job(const void *scheduler, JobId id)
{
    const Record *record = roster_find(((const Scheduler *)scheduler)->roster, id);
    if (!record)
        return g_strdup_printf("job %" PRId64, id);
    if (record->namespace)
        return g_strdup_printf("job %" PRId64 " (%s/%s)", id, record->namespace, record->name);
    return g_strdup_printf("job %" PRId64 " of %s", id, record->user);
}

static bool may_know(const Audience *audience, const Record *record)
{
    if (audience->caller)
        return record && access_sees(audience->caller, record);
    const Record *subject = audience->subject;
    return !subject || (record && g_str_equal(record->team, subject->team) &&
                        g_strcmp0(record->namespace, subject->namespace) == 0);
}

static char *name_job(const void *context, JobId id)
{
    const Audience *audience = context;
    bool is_known = may_know(audience, roster_find(audience->scheduler->roster, id));
    return is_known ? audience_name_job(audience->scheduler, id) : NULL;
}

static const char *conceal_job(const void *context, JobId id)
{
    const Audience *audience = context;
    const Record *record = roster_find(audience->scheduler->roster, id);
    return record && !may_know(audience, record) ? record->team : NULL;
}

Names audience_names(const Audience *audience)
{
    return (Names){audience->scheduler->catalog, name_job, audience, conceal_job};
}
