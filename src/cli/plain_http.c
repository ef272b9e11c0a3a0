#include "cli/plain_http.h"

#include <string.h>

#define VERSION "HTTP/1."
#define HEAD_END "\r\n\r\n"
#define LENGTH_HEADER "\r\nContent-Length:"

enum {
    LEAST_STATUS = 100,
    MOST_STATUS = 599,
};

char *plain_http_request(const char *path, const char *body)
{
    g_autofree char *target =
        g_uri_escape_string(path, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "?%", FALSE);
    return g_strdup_printf("%s %s HTTP/1.0\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                           "Content-Length: %zu" HEAD_END "%s",
                           body ? "POST" : "GET", target, body ? strlen(body) : 0,
                           body ? body : "");
}

long plain_http_unwrap(GString *received)
{
    const char *head_end = strstr(received->str, HEAD_END);
    if (!head_end || !g_str_has_prefix(received->str, VERSION))
        return 0;
    g_autofree char *head = g_strndup(received->str, (gsize)(head_end - received->str));
    g_string_erase(received, 0, (gssize)(strlen(head) + strlen(HEAD_END)));
    const char *length = strcasestr(head, LENGTH_HEADER);
    if (length && g_ascii_strtoull(length + strlen(LENGTH_HEADER), NULL, 10) != received->len)
        return 0;
    int64_t status = g_ascii_strtoll(head + strcspn(head, " "), NULL, 10);
    return status >= LEAST_STATUS && status <= MOST_STATUS ? (long)status : 0;
}
