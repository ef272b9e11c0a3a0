/* What the audit log says of jobs. */
#pragma once

#include "ledger/audit.h"

/* A record of the kind "job." and the event's kind. */
void audit_job_event(Ledger *ledger, const Record *record, const Event *event);
