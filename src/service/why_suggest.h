/* Looks for single changes to a waiting job that would let it start at once. */
#pragma once

#include "base/json.h"
#include "service/why_rehearsal.h"

/* The "suggestions" of docs/why.md. */
json_t *why_suggest(Rehearsal *rehearsal, const Scheduler *scheduler, const Record *record);
