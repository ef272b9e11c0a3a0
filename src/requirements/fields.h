/* Reads the fields of a YAML map, noting what is wrong and going on. `owner` names the map in
 * messages. The caller frees the texts, which are trimmed and never NULL. */
#pragma once

#include "input/document.h"
#include "requirements/problems.h"
#include "requirements/vocabulary.h"

/* Whether `value` is a map. Keys that are not among `known` are noted. */
bool fields_check(const Value *value, const char *const *known, const char *owner,
                  Problems *problems);

char *field_optional(const Value *map, const char *key, const char *owner, Problems *problems);

/* Leaving it empty is a flaw. */
char *field_required(const Value *map, const char *key, const char *owner, Problems *problems);

/* One of the first `count` words; after an error, the last of them. */
int field_word(const Value *map, const char *key, const Word *words, int count, const char *owner,
               Problems *problems);

/* The entries of a list or a map, of which there are none if it is absent or of the wrong kind. */
const Value *field_entries(const Value *map, const char *key, ValueKind kind, Problems *problems);
