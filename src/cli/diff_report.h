/* What a change of policy would do, in plain words. */
#pragma once

#include "base/json.h"

/* `diff` is as the API gives it, with or without its jobs. */
void diff_report_print(const json_t *diff);
