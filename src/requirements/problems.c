#include "requirements/problems.h"

Problems *problems_create(void)
{
    Problems *problems = g_new(Problems, 1);
    *problems =
        (Problems){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                   g_ptr_array_new_with_free_func(g_free)};
    return problems;
}

void problems_destroy(Problems *problems)
{
    if (!problems)
        return;
    g_ptr_array_unref(problems->errors);
    g_ptr_array_unref(problems->flaws);
    g_ptr_array_unref(problems->warnings);
    g_free(problems);
}

void problems_add(GPtrArray *list, const char *path, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(list, g_strdup_printf("%s:%d: %s", path, line, cause));
}

void problems_take(Problems *problems, GError **error)
{
    if (*error)
        g_ptr_array_add(problems->errors, g_strdup((*error)->message));
    g_clear_error(error);
}
