/* What `simulate --estimates` adds to the summary. */
#pragma once

#include <jansson.h>

#include "sim/accuracy.h"

void accuracy_report_text(const Accuracy *accuracy);
json_t *accuracy_report_json(const Accuracy *accuracy);
