#include "local/shortage.h"

#include <sys/eventfd.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "ledger/reserve.h"
#include "service/clock.h"
#include "service/log.h"

enum {
    LEAST_FREE_BYTES = 8 << 20,
    LEAST_FREE_FILES = 64,
    LEAST_FREE_DESCRIPTORS = 12, /* more than a start takes */
    LOOK_AGAIN_MS = 1000,
};

struct ShortageGuard {
    Service *service;
    const StateDir *state;
    struct event *look_again;
};

static bool has_room(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0)
        return reserve_refill();
    /* Some file systems have no count of files. */
    return disk.f_bavail * disk.f_frsize >= (uint64_t)reserve_missing_bytes() + LEAST_FREE_BYTES &&
           (!disk.f_files || disk.f_favail >= LEAST_FREE_FILES) && reserve_refill();
}

static bool check_disk(const StateDir *state, GError **error)
{
    return has_room(state_dir_path(state)) ||
           error_set(error, ERROR_UNAVAILABLE,
                     "the disk of %s is full, so no job is accepted or started until the admin "
                     "makes room; running jobs go on",
                     state_dir_path(state));
}

/* Only trying tells, since the whole machine has a limit too. */
static bool check_descriptors(GError **error)
{
    int opened[LEAST_FREE_DESCRIPTORS];
    int count = 0;
    while (count < LEAST_FREE_DESCRIPTORS && (opened[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        count++;
    for (int i = 0; i < count; i++)
        close(opened[i]);
    return count == LEAST_FREE_DESCRIPTORS ||
           error_set(
               error, ERROR_UNAVAILABLE,
               "the service has run out of file descriptors, so no job is accepted or started "
               "until some are free, or the admin raises its limit; running jobs go on");
}

bool shortage_check(const StateDir *state, GError **error)
{
    return check_descriptors(error) && check_disk(state, error);
}

/* Returns whether there is none. */
static bool report(const ShortageGuard *guard, const char *topic, const GError *shortage,
                   const char *relief)
{
    if (!shortage && service_warning(guard->service, topic))
        log_line("%s", relief);
    service_set_warning(guard->service, topic, shortage ? shortage->message : NULL);
    if (shortage)
        clock_set_timer(guard->look_again, clock_now() + LOOK_AGAIN_MS);
    return !shortage;
}

static bool before_turn(void *context)
{
    const ShortageGuard *guard = context;
    g_autoptr(GError) error = NULL;
    check_descriptors(&error);
    if (!report(guard, "descriptors", error, "the service can open files again"))
        return false;
    check_disk(guard->state, &error);
    return report(guard, "disk", error, "the disk has room again");
}

static void look_again(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *service)
{
    service_ask_for_turn(service);
}

ShortageGuard *shortage_guard_create(struct event_base *loop, Service *service,
                                     const StateDir *state)
{
    ShortageGuard *guard = g_new(ShortageGuard, 1);
    *guard = (ShortageGuard){service, state, evtimer_new(loop, look_again, service)};
    service_observe(service, (ServiceObserver){.context = guard, .before_turn = before_turn});
    return guard;
}

void shortage_guard_destroy(ShortageGuard *guard)
{
    if (!guard)
        return;
    event_free(guard->look_again);
    g_free(guard);
}
