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

QuantityText print_moment(const json_t *object, const char *key)
{
    QuantityText out = {"-"};
    int64_t seconds = (int64_t)json_number_value(json_object_get(object, key));
    g_autoptr(GDateTime) time = seconds ? g_date_time_new_from_unix_local(seconds) : NULL;
    if (!time)
        return out;
    g_autofree char *text =
        g_date_time_format(time, g_date_time_get_second(time) ? "%F %T %Z" : "%F %R %Z");
    g_strlcpy(out.text, text, sizeof out.text);
    return out;
}
