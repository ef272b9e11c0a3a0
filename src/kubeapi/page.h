/* A page of a list, read one item at a time: as a whole, its tree would take ten times its size. */
#pragma once

#include <stdbool.h>

#include "base/json.h"

/* Lends each item to `each`, and returns the list's `metadata` as a new reference. Returns NULL,
 * perhaps after some items, if the text is not a whole list. */
json_t *kube_page_read(const char *text, size_t length, void (*each)(void *context, json_t *item),
                       void *context);
