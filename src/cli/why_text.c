#include "cli/why_text.h"

#include "cli/client.h"
#include "cli/estimate_text.h"
#include "cli/print.h"

static char *join_suggestions(const json_t *suggestions)
{
    GString *line = g_string_new("To start now: ");
    size_t count = json_array_size(suggestions);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(line, "%s%s%s", i ? ", " : "", i && i + 1 == count ? "or " : "",
                               client_text(json_array_get(suggestions, i), "message"));
    return g_string_free(g_string_append_c(line, '.'), FALSE);
}

GPtrArray *why_text(const json_t *why)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const json_t *explanation = json_object_get(why, "explanation");
    for (size_t i = 0; i < json_array_size(explanation); i++)
        g_ptr_array_add(lines, g_strdup(json_string_value(json_array_get(explanation, i))));
    const json_t *estimate = json_object_get(why, "estimate");
    if (json_is_object(estimate)) {
        g_autofree char *when = estimate_text(estimate);
        g_ptr_array_add(lines, g_strdup_printf("Expected start: %s.", when));
    }
    const json_t *suggestions = json_object_get(why, "suggestions");
    if (json_array_size(suggestions))
        g_ptr_array_add(lines, join_suggestions(suggestions));
    return lines;
}

void why_print(const json_t *why)
{
    g_autoptr(GPtrArray) lines = why_text(why);
    for (guint i = 0; i < lines->len; i++)
        print_line("%s", (char *)lines->pdata[i]);
}
