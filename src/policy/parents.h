/* A team names only its parent, and asking each for its children would cost teams × teams. */
#pragma once

#include "policy/policy.h"

/* By TeamId: whether the team has children. The caller frees it. */
bool *parents_find(const Policy *policy);
