/* The commented policies that `gpuaas init` writes. */
#pragma once

#include "local/gpus.h"

/* Whether a policy can have a team for a group of this name. */
bool starter_policy_can_name(const char *group);

/* A team for each of `groups`, with equal guarantees; or if there are none, a policy for a lab
 * without teams. `gpus` is of Gpu. The text has been checked against those. */
char *starter_policy_write(const GArray *gpus, char *const *groups, GError **error);
