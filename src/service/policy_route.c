#include "service/policy_route.h"

#include "policy/prose.h"

static json_t *teams_for(const Caller *caller, const Scheduler *scheduler)
{
    json_t *teams = prose_teams(scheduler_catalog(scheduler), scheduler_engine(scheduler));
    size_t i;
    json_t *team;
    json_array_foreach(teams, i, team) {
        const char *name = json_string_value(json_object_get(team, "name"));
        if (name && !access_sees_team(caller, name))
            json_object_set_new(team, "people", json_null());
    }
    return teams;
}

json_t *policy_route_show(void *context G_GNUC_UNUSED, Call *call, GError **error G_GNUC_UNUSED)
{
    const Scheduler *scheduler = service_scheduler(call->service);
    g_autoptr(GPtrArray) problems = scheduler_problems(scheduler);
    json_t *warnings = json_array();
    for (guint i = 0; i < problems->len; i++)
        json_array_append_new(warnings, json_text(problems->pdata[i]));
    return json_pack(
        "{so so so sb so so}", "source", json_text(service_policy(call->service)->path), "refused",
        json_text(service_warning(call->service, SERVICE_POLICY_TOPIC)), "warnings", warnings,
        "paused", service_is_paused(call->service), "teams", teams_for(&call->caller, scheduler),
        "sections", prose_sections(scheduler_catalog(scheduler), scheduler_engine(scheduler)));
}
