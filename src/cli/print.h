/* Lines of a report that hold names from users' files. */
#pragma once

#include <glib.h>

#include "base/json.h"
#include "base/quantity.h"

/* One line on stdout, made safe for the terminal. */
void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A time in an answer, by this machine's clocks: "2030-01-31 09:00 CET", or "-" if it is null. */
QuantityText print_moment(const json_t *object, const char *key);
