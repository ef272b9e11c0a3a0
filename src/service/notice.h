/* The records of the audit log that users are told of, those of jobs and budgets, and the forms in
 * which they are told. docs/notifications.md describes them. */
#pragma once

#include "ledger/audit.h"

/* As a webhook's `events` has it: "started", "budget". NULL if the record is no notice. It borrows
 * from the record. */
const char *notice_topic(const AuditRecord *record);

json_t *notice_json(const AuditRecord *record);
/* The body for an incoming webhook of Slack. */
json_t *notice_slack(const AuditRecord *record);
