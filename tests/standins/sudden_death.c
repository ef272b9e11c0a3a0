/* Preloaded, it kills a process just before its Nth sendmsg(), where N is DIE_AT_SENDMSG. */
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    static long calls;
    const char *last = getenv("DIE_AT_SENDMSG");
    if (last && ++calls == strtol(last, NULL, 10))
        raise(SIGKILL);
    return syscall(SYS_sendmsg, fd, message, flags);
}
