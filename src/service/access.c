#include "service/access.h"

#include <inttypes.h>
#include <string.h>

void access_clear_caller(Caller *caller)
{
    g_free(caller->user);
    g_strfreev(caller->groups);
    rights_destroy(caller->rights);
    json_decref(caller->identity);
    *caller = (Caller){0};
}

bool access_is_in_doubt(const Caller *caller)
{
    return caller->rights && rights_have_questions(caller->rights);
}

bool access_is_admin(const Caller *caller)
{
    return caller->rights ? rights_allow(caller->rights, RIGHT_ADMINISTER, EVERY_NAMESPACE)
                          : caller->admin;
}

bool access_check_admin(const Caller *caller, const char *verb, GError **error)
{
    if (access_is_admin(caller))
        return true;
    if (!caller->rights)
        return error_set(error, ERROR_DENIED, "only the admin may %s", verb);
    return error_set(error, ERROR_DENIED,
                     "only an admin may %s: %s would need the right to update schedulers.gpuaas.io "
                     "in the whole cluster",
                     verb, caller->user);
}

static const PolicyTeam *find_team(const Caller *caller, const char *name)
{
    const Policy *policy = service_policy(caller->service);
    TeamId id = name ? policy_find_team(policy, name, NULL) : NO_ID;
    return id == NO_ID ? NULL : policy_team(policy, id);
}

static bool leads(const Caller *caller, const char *name)
{
    const Policy *policy = service_policy(caller->service);
    for (const PolicyTeam *team = find_team(caller, name); team;
         team = team->parent == NO_ID ? NULL : policy_team(policy, team->parent))
        if (g_strv_contains((const char *const *)team->leads, caller->user))
            return true;
    return false;
}

static bool belongs_to(const Caller *caller, const char *name)
{
    const PolicyTeam *team = find_team(caller, name);
    if (team && access_team_is_declared(team))
        return caller->is_member(caller, team);
    return policy_has_personal_teams(service_policy(caller->service)) &&
           g_strcmp0(name, caller->user) == 0;
}

/* What a pattern will match is unknown, so it takes the right in every namespace. */
static bool sees_every_namespace(const Caller *caller, const PolicyTeam *team)
{
    if (!team || !team->namespaces[0])
        return rights_allow(caller->rights, RIGHT_SEE, EVERY_NAMESPACE);
    bool sees = true;
    for (char **name = team->namespaces; *name; name++)
        sees &= rights_allow(caller->rights, RIGHT_SEE,
                             strpbrk(*name, "*?[") ? EVERY_NAMESPACE : *name);
    return sees;
}

bool access_is_of_team(const Caller *caller, const char *team)
{
    if (leads(caller, team))
        return true;
    return caller->rights ? sees_every_namespace(caller, find_team(caller, team))
                          : caller->is_member && belongs_to(caller, team);
}

bool access_sees_team(const Caller *caller, const char *team)
{
    return caller->admin || access_is_of_team(caller, team);
}

bool access_sees_work(const Caller *caller, const char *team, const char *user,
                      const char *namespace)
{
    if (!caller->rights)
        return g_strcmp0(caller->user, user) == 0 || access_sees_team(caller, team);
    if (!namespace)
        return access_sees_team(caller, team);
    return leads(caller, team) || rights_allow(caller->rights, RIGHT_SEE, namespace);
}

bool access_sees(const Caller *caller, const Record *record)
{
    return access_sees_work(caller, record->team, record->user, record->namespace);
}

static bool owns(const Caller *caller, const Record *record)
{
    if (caller->rights)
        return rights_allow(caller->rights, RIGHT_CANCEL,
                            record->namespace ? record->namespace : EVERY_NAMESPACE);
    return caller->admin || g_str_equal(caller->user, record->user);
}

/* On Kubernetes it is part of the pod, which leading a team gives no right to read. */
bool access_sees_command(const Caller *caller, const Record *record)
{
    if (!caller->rights)
        return owns(caller, record);
    return rights_allow(caller->rights, RIGHT_SEE,
                        record->namespace ? record->namespace : EVERY_NAMESPACE);
}

Record *access_find_job(const Caller *caller, Ledger *ledger, JobId id, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Record) record = ledger_job(ledger, id, &fault);
    if (record && (access_sees(caller, record) || owns(caller, record)))
        return g_steal_pointer(&record);
    if (caller->admin || (!record && error_code(fault) != ERROR_NOT_FOUND))
        g_propagate_error(error, g_steal_pointer(&fault));
    else if (caller->rights)
        error_set(error, ERROR_NOT_FOUND,
                  "there is no job %" PRId64 " in the namespaces where %s may list pods", id,
                  caller->user);
    else
        error_set(error, ERROR_NOT_FOUND, "there is no job %" PRId64 " in the teams of %s", id,
                  caller->user);
    return NULL;
}

bool access_check(const Caller *caller, const Record *record, const char *verb, GError **error)
{
    if (leads(caller, record->team) || owns(caller, record))
        return true;
    if (caller->rights && record->namespace)
        return error_set(error, ERROR_DENIED,
                         "%s may not delete pods in namespace %s, and so may not %s job %" PRId64,
                         caller->user, record->namespace, verb, record->id);
    return error_set(error, ERROR_DENIED,
                     "job %" PRId64
                     " belongs to %s; only they, a lead of team %s or the admin may %s it",
                     record->id, record->user, record->team, verb);
}

bool access_check_log(const Caller *caller, const Record *record, GError **error)
{
    return access_sees_command(caller, record) ||
           error_set(error, ERROR_DENIED,
                     "job %" PRId64 " belongs to %s; only they or the admin may read its log",
                     record->id, record->user);
}

bool access_team_is_declared(const PolicyTeam *team)
{
    return team->line > 0 && !team->is_personal;
}
