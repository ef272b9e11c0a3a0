/* The service's own log: dated lines on stderr, safe for a terminal. */
#pragma once

#include <glib.h>

void log_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
