/* The outpost behind --listen on a server. It ends TLS and parses HTTP without privilege, and runs
 * an errand to the service for each request. It has no say in who is calling. Its first message is
 * {"socket", "certificate", "key"}: the service's abstract socket, and with TLS the two files. */
#pragma once

#include "base/error.h"

#define RELAY_COMMAND "relay"

/* Until the service has gone. */
bool relay_run(GError **error);
