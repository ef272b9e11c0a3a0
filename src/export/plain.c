#include "export/plain.h"

#include <string.h>

#include "base/text.h"

char *plain_text(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        size_t length = strcspn(text, "\n\t");
        g_autofree char *run = g_strndup(text, length);
        g_autofree char *printable = text_printable(run);
        g_string_append(out, printable);
        text += length;
        if (*text)
            g_string_append_c(out, *text++);
    }
    return g_string_free(out, FALSE);
}
