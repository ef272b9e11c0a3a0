/* A study as one page that loads nothing and has no script. Its size doesn't grow with the jobs. */
#pragma once

#include "base/json.h"
#include "whatif/study.h"

/* `jobs` says where the jobs are from. `replay` is NULL, or is as for whatif/trust.h. */
void page_add(GString *out, const Study *study, const char *jobs, const json_t *replay);
