/* An answer of the routes in service/why.h, as lines for a person. */
#pragma once

#include "base/json.h"

/* The array frees its strings. */
GPtrArray *why_text(const json_t *why);

/* On stdout. */
void why_print(const json_t *why);
