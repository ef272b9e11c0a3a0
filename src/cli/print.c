/* The counterpart on stdout of command_say(). */
#include "cli/print.h"

#include <stdio.h>

#include "base/text.h"

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(line);
    puts(printable);
}
