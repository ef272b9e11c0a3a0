/* A job's BatchState as the API and the audit log show it. */
#pragma once

#include "base/json.h"
#include "ledger/record.h"

void batch_view_add(json_t *view, const Record *record);
