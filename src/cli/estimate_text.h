/* A job's "estimate" in words, on this terminal's clock. */
#pragma once

#include <jansson.h>

/* "about 14:20 (in 12m), at the latest 14:55", or "unknown: ...". The caller frees it. */
char *estimate_text(const json_t *estimate);
