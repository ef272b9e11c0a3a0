/* Answers a KubeClient from a script. It stands in for libcurl, which is never given an address.
 *
 * A reply in the script is a line such as "--- 200 /pods?", and then its body. It goes once, to the
 * first request that has that word in its URL. Without one a watch stays silent, and any other
 * request gets a 404. */
#pragma once

#include "kubeapi/client.h"

/* Drops the last script. Returns what comes before the first reply, which the caller frees. */
char *fake_api_server_load(const char *script);

KubeClient *fake_api_server_create_client(struct event_base *loop);
