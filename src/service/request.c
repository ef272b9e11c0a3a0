#include "service/request.h"

#include <string.h>

#include "base/quantity.h"
#include "base/text.h"

enum {
    MOST_NAME_BYTES = 200
};

bool request_read_label(const char *text, char **label, GError **error)
{
    if (!*text || strlen(text) > MOST_NAME_BYTES)
        return error_set(error, ERROR_INPUT, "give from 1 to %d bytes of text", MOST_NAME_BYTES);
    *label = g_strdup(text);
    return true;
}

bool request_read_flag(const char *text, bool *flag, GError **error)
{
    *flag = g_str_equal(text, "true");
    return *flag || g_str_equal(text, "false") ||
           error_set(error, ERROR_INPUT, "'%.40s' is neither true nor false", text);
}

bool request_read_duration(const char *text, Millis *duration, GError **error)
{
    return quantity_parse_duration(text, duration, error) &&
           (*duration > 0 || error_set(error, ERROR_INPUT, "give more than 0, or leave it out"));
}

/* NULL for a field that is absent or null. */
static char *as_text(const json_t *value, GError **error)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_number(value) || json_is_boolean(value))
        return json_dumps(value, JSON_OUTPUT_FLAGS | JSON_ENCODE_ANY);
    if (value && !json_is_null(value))
        error_set(error, ERROR_INPUT, "give one value, not a list or an object");
    return NULL;
}

static bool refuse_unknown(const json_t *body, const char *const *names,
                           const char *const *other_names, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)names);
    g_strv_builder_addv(builder, (const char **)other_names);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)body, key, value) {
        if (!g_strv_contains((const char **)known, key)) {
            g_autofree char *suggestion = text_suggest(key, (const char **)known);
            return error_set(error, ERROR_INPUT, "unknown field '%.40s'; %s", key, suggestion);
        }
    }
    return true;
}

bool request_read(const json_t *body, const char *const *names, const char *const *other_names,
                  FieldReader read, void *context, GError **error)
{
    if (!refuse_unknown(body, names, other_names, error))
        return false;
    for (int field = 0; names[field]; field++) {
        GError *fault = NULL;
        g_autofree char *text = as_text(json_object_get(body, names[field]), &fault);
        if (text)
            read(context, field, text, &fault);
        if (fault) {
            g_propagate_prefixed_error(error, fault, "%s: ", names[field]);
            return false;
        }
    }
    return true;
}
