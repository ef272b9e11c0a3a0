/* What the audit log says of jobs. It never has their command, where people put tokens. */
#pragma once

#include "ledger/audit.h"

/* A record of the kind "job." and the event's kind. */
void audit_job_event(Ledger *ledger, const Record *record, const Event *event);
/* What it asks for has changed. */
void audit_job_revision(Ledger *ledger, const Record *record, Millis now);
/* For a submission that has not become a job. */
void audit_job_refusal(Ledger *ledger, const Record *record, const char *why);
