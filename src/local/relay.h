/* The outpost behind --listen on a server. It ends TLS and parses HTTP without privilege, and asks
 * the service for the same path in a request of its own making. Its first message is
 * {"socket", "certificate", "key"}: the service's abstract socket, and with TLS the two files. */
#pragma once

#include "base/error.h"

#define RELAY_COMMAND "relay"

/* Until the service has gone. */
bool relay_run(GError **error);
