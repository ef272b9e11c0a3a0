/* The service's log would drown the fuzzer's. Its lines are still made. */
#include "fuzz/fuzz.h"
#include "service/log.h"

STAND_IN_FOR(log_line);
G_GNUC_PRINTF(1, 2) void fake_log_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

STAND_IN_FOR(log_with_fields);
void fake_log_with_fields(json_t *fields, G_GNUC_UNUSED const char *line)
{
    json_decref(fields);
}
