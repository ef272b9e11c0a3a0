/* Lines of a report that hold names from users' files. */
#pragma once

#include <glib.h>

/* One line on stdout, made safe for the terminal. */
void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
