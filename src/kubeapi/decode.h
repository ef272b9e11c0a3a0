/* Reads what lists and watches send. Every `managedFields` is read as empty: we have no use for
 * them, and they are half of the text of a pod. */
#pragma once

#include "base/json.h"

/* A line of a watch, as a new reference, or NULL if it isn't JSON. */
json_t *kube_decode_event(const char *text, size_t length);

/* Lends each item to `each`, since as a whole the page's tree would take ten times its size.
 * Returns the list's `metadata` as a new reference, or NULL, perhaps after some items, if the text
 * is not a whole list. */
json_t *kube_decode_page(const char *text, size_t length, void (*each)(void *context, json_t *item),
                         void *context);
