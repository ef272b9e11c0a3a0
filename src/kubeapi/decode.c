#include "kubeapi/decode.h"

#include <stdbool.h>
#include <string.h>

/* Inside a string its second quote would be escaped, so this is always the end of a key. */
static const char UNWANTED[] = "\"managedFields\":[";

/* From after an opening bracket. Returns the one that closes it, or `end`. */
static const char *find_closing_bracket(const char *at, const char *end)
{
    bool is_quoted = false;
    for (size_t depth = 1; at < end; at++) {
        if (*at == '\\' && at + 1 < end)
            at++;
        else if (*at == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && *at == '[')
            depth++;
        else if (!is_quoted && *at == ']' && --depth == 0)
            break;
    }
    return at;
}

static GString *without_managed_fields(const char *text, size_t length)
{
    GString *rest = g_string_sized_new(length);
    const char *end = text + length;
    for (const char *key; (key = memmem(text, (size_t)(end - text), UNWANTED, strlen(UNWANTED)));) {
        const char *inside = key + strlen(UNWANTED);
        g_string_append_len(rest, text, inside - text);
        text = find_closing_bracket(inside, end);
    }
    return g_string_append_len(rest, text, end - text);
}

json_t *kube_decode_event(const char *text, size_t length)
{
    g_autoptr(GString) rest = without_managed_fields(text, length);
    return json_loadb(rest->str, rest->len, JSON_ALLOW_NUL, NULL);
}

/* ---- Pages: this steps over the outer punctuation, and jansson reads all between ---- */

typedef struct {
    const char *at;
    const char *end;
    void (*each)(void *context, json_t *item);
    void *context;
} Reader;

static bool take(Reader *reader, char mark)
{
    while (reader->at < reader->end && g_ascii_isspace(*reader->at))
        reader->at++;
    if (reader->at == reader->end || *reader->at != mark)
        return false;
    reader->at++;
    return true;
}

static json_t *take_value(Reader *reader)
{
    json_error_t extent;
    json_t *value = json_loadb(reader->at, (size_t)(reader->end - reader->at),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &extent);
    if (value)
        reader->at += extent.position;
    return value;
}

/* From after the opening bracket. */
static bool take_items(Reader *reader)
{
    if (take(reader, ']'))
        return true;
    do {
        g_autoptr(json_t) item = take_value(reader);
        if (!item)
            return false;
        reader->each(reader->context, item);
    } while (take(reader, ','));
    return take(reader, ']');
}

/* Adds it to `others`, unless it is the items. */
static bool take_member(Reader *reader, json_t *others)
{
    g_autoptr(json_t) key = take_value(reader);
    if (!json_is_string(key) || !take(reader, ':'))
        return false;
    if (strcmp(json_string_value(key), "items") == 0 && take(reader, '['))
        return take_items(reader);
    return json_object_set_new(others, json_string_value(key), take_value(reader)) == 0;
}

json_t *kube_decode_page(const char *text, size_t length, void (*each)(void *context, json_t *item),
                         void *context)
{
    g_autoptr(GString) rest = without_managed_fields(text, length);
    Reader reader = {rest->str, rest->str + rest->len, each, context};
    g_autoptr(json_t) others = json_object();
    if (!take(&reader, '{'))
        return NULL;
    do {
        if (!take_member(&reader, others))
            return NULL;
    } while (take(&reader, ','));
    return take(&reader, '}') ? json_incref(json_object_get(others, "metadata")) : NULL;
}
