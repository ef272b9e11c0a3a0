/* Reads the fields of a request's body. Each may be a JSON number or boolean, or text as people
 * type it. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef bool (*FieldReader)(void *context, int field, const char *text, GError **error);

/* Calls `read` with the index in `names` of each field that is there and not null, and puts its
 * name before an error. A field in neither list is an error; both lists end with NULL. */
bool request_read(const json_t *body, const char *const *names, const char *const *other_names,
                  FieldReader read, void *context, GError **error);

/* A short text, of which the caller frees the copy. */
bool request_read_label(const char *text, char **label, GError **error);
bool request_read_flag(const char *text, bool *flag, GError **error);
/* One that is more than 0. */
bool request_read_duration(const char *text, Millis *duration, GError **error);
