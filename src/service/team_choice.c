#include "service/team_choice.h"

#include "base/text.h"
#include "policy/terms.h"

/* The names of the caller's teams, or with no `is_member` of all teams; those with a min_priority
 * only if `with_raised`. Free it with g_free(). */
static const char **list_teams(const Caller *caller, const Policy *policy, Membership is_member,
                               bool with_raised)
{
    const char **names = g_new0(const char *, policy->teams->len + 1);
    size_t count = 0;
    for (guint i = 0; i < policy->teams->len; i++) {
        const PolicyTeam *team = &g_array_index(policy->teams, PolicyTeam, i);
        if (access_team_is_declared(team) && (with_raised || !team->min_priority) &&
            (!is_member || is_member(caller, team)))
            names[count++] = team->name;
    }
    return names;
}

static bool refuse_outsider(const Caller *caller, const char **all, GError **error)
{
    g_autofree char *teams = g_strjoinv(", ", (char **)all);
    return error_set(error, ERROR_DENIED,
                     "%s is in no team; ask the admin to add you to one in the policy: %s",
                     caller->user, teams);
}

static bool check_wanted(const Caller *caller, const char *wanted, const char **own,
                         const char **all, GError **error)
{
    if (!g_strv_contains(all, wanted)) {
        g_autofree char *suggestion = text_suggest(wanted, all);
        return error_set(error, ERROR_INPUT, "there is no team '%s'; %s", wanted, suggestion);
    }
    if (caller->admin || g_strv_contains(own, wanted))
        return true;
    if (!own[0])
        return refuse_outsider(caller, all, error);
    g_autofree char *teams = g_strjoinv(", ", (char **)own);
    return error_set(error, ERROR_DENIED,
                     "%s is not in team %s; ask the admin to add you, or choose from %s",
                     caller->user, wanted, teams);
}

static const char *only_team(const Caller *caller, const char **own, const char **all,
                             GError **error)
{
    const char **choices = caller->admin && !own[0] ? all : own;
    if (choices[0] && !choices[1])
        return choices[0];
    g_autofree char *teams = g_strjoinv(", ", (char **)choices);
    if (choices[0])
        error_set(error, ERROR_INPUT, "%s can use several teams; choose one with --team: %s",
                  caller->user, teams);
    else
        refuse_outsider(caller, all, error);
    return NULL;
}

static const char *choose_without_policy(const Caller *caller, const char *wanted, GError **error)
{
    if (!wanted)
        return caller->user;
    if (caller->admin || g_str_equal(wanted, caller->user))
        return wanted;
    error_set(error, ERROR_DENIED,
              "the service has no policy, so each user is a team and yours is %s; leave out --team",
              caller->user);
    return NULL;
}

/* The team with the highest min_priority that `priority` reaches; with a `caller`, among theirs. */
static const PolicyTeam *find_raised(const Policy *policy, int32_t priority, const Caller *caller,
                                     Membership is_member)
{
    const PolicyTeam *best = NULL;
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++) {
        const PolicyTeam *team = policy_team(policy, id);
        if (team->min_priority > (best ? best->min_priority : 0) &&
            team->min_priority <= priority && (!caller || caller->admin || is_member(caller, team)))
            best = team;
    }
    return best;
}

/* A team in the file keeps its name from a user who has the same. */
static bool has_personal_team(const Caller *caller, const Policy *policy, const char **own)
{
    TeamId namesake = policy_find_team(policy, caller->user, NULL);
    return policy_has_personal_teams(policy) && !own[0] &&
           (namesake == NO_ID || !access_team_is_declared(policy_team(policy, namesake)));
}

static const char *choose(const Caller *caller, const Policy *policy, Membership is_member,
                          const char *wanted, int32_t priority, GError **error)
{
    if (!policy->path)
        return choose_without_policy(caller, wanted, error);
    const PolicyTeam *raised = wanted ? NULL : find_raised(policy, priority, caller, is_member);
    if (raised)
        return raised->name;
    g_autofree const char **usual = list_teams(caller, policy, is_member, false);
    bool is_personal = has_personal_team(caller, policy, usual);
    if (is_personal && (!wanted || g_str_equal(wanted, caller->user)))
        return caller->user;
    g_autofree const char **all = list_teams(caller, policy, NULL, wanted != NULL);
    if (!wanted)
        return only_team(caller, usual, all, error);
    g_autofree const char **own = list_teams(caller, policy, is_member, true);
    if (is_personal && !g_strv_contains(caller->admin ? all : own, wanted)) {
        error_set(error, ERROR_DENIED, "%s is in no team '%s'; leave out --team to use your own",
                  caller->user, wanted);
        return NULL;
    }
    return check_wanted(caller, wanted, own, all, error) ? wanted : NULL;
}

char *team_choice_make(const Caller *caller, const Policy *policy, Membership is_member,
                       const char *wanted, int32_t priority, GError **error)
{
    const char *name = choose(caller, policy, is_member, wanted, priority, error);
    const PolicyTeam *team = name ? terms_team(policy, name) : NULL;
    const PolicyTeam *raised = find_raised(policy, priority, NULL, NULL);
    if (!wanted && team && !team->min_priority && priority > team->max_priority && raised) {
        error_set(error, ERROR_DENIED,
                  "priority %d needs permission; ask for %d or less, or ask the admin to add %s to "
                  "team %s",
                  priority, team->max_priority, caller->user, raised->name);
        return NULL;
    }
    return g_strdup(name);
}
