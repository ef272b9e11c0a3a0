/* How far to trust a replay, in words for the terminal and the page alike. */
#pragma once

#include "base/json.h"

/* Adds "verdict", "table" and "notes" to the rest of replay_view(). */
void wording_add(json_t *view);
