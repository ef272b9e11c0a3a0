#include "local/bytes.h"

#include <string.h>

json_t *bytes_to_json(const char *bytes, size_t length)
{
    if (g_utf8_validate_len(bytes, length, NULL))
        return json_stringn(bytes, length);
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, length);
    return json_pack("{ss}", "base64", encoded);
}

GString *bytes_from_json(const json_t *value)
{
    if (json_is_string(value))
        return g_string_new(json_string_value(value));
    const char *encoded = json_string_value(json_object_get(value, "base64"));
    if (!encoded)
        return NULL;
    gsize length = 0;
    g_autofree char *decoded = (char *)g_base64_decode(encoded, &length);
    /* GLib skips what isn't base64, where we would rather refuse. */
    g_autofree char *again = g_base64_encode((const guchar *)decoded, length);
    return g_str_equal(again, encoded) ? g_string_new_len(decoded, (gssize)length) : NULL;
}

json_t *bytes_string_to_json(const char *string)
{
    return bytes_to_json(string, strlen(string));
}

char *bytes_string_from_json(const json_t *value)
{
    GString *bytes = bytes_from_json(value);
    return bytes ? g_string_free(bytes, strlen(bytes->str) != bytes->len) : NULL;
}

json_t *bytes_list_to_json(char *const *strings)
{
    json_t *array = json_array();
    for (; *strings; strings++)
        json_array_append_new(array, bytes_string_to_json(*strings));
    return array;
}

GStrv bytes_list_from_json(const json_t *array)
{
    if (!json_is_array(array))
        return NULL;
    g_auto(GStrv) strings = g_new0(char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++) {
        strings[i] = bytes_string_from_json(json_array_get(array, i));
        if (!strings[i])
            return NULL;
    }
    return g_steal_pointer(&strings);
}
