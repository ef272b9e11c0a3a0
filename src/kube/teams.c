#include "kube/teams.h"

#include <fnmatch.h>
#include <string.h>

#include "policy/queues.h"

#define NO_TEAM "(no team)"

enum {
    NO_MATCH = -1
};

/* The length of the best pattern up to its first wildcard; a whole name beats any pattern. */
static int closeness(const PolicyTeam *team, const char *namespace)
{
    int best = NO_MATCH;
    for (char **pattern = team->namespaces; *pattern; pattern++) {
        size_t literal = strcspn(*pattern, "*?[\\");
        if (strncmp(*pattern, namespace, literal) == 0 && fnmatch(*pattern, namespace, 0) == 0)
            best = MAX(best, (int)literal + !(*pattern)[literal]);
    }
    return best;
}

bool teams_has_namespace(const Policy *policy, const char *team, const char *namespace)
{
    TeamId id = policy_find_team(policy, team, NULL);
    return id != NO_ID && closeness(policy_team(policy, id), namespace) != NO_MATCH;
}

static char *list_teams(const Policy *policy, const char *namespace)
{
    GString *names = g_string_new(NULL);
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++)
        if (closeness(policy_team(policy, id), namespace) != NO_MATCH)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   policy_team(policy, id)->name);
    return g_string_free(names, FALSE);
}

static const PolicyTeam *find_closest(const Policy *policy, const char *namespace, bool *is_tied)
{
    const PolicyTeam *closest = NULL;
    int best = NO_MATCH;
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++) {
        int found = closeness(policy_team(policy, id), namespace);
        if (found >= best)
            *is_tied = found == best;
        if (found > best) {
            best = found;
            closest = policy_team(policy, id);
        }
    }
    return closest;
}

/* A queue that the policy doesn't list, such as "default", asks for no team. */
static const char *team_of_queue(const Policy *policy, const char *namespace, const char *queue)
{
    TeamId listed = queue ? queues_find_team(policy, namespace, queue) : NO_ID;
    if (listed != NO_ID)
        return policy_team(policy, listed)->name;
    return queue && teams_has_namespace(policy, queue, namespace) ? queue : NULL;
}

const char *teams_choose(const Policy *policy, const char *namespace, const Settings *settings,
                         GError **error)
{
    const char *wanted =
        settings->team ? settings->team : team_of_queue(policy, namespace, settings->queue);
    if (wanted && teams_has_namespace(policy, wanted, namespace))
        return policy_team(policy, policy_find_team(policy, wanted, NULL))->name;
    bool is_tied = false;
    const PolicyTeam *closest = find_closest(policy, namespace, &is_tied);
    if (!closest) {
        error_set(error, ERROR_DENIED,
                  "namespace %s belongs to no team; ask the admin to add it to a team's "
                  "'namespaces' in the policy",
                  namespace);
        return NO_TEAM;
    }
    g_autofree char *choices = wanted || is_tied ? list_teams(policy, namespace) : NULL;
    if (wanted && !settings->team)
        error_set(error, ERROR_DENIED,
                  "%s: the queue '%s' means team '%s', which namespace %s is not in; leave it out, "
                  "or choose from %s",
                  settings->queue_source, settings->queue, wanted, namespace, choices);
    else if (wanted)
        error_set(error, ERROR_DENIED,
                  "gpuaas.io/team: namespace %s is not in team '%s'; leave it out, or choose "
                  "from %s",
                  namespace, wanted, choices);
    else if (is_tied)
        error_set(error, ERROR_INPUT,
                  "namespace %s belongs to several teams; choose one with the label "
                  "gpuaas.io/team: %s",
                  namespace, choices);
    return closest->name;
}
