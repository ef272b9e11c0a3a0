/* The service's own log on stderr: dated lines that are safe for a terminal, or a JSON object on
 * each line. A line that starts with "warning: " or "error: " has that level. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* "text" or "json" */
bool log_set_format(const char *name, GError **error);
const char *log_format(void);

void log_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The members of `fields`, which it takes over, are added to a line of JSON. */
void log_with_fields(json_t *fields, const char *line);
