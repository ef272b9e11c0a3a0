/* One HTTP request to the service, by whichever way leads there. */
#pragma once

#include <curl/curl.h>
#include <glib.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

enum {
    TRANSFER_TIMEOUT_S = 60
};

typedef struct {
    const char *path;   /* with its query */
    const char *body;   /* NULL for GET */
    const char *header; /* one more, or NULL */
    int interrupt;      /* gives up once this is readable; or -1 */

    CURLcode result; /* of transfer_run() */
    bool interrupted;
    long status;
    GString *answer; /* the caller's; it is emptied first */
} Transfer;

/* `handle` has its URL, and knows how to get there. */
void transfer_run(Transfer *transfer, CURL *handle);
