#include "policy/terms.h"

#include "policy/words.h"

Terms terms_default(const PolicyTeam *team)
{
    if (!team)
        return (Terms){CLASS_STANDARD, 0, NEVER};
    return (Terms){team->default_class, 0, MIN(team->default_time_limit, team->max_time_limit)};
}

bool terms_allow_class(const PolicyTeam *team, JobClass class)
{
    return !team || !*team->classes ||
           g_strv_contains((const char **)team->classes, words_class(class));
}

bool terms_check(const PolicyTeam *team, Terms terms, GError **error)
{
    if (!team)
        return true;
    g_autofree char *whose =
        team->is_personal ? g_strdup("each user") : g_strconcat("team ", team->name, NULL);
    if (!terms_allow_class(team, terms.class)) {
        g_autofree char *classes = g_strjoinv(", ", team->classes);
        return error_set(error, ERROR_INPUT, "%s may not run %s jobs; its classes are %s",
                         team->is_personal ? "a user's own team" : whose, words_class(terms.class),
                         classes);
    }
    if (terms.priority > team->max_priority)
        return error_set(error, ERROR_INPUT,
                         "priority %d is above the max_priority of %s; ask for %d or less",
                         terms.priority, whose, team->max_priority);
    if (team->min_priority && terms.priority < team->min_priority)
        return error_set(error, ERROR_INPUT,
                         "priority %d is below the min_priority of %s; ask for %d or more",
                         terms.priority, whose, team->min_priority);
    if (terms.time_limit > team->max_time_limit)
        return error_set(error, ERROR_INPUT,
                         "a time limit of %s is above the max_time_limit of %s; ask for %s or less",
                         quantity_duration(terms.time_limit).text, whose,
                         quantity_duration(team->max_time_limit).text);
    return true;
}

bool terms_check_grace(const Policy *policy, Millis asked, GError **error)
{
    return asked <= policy->rules.max_grace ||
           error_set(error, ERROR_INPUT,
                     "a notice of %s is above the policy's max_grace; ask for %s or less",
                     quantity_duration(asked).text,
                     quantity_duration(policy->rules.max_grace).text);
}

Millis terms_grace(const Policy *policy, Millis asked)
{
    return CLAMP(asked, policy->rules.grace, policy->rules.max_grace);
}

const PolicyTeam *terms_team(const Policy *policy, const char *name)
{
    TeamId team = policy_find_team(policy, name, NULL);
    if (team == NO_ID)
        team = policy->each_user;
    return team == NO_ID ? NULL : policy_team(policy, team);
}
