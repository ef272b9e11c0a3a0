/* Steps over the punctuation of the outer object and of `items`; jansson reads all between. */
#include "kubeapi/page.h"

#include <string.h>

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

json_t *kube_page_read(const char *text, size_t length, void (*each)(void *context, json_t *item),
                       void *context)
{
    Reader reader = {text, text + length, each, context};
    g_autoptr(json_t) others = json_object();
    if (!take(&reader, '{'))
        return NULL;
    do {
        if (!take_member(&reader, others))
            return NULL;
    } while (take(&reader, ','));
    return take(&reader, '}') ? json_incref(json_object_get(others, "metadata")) : NULL;
}
