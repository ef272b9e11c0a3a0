/* A YAML (and so JSON) file as a small tree that knows its lines. Aliases and `<<` are resolved.
 * Scalars stay text, so `no` and `1.10` are what they look like until a reader says otherwise. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef enum {
    VALUE_EMPTY, /* nothing, `~` or `null` */
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_MAP,
} ValueKind;

typedef struct Value Value;

typedef struct {
    const Value *key; /* NULL in a list; in a map it has text, which no other key has */
    const Value *value;
} Entry;

struct Value {
    ValueKind kind;
    const char *path;
    int line;
    const char *text;     /* as written; NULL for a list or a map */
    const Entry *entries; /* of a list or a map, in file order */
    size_t count;
};

typedef struct Document Document;

Document *document_read(const char *path, GError **error);
/* For what kubectl prints or applies, which may be larger. The root is a list of the documents. */
Document *document_read_all(const char *path, GError **error);
/* From valid UTF-8; `path` only says where it came from. */
Document *document_parse(const char *path, const char *text, GError **error);
void document_destroy(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_destroy)

/* Never NULL. Values belong to their document. */
const Value *document_root(const Document *document);

/* What a map has under this key, or NULL. */
const Value *value_get(const Value *map, const char *key);

/* Nothing, or text with nothing in it. */
bool value_is_blank(const Value *value);

/* What is at a path of keys such as "spec.name", or NULL if that is absent or blank. */
const Value *value_at(const Value *map, const char *path);
/* Its text, or else `otherwise`. */
const char *value_text_at(const Value *map, const char *path, const char *otherwise);

/* A new reference, in which scalars are strings. NULL gives null. */
json_t *value_to_json(const Value *value);

/* Sets the input error "PATH:LINE: cause", and returns false. */
bool value_fail(const Value *value, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts "PATH:LINE: what: " before an error that is already set, and returns false. */
bool value_blame(const Value *value, const char *what, GError **error);

/* Fails with "`what` must be `example`, not a list" unless the value is of this kind. An empty
 * value will do for a list or a map. */
bool value_expect(const Value *value, ValueKind kind, const char *what, const char *example,
                  GError **error);

/* Fails, naming the nearest, at the first key of the map that is not among `known` (which ends
 * with NULL). */
bool value_check_keys(const Value *map, const char *const *known, const char *what, GError **error);
