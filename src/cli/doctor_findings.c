#include <string.h>

#include "cli/doctor.h"

G_GNUC_PRINTF(4, 0)
static void add(Doctor *doctor, const char *result, char *fix, const char *format, va_list values)
{
    g_autofree char *message = g_strdup_vprintf(format, values);
    json_array_append_new(doctor->findings,
                          json_pack("{ss ss so so}", "check", doctor->check, "result", result,
                                    "message", json_text(message), "fix", json_text(fix)));
    g_free(fix);
}

void doctor_pass(Doctor *doctor, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(doctor, "ok", NULL, format, values);
    va_end(values);
}

void doctor_warn(Doctor *doctor, char *fix, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(doctor, "warning", fix, format, values);
    va_end(values);
}

void doctor_fail(Doctor *doctor, char *fix, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(doctor, "problem", fix, format, values);
    va_end(values);
}

void doctor_fail_with(Doctor *doctor, const char *error, const char *usual_fix)
{
    const char *gap = g_strrstr(error, "; ");
    doctor_fail(doctor, g_strdup(gap ? gap + strlen("; ") : usual_fix), "%.*s",
                (int)(gap ? (size_t)(gap - error) : strlen(error)), error);
}

char *doctor_command(const char *command, const char *path)
{
    g_autofree char *quoted = g_shell_quote(path);
    bool is_plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./")];
    return g_strconcat(command, " ", is_plain ? path : quoted, NULL);
}
