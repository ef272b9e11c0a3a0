/* Reads the path and the query of a request. */
#pragma once

#include "service/api.h"

/* NULL if none of them matches. Sets the call's job, if the path names one. */
const Route *address_find_route(const Route *routes, Call *call);

/* Fails if the query has a parameter that the route doesn't take. */
bool address_check_parameters(const Route *route, const Call *call, GError **error);

/* From the query. Both leave the value alone if it is absent. */
bool address_read_number(const Call *call, const char *name, int64_t *value, GError **error);
bool address_read_flag(const Call *call, const char *name, bool *flag, GError **error);
