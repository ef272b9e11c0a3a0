/* The policy in force, in plain words. */
#pragma once

#include "service/api.h"

json_t *policy_route_show(void *context, Call *call, GError **error);
