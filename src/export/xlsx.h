/* An Excel workbook with a worksheet for each grid: frozen headings, filters and drop-downs.
 * Cells are typed as text or numbers, so none is ever a formula. Equal grids give equal bytes. */
#pragma once

#include "base/error.h"
#include "export/grid.h"

/* `grids` ends with NULL. */
bool xlsx_add_grids(GString *out, const Grid *const *grids, GError **error);
