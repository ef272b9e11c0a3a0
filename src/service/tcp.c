#include "service/tcp.h"

#include <arpa/inet.h>
#include <errno.h>
#include <event2/util.h>
#include <string.h>
#include <unistd.h>

#include "base/quantity.h"

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static bool has_ipv6(void)
{
    int probe = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return probe >= 0 && close(probe) == 0;
}

static bool parse_host(const char *host, uint16_t port, Address *address)
{
    if (!*host)
        host = has_ipv6() ? "[::]" : "0.0.0.0";
    if (g_str_equal(host, "localhost"))
        host = "127.0.0.1";
    if (!g_str_has_prefix(host, "[") || !g_str_has_suffix(host, "]")) {
        address->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
        return inet_pton(AF_INET, host, &address->v4.sin_addr) == 1;
    }
    g_autofree char *inside = g_strndup(host + 1, strlen(host) - 2);
    address->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
    return inet_pton(AF_INET6, inside, &address->v6.sin6_addr) == 1;
}

static bool parse(const char *text, Address *address)
{
    const char *colon = strrchr(text, ':');
    int64_t port = 0;
    if (!colon || !quantity_parse_integer(colon + 1, 0, UINT16_MAX, &port, NULL))
        return false;
    g_autofree char *host = g_strndup(text, (size_t)(colon - text));
    return parse_host(host, (uint16_t)port, address);
}

static bool bind_and_listen(int socket, Address *address)
{
    socklen_t size = sizeof *address;
    if (address->any.sa_family == AF_INET6)
        setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    return evutil_make_listen_socket_reuseable(socket) == 0 &&
           bind(socket, &address->any, size) == 0 && listen(socket, SOMAXCONN) == 0 &&
           getsockname(socket, &address->any, &size) == 0;
}

static TcpListener describe(int socket, const Address *address)
{
    TcpListener listener = {socket};
    if (address->any.sa_family == AF_INET) {
        in_addr_t host = ntohl(address->v4.sin_addr.s_addr);
        listener.port = ntohs(address->v4.sin_port);
        listener.is_loopback = host >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
        listener.is_wildcard = host == INADDR_ANY;
        inet_ntop(AF_INET, &address->v4.sin_addr, listener.host, sizeof listener.host);
        return listener;
    }
    char host[INET6_ADDRSTRLEN];
    listener.port = ntohs(address->v6.sin6_port);
    listener.is_loopback = IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    listener.is_wildcard = IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
    g_snprintf(listener.host, sizeof listener.host, "[%s]",
               inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host));
    return listener;
}

bool tcp_listen(const char *option, const char *address, TcpListener *listener, GError **error)
{
    Address parsed = {.v6 = {0}};
    if (!parse(address, &parsed))
        return error_set(error, ERROR_INPUT,
                         "%s takes an IP address and a port, such as 127.0.0.1:8080, "
                         "[::1]:8080, or :8443 for every address; not '%s'",
                         option, address);
    int opened = socket(parsed.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (opened >= 0 && bind_and_listen(opened, &parsed)) {
        *listener = describe(opened, &parsed);
        return true;
    }
    error_set_errno(error, ERROR_FAILED, "choose another %s, as %s cannot be used", option,
                    address);
    if (opened >= 0)
        close(opened);
    return false;
}
