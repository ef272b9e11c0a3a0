#include "kubemodel/field.h"

#include <string.h>

enum {
    LONGEST_KEY = 64
};

json_t *field_at(const json_t *object, const char *path)
{
    for (;;) {
        size_t length = strcspn(path, ".");
        char key[LONGEST_KEY];
        g_assert(length < sizeof key);
        g_strlcpy(key, path, length + 1);
        json_t *member = json_object_get(object, key);
        if (!member || !path[length])
            return json_is_null(member) ? NULL : member;
        object = member;
        path += length + 1;
    }
}

const char *field_text(const json_t *object, const char *path)
{
    const char *text = json_string_value(field_at(object, path));
    return text && *text ? text : NULL;
}

bool field_is(const json_t *object, const char *path, const char *text)
{
    return text && g_strcmp0(field_text(object, path), text) == 0;
}

int64_t field_integer(const json_t *object, const char *path, int64_t otherwise)
{
    const json_t *number = field_at(object, path);
    return json_is_integer(number) ? json_integer_value(number) : otherwise;
}

json_t *field_find(const json_t *object, const char *path, const char *member, const char *text)
{
    const json_t *array = field_at(object, path);
    for (size_t i = 0; i < json_array_size(array); i++)
        if (field_is(json_array_get(array, i), member, text))
            return json_array_get(array, i);
    return NULL;
}

json_t *field_controller(const json_t *object)
{
    const json_t *owners = field_at(object, "metadata.ownerReferences");
    for (size_t i = 0; i < json_array_size(owners); i++)
        if (json_is_true(field_at(json_array_get(owners, i), "controller")))
            return json_array_get(owners, i);
    return NULL;
}

static int add_to_checksum(const char *bytes, size_t size, void *checksum)
{
    g_checksum_update(checksum, (const guchar *)bytes, (gssize)size);
    return 0;
}

char *field_digest(const json_t *object, const char *const *paths)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (; *paths; paths++) {
        const json_t *value = field_at(object, *paths);
        if (value)
            json_dump_callback(value, add_to_checksum, checksum,
                               JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
        add_to_checksum("\n", 1, checksum);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

const char *intern(const char *text)
{
    return text ? g_ref_string_new_intern(text) : NULL;
}

const char *field_intern(const json_t *object, const char *path)
{
    return intern(field_text(object, path));
}

void intern_release(const char *text)
{
    if (text)
        g_ref_string_release((char *)text);
}

void list_add(GArray **list, const void *item, size_t size, GDestroyNotify clear)
{
    if (!*list) {
        *list = g_array_sized_new(false, false, size, 1);
        g_array_set_clear_func(*list, clear);
    }
    g_array_append_vals(*list, item, 1);
}

void list_destroy(GArray *list)
{
    if (list)
        g_array_unref(list);
}

static void clear_text(void *text)
{
    intern_release(*(const char **)text);
}

void list_add_text(GArray **list, const char *text)
{
    if (!text)
        return;
    const char *interned = intern(text);
    LIST_ADD(*list, interned, clear_text);
}

GArray *list_of_texts(const json_t *array)
{
    GArray *list = NULL;
    for (size_t i = 0; i < json_array_size(array); i++)
        list_add_text(&list, json_string_value(json_array_get(array, i)));
    return list;
}

bool list_has_text(const GArray *list, const char *interned)
{
    EACH_ITEM(const char *, text, list)
        if (*text == interned)
            return true;
    return false;
}

GHashTable *bags_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

void bags_add(GHashTable *bags, const char *key, const void *item)
{
    if (!g_hash_table_contains(bags, key))
        g_hash_table_insert(bags, g_strdup(key), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(bags, key), (void *)item);
}

void bags_remove(GHashTable *bags, const char *key, const void *item)
{
    GPtrArray *items = g_hash_table_lookup(bags, key);
    g_ptr_array_remove(items, (void *)item);
    if (!items->len)
        g_hash_table_remove(bags, key);
}
