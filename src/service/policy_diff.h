/* What a policy would do if it were applied now, tried on a second engine with the same jobs. */
#pragma once

#include "service/service.h"

/* Takes the policy over, and changes nothing. api/openapi.yaml has the form. */
json_t *policy_diff(const Service *service, Policy *policy);
