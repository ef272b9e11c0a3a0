/* Looking into a document's values, with errors that say where they stand. */
#include "input/document.h"

#include <string.h>

#include "base/text.h"
#include "input/file.h"

static const Value *find(const Value *map, const char *key, size_t length)
{
    for (size_t i = 0; map->kind == VALUE_MAP && i < map->count; i++) {
        const char *text = map->entries[i].key->text;
        if (strncmp(text, key, length) == 0 && !text[length])
            return map->entries[i].value;
    }
    return NULL;
}

const Value *value_get(const Value *map, const char *key)
{
    return find(map, key, strlen(key));
}

bool value_is_blank(const Value *value)
{
    return value->kind == VALUE_EMPTY || (value->kind == VALUE_TEXT && !*value->text);
}

const Value *value_at(const Value *map, const char *path)
{
    while (map && *path) {
        size_t length = strcspn(path, ".");
        map = find(map, path, length);
        path += length + (path[length] == '.');
    }
    return map && !value_is_blank(map) ? map : NULL;
}

const char *value_text_at(const Value *map, const char *path, const char *otherwise)
{
    const Value *value = value_at(map, path);
    return value && value->text ? value->text : otherwise;
}

json_t *value_to_json(const Value *value)
{
    if (!value || value->kind == VALUE_EMPTY)
        return json_null();
    if (value->kind == VALUE_TEXT)
        return json_text(value->text);
    json_t *json = value->kind == VALUE_LIST ? json_array() : json_object();
    for (size_t i = 0; i < value->count; i++) {
        const Entry *entry = &value->entries[i];
        if (entry->key)
            json_object_set_new(json, entry->key->text, value_to_json(entry->value));
        else
            json_array_append_new(json, value_to_json(entry->value));
    }
    return json;
}

bool value_fail(const Value *value, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return file_fail(error, value->path, value->line, "%s", cause);
}

bool value_blame(const Value *value, const char *what, GError **error)
{
    g_prefix_error(error, "%s:%d: %s: ", value->path, value->line, what);
    return false;
}

bool value_expect(const Value *value, ValueKind kind, const char *what, const char *example,
                  GError **error)
{
    static const char *const KINDS[] = {
        [VALUE_EMPTY] = "empty", [VALUE_LIST] = "a list", [VALUE_MAP] = "a map"};
    if (value->kind == kind || (value->kind == VALUE_EMPTY && kind != VALUE_TEXT))
        return true;
    if (value->kind == VALUE_TEXT)
        return value_fail(value, error, "%s must be %s, not '%.40s'", what, example, value->text);
    return value_fail(value, error, "%s must be %s, not %s", what, example, KINDS[value->kind]);
}

bool value_check_keys(const Value *map, const char *const *known, const char *what, GError **error)
{
    for (size_t i = 0; map->kind == VALUE_MAP && i < map->count; i++) {
        const Value *key = map->entries[i].key;
        if (g_strv_contains(known, key->text))
            continue;
        g_autofree char *fix = strchr(key->text, ':') ? g_strdup("put a space after the colon")
                                                      : text_suggest(key->text, known);
        return value_fail(key, error, "unknown key '%.60s' in %s; %s", key->text, what, fix);
    }
    return true;
}
