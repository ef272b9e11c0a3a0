#include "policy/queues.h"

#include "input/file.h"

static TeamId find_lister(const Policy *policy, const char *entry)
{
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++)
        if (g_strv_contains((const char *const *)policy_team(policy, id)->queues, entry))
            return id;
    return NO_ID;
}

TeamId queues_find_team(const Policy *policy, const char *namespace, const char *queue)
{
    g_autofree char *full_name = g_strconcat(namespace, "/", queue, NULL);
    TeamId team = find_lister(policy, full_name);
    return team != NO_ID ? team : find_lister(policy, queue);
}

bool queues_check(const Policy *policy, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new("^[^/*?\\s]+(/[^/*?\\s]+)?$", 0, 0, NULL);
    g_autoptr(GHashTable) listers = g_hash_table_new(g_str_hash, g_str_equal);
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++) {
        PolicyTeam *team = policy_team(policy, id);
        for (char **queue = team->queues; *queue; queue++) {
            if (!g_regex_match(form, *queue, 0, NULL))
                return file_fail(error, policy->path, team->line,
                                 "the queue '%s' of team '%s' must be NAME or NAMESPACE/NAME, with "
                                 "no wildcard",
                                 *queue, team->name);
            const PolicyTeam *other = g_hash_table_lookup(listers, *queue);
            if (other && other != team)
                return file_fail(error, policy->path, team->line,
                                 "the queue '%s' means both '%s' and '%s'; keep one, or tell them "
                                 "apart as NAMESPACE/NAME",
                                 *queue, other->name, team->name);
            g_hash_table_insert(listers, *queue, team);
        }
    }
    return true;
}
