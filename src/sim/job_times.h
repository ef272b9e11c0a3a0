/* Reads when a row's job came, and how long it ran. */
#pragma once

#include "sim/layout.h"
#include "sim/tally.h"
#include "sim/trace.h"

/* Sets the job's moments and spans. `remark` is set if there is one to make, which may be that the
 * row is to be skipped. */
bool times_read(Records *records, TraceJob *job, const Remark **remark, GError **error);

/* What a job declared, after its team's default has been set. */
bool times_read_limit(Records *records, TraceJob *job, GError **error);
