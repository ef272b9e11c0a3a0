#include "kubeapi/path.h"

#include <stdbool.h>
#include <string.h>

/* Escaping is not enough: the server splits the path after it has decoded it. */
static bool is_segment(const char *text)
{
    return *text && !strchr(text, '/') && strcmp(text, ".") != 0 && strcmp(text, "..") != 0;
}

char *kube_path(const char *pattern, ...)
{
    GString *path = g_string_new(NULL);
    bool in_query = false;
    bool valid = true;
    va_list arguments;
    va_start(arguments, pattern);
    for (const char *at = pattern; *at; at++) {
        if (*at != '%') {
            in_query |= *at == '?';
            g_string_append_c(path, *at);
            continue;
        }
        at++;
        g_assert(*at == 's');
        const char *text = va_arg(arguments, const char *);
        valid &= in_query || is_segment(text);
        g_string_append_uri_escaped(path, text, NULL, false);
    }
    va_end(arguments);
    return g_string_free(path, !valid);
}
