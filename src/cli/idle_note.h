/* What `jobs` says of an idle job, under its row. */
#pragma once

#include <stdbool.h>

#include "base/json.h"
#include "cli/table.h"

/* Returns whether it had anything to say. */
bool idle_note_job(Table *table, const json_t *job);
