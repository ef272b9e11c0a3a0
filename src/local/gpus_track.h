/* Follows the GPUs from report to report. */
#pragma once

#include "local/gpus.h"

/* A new array: the report's GPUs with what they no longer say of themselves, and among them those
 * that have been lost. One that has had a fatal Xid keeps a fault for `xid_rest`. */
GArray *gpus_track(const GArray *known, const GArray *report, Millis xid_rest, Millis now);
