#include "service/phrases.h"

#include <inttypes.h>

static const Phrases FOR_PROCESSES = {
    .cannot_run = "the policy or the GPUs have changed, and it cannot run",
    .use_other_team = "submit it for another",
    .use_other_class = "leave out --class opportunistic",
    .use_owning_team = "use a --team that owns such GPUs, or ask the admin for a guarantee",
    .use_protected_class = "add --class protected, which waits for your team's own GPUs",
    .no_exit_status = "its supervisor was killed, or the machine restarted",
};

static const Phrases FOR_PODS = {
    .cannot_run = "it cannot run as things stand",
    .use_other_team = "ask the admin to give its namespace to a team",
    .use_other_class = "leave out gpuaas.io/class: opportunistic",
    .use_owning_team = "use the namespace of a team that owns such GPUs, or ask the admin for a "
                       "guarantee",
    .use_protected_class = "label it gpuaas.io/class: protected, which waits for your team's own "
                           "GPUs",
    .no_exit_status = "its pod failed before any container did",
};

const Phrases *phrases_for(const Record *record)
{
    return record->namespace ? &FOR_PODS : &FOR_PROCESSES;
}

const char *phrases_not_retried(const Record *record)
{
    if (record->namespace)
        return "it does not come back; use a Job, without gpuaas.io/requeue: \"false\", if it "
               "should";
    if (record->interactive)
        return "a new one has to be asked for";
    return record->attached ? "--retry would wait and run it again"
                            : "without --no-requeue it would wait and run again";
}

char *phrases_about_job(const Record *record, const char *format, va_list arguments)
{
    g_autofree char *predicate = g_strdup_vprintf(format, arguments);
    return g_strdup_printf("job %" PRId64 " %s", record->id, predicate);
}
