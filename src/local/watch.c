#include "local/watch.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "service/clock.h"

struct Watch {
    ProcessId process;
    int pidfd; /* -1 while it can't be opened, and the event is a timer */
    struct event *event;
    void (*gone)(void *);
    void *context;
};

static void on_event(evutil_socket_t fd, short what, void *context);

static void let_go(Watch *watch)
{
    event_del(watch->event);
    if (watch->pidfd < 0)
        return;
    siginfo_t child;
    waitid(P_PIDFD, (id_t)watch->pidfd, &child, WEXITED | WNOHANG);
    close(watch->pidfd);
    watch->pidfd = -1;
}

/* Running out of descriptors must not look like an exit, so then we try again later. */
static void arm(Watch *watch)
{
    watch->pidfd = process_open(watch->process);
    if (watch->pidfd < 0) {
        clock_set_timer(watch->event, errno == ESRCH ? 0 : clock_now() + SECOND_MS);
        return;
    }
    event_assign(watch->event, event_get_base(watch->event), watch->pidfd, EV_READ, on_event,
                 watch);
    event_add(watch->event, NULL);
}

static void on_event(evutil_socket_t fd G_GNUC_UNUSED, short what, void *context)
{
    Watch *watch = context;
    if (what == EV_TIMEOUT && !process_is_gone(watch->process)) {
        arm(watch);
        return;
    }
    let_go(watch);
    watch->gone(watch->context);
}

Watch *watch_create(struct event_base *loop, ProcessId process, void (*gone)(void *), void *context)
{
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){process, -1, evtimer_new(loop, on_event, watch), gone, context};
    arm(watch);
    return watch;
}

void watch_destroy(Watch *watch)
{
    if (!watch)
        return;
    let_go(watch);
    event_free(watch->event);
    g_free(watch);
}
