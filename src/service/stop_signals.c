#include "service/stop_signals.h"

#include <signal.h>

struct StopSignals {
    struct event *terminate;
    struct event *interrupt;
};

static void on_signal(evutil_socket_t signal G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *loop)
{
    event_base_loopbreak(loop);
}

StopSignals *stop_signals_create(struct event_base *loop)
{
    StopSignals *signals = g_new(StopSignals, 1);
    *signals = (StopSignals){evsignal_new(loop, SIGTERM, on_signal, loop),
                             evsignal_new(loop, SIGINT, on_signal, loop)};
    event_add(signals->terminate, NULL);
    event_add(signals->interrupt, NULL);
    return signals;
}

void stop_signals_destroy(StopSignals *signals)
{
    if (!signals)
        return;
    event_free(signals->terminate);
    event_free(signals->interrupt);
    g_free(signals);
}
