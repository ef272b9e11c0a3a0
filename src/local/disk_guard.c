#include "local/disk_guard.h"

#include <sys/statvfs.h>

#include "ledger/reserve.h"
#include "service/clock.h"
#include "service/log.h"

enum {
    LEAST_FREE_BYTES = 8 << 20,
    LEAST_FREE_FILES = 64,
    LOOK_AGAIN_MS = 1000,
};

struct DiskGuard {
    Service *service;
    const StateDir *state;
    struct event *look_again;
    bool is_full;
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

bool disk_check_room(const StateDir *state, GError **error)
{
    return has_room(state_dir_path(state)) ||
           error_set(error, ERROR_UNAVAILABLE,
                     "the disk of %s is full, so no job is accepted or started until the admin "
                     "makes room; running jobs go on",
                     state_dir_path(state));
}

static bool before_turn(void *context)
{
    DiskGuard *guard = context;
    g_autoptr(GError) error = NULL;
    bool is_full = !disk_check_room(guard->state, &error);
    service_set_warning(guard->service, "disk", is_full ? error->message : NULL);
    if (is_full)
        clock_set_timer(guard->look_again, clock_now() + LOOK_AGAIN_MS);
    else if (guard->is_full)
        log_line("the disk has room again");
    guard->is_full = is_full;
    return !is_full;
}

static void look_again(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *service)
{
    service_ask_for_turn(service);
}

DiskGuard *disk_guard_create(struct event_base *loop, Service *service, const StateDir *state)
{
    DiskGuard *guard = g_new(DiskGuard, 1);
    *guard = (DiskGuard){service, state, evtimer_new(loop, look_again, service)};
    service_observe(service, (ServiceObserver){.context = guard, .before_turn = before_turn});
    return guard;
}

void disk_guard_destroy(DiskGuard *guard)
{
    if (!guard)
        return;
    event_free(guard->look_again);
    g_free(guard);
}
