/* A report of the API's, as a table: for the terminal, or for a file. */
#pragma once

#include "base/json.h"
#include "export/grid.h"

Grid *usage_grid_create(const json_t *usage, bool is_for_file);
