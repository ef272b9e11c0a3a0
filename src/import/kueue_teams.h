/* ClusterQueues and Cohorts as a tree of teams, with their quotas as guarantees and limits. */
#pragma once

#include "import/kueue.h"
#include "import/kueue_objects.h"

/* Fills in a policy's `teams` and `pools`. A ClusterQueue's team has its name. */
bool kueue_teams_build(const KueueObjects *objects, const KueueOptions *options, json_t *teams,
                       json_t *pools, GError **error);
