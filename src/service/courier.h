/* The outpost that posts to webhooks. For each {"id", "url", "body"} it answers, in any order,
 * {"id", "status", "retry_after_s", "fault"}. A fault never names the address. */
#pragma once

#include "base/error.h"

#define COURIER_COMMAND "courier"

/* Until the service has gone. */
bool courier_run(GError **error);
