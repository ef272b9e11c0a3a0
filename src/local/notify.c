/* The protocol is one datagram of NAME=VALUE lines: see sd_notify(3). */
#include "local/notify.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"
#include "service/log.h"

#define VARIABLE "NOTIFY_SOCKET"

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static socklen_t address_size; /* 0: nobody listens */

void notify_prepare(void)
{
    const char *name = g_getenv(VARIABLE);
    size_t length = name ? strlen(name) : 0;
    if (length > 1 && length < sizeof address.sun_path && strchr("/@", *name)) {
        memcpy(address.sun_path, name, length + 1);
        if (*name == '@')
            address.sun_path[0] = '\0';
        address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    } else if (length) {
        log_line("warning: " VARIABLE " is not the address of a Unix socket: %s", name);
    }
    g_unsetenv(VARIABLE);
}

static void send_lines(const char *lines)
{
    if (!address_size)
        return;
    /* At boot systemd's queue may be full for a moment, and a lost READY fails the start. */
    const struct timeval patience = {.tv_sec = 5};
    int line = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (line < 0 || setsockopt(line, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        sendto(line, lines, strlen(lines), MSG_NOSIGNAL, (struct sockaddr *)&address,
               address_size) < 0)
        log_line("warning: cannot write to " VARIABLE ": %s", g_strerror(errno));
    if (line >= 0)
        close(line);
}

void notify_ready(const char *status)
{
    g_autofree char *one_line = text_printable(status);
    g_autofree char *lines = g_strdup_printf("READY=1\nSTATUS=%s\n", one_line);
    send_lines(lines);
}

void notify_reloading(void)
{
    g_autofree char *lines =
        g_strdup_printf("RELOADING=1\nMONOTONIC_USEC=%" PRId64 "\n", g_get_monotonic_time());
    send_lines(lines);
}

void notify_stopping(void)
{
    send_lines("STOPPING=1\nSTATUS=stopping; running jobs go on\n");
}
