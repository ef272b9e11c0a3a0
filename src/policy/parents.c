#include "policy/parents.h"

bool *parents_find(const Policy *policy)
{
    bool *is_parent = g_new0(bool, policy->teams->len);
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++)
        if (policy_team(policy, id)->parent != NO_ID)
            is_parent[policy_team(policy, id)->parent] = true;
    return is_parent;
}
