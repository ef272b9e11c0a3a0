/* The terms that a team's jobs may ask for, and those that they get if they don't. */
#pragma once

#include "policy/policy.h"

typedef struct {
    JobClass class;
    int32_t priority;
    Millis time_limit; /* or NEVER */
} Terms;

/* `team` is NULL, here and below, for one that the policy doesn't have: it has no restrictions. */
Terms terms_default(const PolicyTeam *team);

/* The error names the policy's key, and what would do. */
bool terms_check(const PolicyTeam *team, Terms terms, GError **error);

/* The notice that a job asks for, or 0. Its maximum is the same for every team. */
bool terms_check_grace(const Policy *policy, Millis asked, GError **error);

/* The notice that it gets, even if the policy has changed since it was checked. */
Millis terms_grace(const Policy *policy, Millis asked);

bool terms_allow_class(const PolicyTeam *team, JobClass class);

/* For a name that the policy doesn't have, `each_user` if it has that. */
const PolicyTeam *terms_team(const Policy *policy, const char *name);
