/* Which team a new job on a server belongs to. */
#pragma once

#include "service/access.h"

/* `wanted`, if the caller may use it. If that is NULL: their team whose min_priority the job
 * reaches, or else their only team, or else one of their own name where the policy has those. The
 * caller frees the result. */
char *team_choice_make(const Caller *caller, const Policy *policy, Membership is_member,
                       const char *wanted, int32_t priority, GError **error);
