/* Sends notices to the policy's webhooks. Each reads the audit log at its own pace, in order, and
 * keeps its place in the ledger: the log is the queue, so a receiver that is down costs no memory
 * and holds up no other, and a restart loses nothing. */
#pragma once

#include "service/exposition.h"
#include "service/service.h"

typedef struct Webhooks Webhooks;

Webhooks *webhooks_create(struct event_base *loop, Service *service);
void webhooks_destroy(Webhooks *webhooks);

/* Call it as soon as the service has a new policy. */
void webhooks_adopt_policy(Webhooks *webhooks);

/* Adds one for each that is failing. They name it, and so are for admins. */
void webhooks_list_warnings(const Webhooks *webhooks, GPtrArray *warnings);

void webhooks_expose(const Webhooks *webhooks, Exposition *out);
