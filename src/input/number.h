/* Numbers as spreadsheets and scripts write them into a table. */
#pragma once

#include "base/error.h"

/* Respells a cell for base/quantity.h: "1 234,5" as "1234.5", "1e+05" as "100000". What is no
 * number stays as it is. Fails if it could mean two things. `decimal_mark` is the file's own. */
bool number_respell(GString *cell, char decimal_mark, bool is_whole, GError **error);
