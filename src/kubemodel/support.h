/* Whether we understand every hard constraint in a pod's spec. */
#pragma once

#include <jansson.h>

/* NULL, or a sentence that names the first field that we can't evaluate. The caller frees it. */
char *support_problem(const json_t *spec);
