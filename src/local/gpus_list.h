/* An array of Gpu, and the JSON report in which the helper process hands one over:
 * {"gpus": [{"index", "uuid", "model", "memory_mib", "fault", "utilisation"}]}, where null is
 * unknown or none, or {"error": "why there are none"}. Each report is whole, so none builds on
 * another, and more that is known of a GPU is one more field. */
#pragma once

#include "base/json.h"
#include "local/gpus.h"

/* An empty array that frees the strings of its elements. */
GArray *gpus_list_create(void);

/* `gpus` is NULL if there was a `failure`. */
json_t *gpus_list_to_report(const GArray *gpus, const GError *failure);

/* Gives back the array or the failure. */
GArray *gpus_list_from_report(const json_t *report, GError **error);
