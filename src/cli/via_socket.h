/* The way to a service on this machine. Each call finds the socket anew. */
#pragma once

#include "base/error.h"
#include "cli/transfer.h"

/* Whether it got an answer. There is no error if it was interrupted. */
bool via_socket_send(Transfer *transfer, GError **error);
