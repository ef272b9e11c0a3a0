/* Reads the path and the query of a request. */
#pragma once

#include "service/api.h"

/* NULL if none of them matches. Sets the call's job, if the path names one. */
const Route *address_find_route(const Route *routes, Call *call);

/* From the query. Both leave the value alone if it is absent. */
bool address_read_number(const Call *call, const char *name, int64_t *value, GError **error);
bool address_read_flag(const Call *call, const char *name, bool *flag, GError **error);
