#include "replay/teams.h"

#include <string.h>

static bool names(const char *move, const char *kind, const char *name)
{
    g_autofree char *prefix = name ? g_strconcat(kind, name, "=", NULL) : NULL;
    return prefix && g_str_has_prefix(move, prefix);
}

static bool applies(const char *move, const RecordedJob *job)
{
    return names(move, "", job->team) || names(move, "user:", job->user) ||
           names(move, "namespace:", job->namespace);
}

static bool check_move(const char *move, const Recorded *recorded, GError **error)
{
    const char *sign = strrchr(move, '=');
    if (!sign || sign == move || !sign[1])
        return error_set(error, ERROR_INPUT,
                         "--move: '%.60s' is not such as old=new, user:ada=new or namespace:ml=new",
                         move);
    for (guint i = 0; i < recorded->jobs->len; i++)
        if (applies(move, &g_array_index(recorded->jobs, RecordedJob, i)))
            return true;
    return error_set(error, ERROR_INPUT,
                     "--move: no job of this period is of '%.*s'; 'gpuaas usage --by team,user' "
                     "has the names",
                     (int)(sign - move), move);
}

bool teams_check_moves(const GPtrArray *moves, const Recorded *recorded, GError **error)
{
    for (guint i = 0; moves && i < moves->len; i++)
        if (!check_move(moves->pdata[i], recorded, error))
            return false;
    return true;
}

const char *teams_find_move(const GPtrArray *moves, const RecordedJob *job)
{
    for (guint i = 0; moves && i < moves->len; i++)
        if (applies(moves->pdata[i], job))
            return strrchr(moves->pdata[i], '=') + 1;
    return NULL;
}

static bool lists(const PolicyTeam *team, const RecordedJob *job)
{
    return job->namespace ? policy_names_node(team->namespaces, job->namespace)
                          : g_strv_contains((const char *const *)team->users, job->user);
}

const char *teams_derive(const Policy *policy, const RecordedJob *job)
{
    const char *found = NULL;
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++) {
        const PolicyTeam *team = policy_team(policy, id);
        if (team->min_priority || !lists(team, job))
            continue;
        if (found)
            return NULL;
        found = team->name;
    }
    if (found || !policy_has_personal_teams(policy))
        return found;
    return job->namespace ? job->namespace : job->user;
}
