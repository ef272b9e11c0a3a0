/* An audit record as one caller may see it. */
#pragma once

#include "ledger/audit.h"
#include "service/access.h"

/* NULL if the record is none of their business. */
json_t *audit_view(const Caller *caller, const AuditRecord *record);
