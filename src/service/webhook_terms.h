/* What the policy says of one webhook: where it is, and what it is told. */
#pragma once

#include "ledger/audit.h"
#include "policy/policy.h"

/* Read anew each time, so that a secret can be replaced. No error quotes it. The caller frees it.
 */
char *webhook_address(const PolicyWebhook *webhook, GError **error);

bool webhook_wants(const PolicyWebhook *webhook, const Policy *policy, const AuditRecord *record);

/* The caller frees it. */
char *webhook_body(const PolicyWebhook *webhook, const AuditRecord *record);
