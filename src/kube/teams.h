/* Which team a namespace's pods are charged to. */
#pragma once

#include "policy/policy.h"

bool teams_has_namespace(const Policy *policy, const char *team, const char *namespace);

/* `wanted`, which may be NULL, if it has the namespace; else the team whose pattern for it is most
 * specific. It is an error if there is none or that is unclear. Even then the result, which is not
 * to be freed, is a team that may be charged: at worst one that owns nothing. */
const char *teams_choose(const Policy *policy, const char *namespace, const char *wanted,
                         GError **error);
