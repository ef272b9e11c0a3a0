/* CSV for spreadsheets: UTF-8 with a byte order mark, without which Excel guesses an encoding.
 * Text that a spreadsheet would run as a formula gets an apostrophe in front. */
#pragma once

#include "export/grid.h"

void csv_add_grid(GString *out, const Grid *grid);

/* A cell that has come back, without the apostrophes that csv_add_grid() gave it. It lasts at least
 * as long as `cell`. */
const char *csv_unguard(const char *cell);
