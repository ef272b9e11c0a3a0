/* The GPUs and the teams as the API shows them. api/openapi.yaml lists the fields. */
#pragma once

#include "base/json.h"
#include "service/access.h"
#include "service/service.h"

json_t *status_view(const Service *service, const Caller *caller);
/* The same with an empty list of GPUs. */
json_t *status_view_in_brief(const Service *service, const Caller *caller);

/* What the admin should fix in the policy or the hardware. The array frees its strings. */
GPtrArray *status_view_problems(const Service *service);
