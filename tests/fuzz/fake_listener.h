/* Requests that came over no connection, for an Http whose listener is NO_SOCKET. Their client has
 * gone, as far as the server can tell. */
#pragma once

#include "service/http.h"

enum {
    NO_SOCKET = -1
};

/* From a line such as "GET /path?query", lines of headers, an empty line and the body. NULL if
 * evhttp would refuse that line. The reply frees it. */
HttpRequest *fake_listener_make_request(const char *text);

/* Gives it to the Http that was created last. */
void fake_listener_hand_over(HttpRequest *request);

/* Of the reply to that request; 0 until one has come whole. */
int fake_listener_status(void);
