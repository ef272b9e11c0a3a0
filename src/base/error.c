#include "base/error.h"

#include <errno.h>

GQuark error_domain(void)
{
    return g_quark_from_static_string("gpuaas");
}

bool error_set(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(error_domain(), (int)code, format, arguments));
    va_end(arguments);
    return false;
}

bool error_set_errno(GError **error, ErrorCode code, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(error, code, "%s: %s", context, cause);
}

ErrorCode error_code(const GError *error)
{
    return error->domain == error_domain() ? (ErrorCode)error->code : ERROR_FAILED;
}
