/* Arguments, variables, paths and logs are bytes, which JSON lacks. They travel as a string if
 * they are UTF-8, and otherwise as {"base64": "..."}. */
#pragma once

#include <stdbool.h>

#include "base/json.h"

json_t *bytes_to_json(const char *bytes, size_t length);
/* NULL if it is neither form. */
GString *bytes_from_json(const json_t *value);

/* The same for C strings and lists of them: a NUL byte gives NULL too. */
json_t *bytes_string_to_json(const char *string);
char *bytes_string_from_json(const json_t *value);
json_t *bytes_list_to_json(char *const *strings);
GStrv bytes_list_from_json(const json_t *array);
