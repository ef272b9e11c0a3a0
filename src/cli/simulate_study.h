/* What `simulate` prints of a comparison. */
#pragma once

#include "sim/summary.h"
#include "whatif/page.h"

/* `summaries` has one for each scenario. `replay` is as for page_add(). */
void simulate_study_print(const Study *study, Summary *const *summaries, const json_t *replay);
