#include "import/notes.h"

enum {
    MOST_NAMED = 8
};

void notes_add(json_t *notes, const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *clipped = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = g_utf8_make_valid(clipped, -1);
    if (!json_object_get(notes, message))
        json_object_set_new(notes, message, json_object());
    json_object_set_new(json_object_get(notes, message), subject, json_true());
}

json_t *notes_list_keys(json_t *set)
{
    json_t *keys = json_array();
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        json_array_append_new(keys, json_text(json_object_iter_key(at)));
    return keys;
}

json_t *notes_list(const json_t *notes)
{
    json_t *list = json_array();
    const char *message;
    json_t *subjects;
    json_object_foreach((json_t *)notes, message, subjects) {
        json_array_append_new(
            list, json_pack("{so ss}", "objects", notes_list_keys(subjects), "message", message));
    }
    return list;
}

char *notes_line(const json_t *note)
{
    const json_t *objects = json_object_get(note, "objects");
    size_t count = json_array_size(objects);
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, MOST_NAMED); i++)
        g_string_append_printf(line, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(objects, i)));
    if (count > MOST_NAMED)
        g_string_append_printf(line, " and %zu more", count - MOST_NAMED);
    g_string_append_printf(line, ": %s", json_string_value(json_object_get(note, "message")));
    return g_string_free(line, FALSE);
}
