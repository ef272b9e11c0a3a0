/* What the client receives on the service's socket, and the request line that it makes of a path.
 */
#include <string.h>

#include "cli/plain_http.h"
#include "fuzz/fuzz.h"

void fuzz_target(const char *bytes, size_t size)
{
    g_autoptr(GString) received = g_string_new_len(bytes, (gssize)size);
    long status = plain_http_unwrap(received);
    g_assert(!status || (status >= 100 && status <= 599 && received->len < size));
    g_assert(memcmp(received->str, bytes + size - received->len, received->len) == 0);

    g_autofree char *request = plain_http_request(bytes, NULL);
    const char *target = request + strlen("GET ");
    g_assert(g_str_has_prefix(target + strcspn(target, " \r\n"), " HTTP/1.0\r\nHost: "));
}
