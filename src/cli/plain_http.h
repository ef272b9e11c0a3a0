/* HTTP/1.0 as the service speaks it on its socket: one request a connection, and an answer that
 * comes as it is and ends with the connection. */
#pragma once

#include <glib.h>

/* A GET if `body` is NULL. */
char *plain_http_request(const char *path, const char *body);

/* Leaves only the body of all that was received, and returns the status. Returns 0 for what isn't
 * a whole answer. */
long plain_http_unwrap(GString *received);
