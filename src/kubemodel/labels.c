#include "kubemodel/labels.h"

#include <stdlib.h>
#include <string.h>

#include "kubemodel/field.h"

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const Label *)a)->key, ((const Label *)b)->key);
}

static Labels *allocate(size_t room)
{
    return g_malloc0(sizeof(Labels) + room * sizeof(Label));
}

static Labels *finish(Labels *labels)
{
    if (!labels->count) {
        g_free(labels);
        return NULL;
    }
    qsort(labels->items, labels->count, sizeof(Label), compare_keys);
    return g_realloc(labels, sizeof(Labels) + labels->count * sizeof(Label));
}

Labels *labels_read(const json_t *object, bool (*wanted)(const char *key))
{
    Labels *labels = allocate(json_object_size(object));
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)object, key, value)
        if (json_is_string(value) && (!wanted || wanted(key)))
            labels->items[labels->count++] = (Label){intern(key), intern(json_string_value(value))};
    return finish(labels);
}

Labels *labels_pick(const Labels *labels, GHashTable *keys)
{
    Labels *picked = allocate(labels_count(labels));
    for (size_t i = 0; i < labels_count(labels); i++) {
        const Label *label = &labels->items[i];
        if (g_hash_table_contains(keys, label->key))
            picked->items[picked->count++] = (Label){intern(label->key), intern(label->value)};
    }
    return finish(picked);
}

void labels_destroy(Labels *labels)
{
    for (size_t i = 0; i < labels_count(labels); i++) {
        intern_release(labels->items[i].key);
        intern_release(labels->items[i].value);
    }
    g_free(labels);
}

const char *labels_get(const Labels *labels, const char *key)
{
    if (!labels || !key)
        return NULL;
    const Label *label =
        bsearch(&(Label){key, NULL}, labels->items, labels->count, sizeof(Label), compare_keys);
    return label ? label->value : NULL;
}

bool labels_equal(const Labels *a, const Labels *b)
{
    if (!a || !b)
        return a == b;
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof(Label)) == 0;
}
