/* Which team a namespace's pods are charged to. */
#pragma once

#include "kube/settings.h"

bool teams_has_namespace(const Policy *policy, const char *team, const char *namespace);

/* The team that the settings name, or that their queue stands for, if it has the namespace; else
 * the team whose pattern for it is most specific. It is an error if they ask for another's team, or
 * if there is none or that is unclear. Even then the result, which is not to be freed, is a team
 * that may be charged: at worst one that owns nothing. */
const char *teams_choose(const Policy *policy, const char *namespace, const Settings *settings,
                         GError **error);
