/* An object's labels, or some of its annotations. NULL is the empty set. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* Both strings are interned: see field.h. */
typedef struct {
    const char *key;
    const char *value;
} Label;

typedef struct {
    size_t count;
    Label items[]; /* in order of key */
} Labels;

/* The members of `object` that are strings and whose keys `wanted`, unless NULL, accepts. */
Labels *labels_read(const json_t *object, bool (*wanted)(const char *key));
/* A copy of those whose keys are in `keys`. */
Labels *labels_pick(const Labels *labels, GHashTable *keys);
void labels_destroy(Labels *labels);

static inline size_t labels_count(const Labels *labels)
{
    return labels ? labels->count : 0;
}

/* NULL if there is no such label. */
const char *labels_get(const Labels *labels, const char *key);

bool labels_equal(const Labels *a, const Labels *b);
