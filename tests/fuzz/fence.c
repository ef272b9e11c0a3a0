/* No input may open a connection, start a program, signal a process, or name a file to read. A
 * target whose code would do so has a stand-in for that function, which overrides this one. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "input/bytes.h"

static void refuse(const char *function)
{
    g_error("a fuzz target has called %s()", function);
}

#define FORBID(name) \
    void forbidden_##name(void) __asm__("__wrap_" #name); \
    __attribute__((weak)) void forbidden_##name(void) \
    { \
        refuse(#name); \
    }

FORBID(socket)
FORBID(bufferevent_socket_connect)
FORBID(curl_easy_perform)
FORBID(curl_multi_add_handle)

FORBID(fork)
FORBID(execvpe)
FORBID(g_spawn_sync)
FORBID(g_spawn_async_with_fds)
FORBID(g_spawn_async_with_pipes_and_fds)

FORBID(kill)
FORBID(killpg)
FORBID(process_signal)

STAND_IN_FOR(bytes_read);
GString *fake_bytes_read(const char *path, size_t most_mib, GError **error)
{
    if (!g_str_has_prefix(path, fuzz_folder()) || strstr(path, "/../"))
        g_error("a fuzz target would read %s", path);
    return real_bytes_read(path, most_mib, error);
}

/* A zone's name is that of a file too. */
STAND_IN_FOR(g_time_zone_new_identifier);
GTimeZone *fake_g_time_zone_new_identifier(const char *name)
{
    return strchr(name, '/') ? real_g_time_zone_new_identifier("Europe/Berlin") : NULL;
}
