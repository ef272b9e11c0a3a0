/* Reading JSON that may have any shape: what is missing or of the wrong type counts as absent.
 * A path is member names joined by dots.
 *
 * Strings that many objects repeat are interned: stored once and counted, so that equal strings
 * are equal pointers. */
#pragma once

#include <stdbool.h>

#include "base/json.h"

json_t *field_at(const json_t *object, const char *path);

/* NULL if it is empty. */
const char *field_text(const json_t *object, const char *path);
bool field_is(const json_t *object, const char *path, const char *text);
int64_t field_integer(const json_t *object, const char *path, int64_t otherwise);

/* The element of the array at `path` whose `member` is `text`, or NULL. */
json_t *field_find(const json_t *object, const char *path, const char *member, const char *text);

/* The metadata.ownerReferences entry that is the object's controller, or NULL. */
json_t *field_controller(const json_t *object);

/* Equal for objects that are equal at these paths, which end with NULL. The caller frees it. */
char *field_digest(const json_t *object, const char *const *paths);

/* Each takes a reference, which intern_release() returns. All accept NULL. */
const char *intern(const char *text);
const char *field_intern(const json_t *object, const char *path);
void intern_release(const char *text);

/* ---- Lists: GArrays that are NULL while empty, since most pods have most of them empty ---- */

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `item`
#define EACH_ITEM(Type, item, list) \
    for (Type *item = (list) ? (Type *)(void *)(list)->data : NULL; \
         item && item < (Type *)(void *)(list)->data + (list)->len; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* `clear`, which may be NULL, is called on each item when the list is freed. */
#define LIST_ADD(list, item, clear) list_add(&(list), &(item), sizeof(item), clear)
void list_add(GArray **list, const void *item, size_t size, GDestroyNotify clear);
void list_destroy(GArray *list);

/* The strings of a JSON array, interned. */
GArray *list_of_texts(const json_t *array);
void list_add_text(GArray **list, const char *text);
bool list_has_text(const GArray *list, const char *interned);

/* ---- Bags: tables from a text to a GPtrArray, which is there only while it has items ---- */

GHashTable *bags_create(void);
void bags_add(GHashTable *bags, const char *key, const void *item);
/* The item must be there. The rest keep their order. */
void bags_remove(GHashTable *bags, const char *key, const void *item);
