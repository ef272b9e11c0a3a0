/* An array of Gpu, and the JSON report in which the helper process hands one over:
 * {"gpus": [the fields of a Gpu]}, where null is unknown or none, or {"error": "why there are
 * none"}. Each report is whole, so none builds on another. */
#pragma once

#include "base/json.h"
#include "local/gpus.h"

/* An empty array that frees what its elements own. */
GArray *gpus_list_create(void);

/* One of which nothing is known. */
Gpu gpus_list_blank(void);
Gpu gpus_list_copy_gpu(const Gpu *gpu);
void gpus_list_clear_gpu(void *gpu);

/* NULL if there is none. */
const Gpu *gpus_list_find(const GArray *gpus, const char *uuid);

/* Whether any card has told who it is. If none has, it is the driver that is unwell. */
bool gpus_list_has_answers(const GArray *gpus);

/* `gpus` is NULL if there was a `failure`. */
json_t *gpus_list_to_report(const GArray *gpus, const GError *failure);

/* Gives back the array or the failure. */
GArray *gpus_list_from_report(const json_t *report, GError **error);
