#include "service/state_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "ledger/reserve.h"

struct StateDir {
    char *path;
    int folder;
    int lock;
    bool listening;
};
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StateDir, state_dir_close)

char *state_dir_of_user(void)
{
    const char *base = g_getenv("XDG_STATE_HOME");
    if (base && g_path_is_absolute(base))
        return g_build_filename(base, "gpuaas", NULL);
    return g_build_filename(g_get_home_dir(), ".local/state/gpuaas", NULL);
}

static bool is_empty(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    return folder && !g_dir_read_name(folder);
}

static bool open_folder(StateDir *state, const char *path, GError **error)
{
    mode_t mask = umask(022);
    bool exists = g_mkdir_with_parents(path, 0755) == 0;
    umask(mask);
    state->path = exists ? realpath(path, NULL) : NULL;
    state->folder = state->path ? open(state->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    return state->folder >= 0 ||
           error_set_errno(error, ERROR_INPUT, "choose another --state, as %s cannot be used",
                           path);
}

/* Whoever could replace root's files here could run anything as anyone. */
static bool check_ownership(const StateDir *state, GError **error)
{
    struct stat facts;
    if (fstat(state->folder, &facts) != 0 || facts.st_uid != geteuid())
        return error_set(error, ERROR_INPUT,
                         "%s belongs to another user; run the service as them, or choose another "
                         "--state",
                         state->path);
    /* A folder that holds other things is not ours to open up. */
    if (is_empty(state->path))
        return fchmod(state->folder, 0755) == 0 ||
               error_set_errno(error, ERROR_FAILED, "cannot set the mode of %s", state->path);
    if (geteuid() == 0 && facts.st_mode & (S_IWGRP | S_IWOTH))
        return error_set(
            error, ERROR_INPUT,
            "other users can write to %s; choose a --state of its own, or chmod go-w it",
            state->path);
    return true;
}

static bool take_lock(StateDir *state, GError **error)
{
    state->lock = openat(state->folder, "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    /* Unlike flock(), this kind isn't shared with a child that has yet to exec. */
    struct flock whole = {.l_type = F_WRLCK};
    if (state->lock >= 0 && fcntl(state->lock, F_SETLK, &whole) == 0)
        return true;
    if (state->lock >= 0 && fcntl(state->lock, F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK)
        return error_set(error, ERROR_FAILED,
                         "another gpuaas serve (pid %d) is using %s; stop it, or choose another "
                         "--state",
                         whole.l_pid, state->path);
    return error_set_errno(error, ERROR_FAILED, "cannot lock %s", state->path);
}

static bool make_subfolder(const StateDir *state, const char *name, mode_t mode, GError **error)
{
    return ((mkdirat(state->folder, name, mode) == 0 || errno == EEXIST) &&
            fchmodat(state->folder, name, mode, 0) == 0) ||
           error_set_errno(error, ERROR_FAILED, "cannot create %s/%s", state->path, name);
}

StateDir *state_dir_open(const char *path, GError **error)
{
    g_autoptr(StateDir) state = g_new(StateDir, 1);
    *state = (StateDir){.folder = -1, .lock = -1};
    bool ready =
        open_folder(state, path, error) && check_ownership(state, error) && take_lock(state, error);
    return ready ? g_steal_pointer(&state) : NULL;
}

bool state_dir_prepare_for_processes(const StateDir *state, GError **error)
{
    g_autofree char *reserve = g_build_filename(state->path, "reserve", NULL);
    return make_subfolder(state, STATE_DIR_LOGS, 0700, error) &&
           make_subfolder(state, "runs", 0711, error) && reserve_open(reserve, error);
}

void state_dir_close(StateDir *state)
{
    if (!state)
        return;
    reserve_close();
    if (state->listening)
        unlinkat(state->folder, STATE_DIR_SOCKET, 0);
    if (state->lock >= 0)
        close(state->lock);
    if (state->folder >= 0)
        close(state->folder);
    free(state->path);
    g_free(state);
}

int state_dir_listen(StateDir *state, GError **error)
{
    g_autofree char *path = state_dir_socket_path(state);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (g_strlcpy(address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path)
        g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" STATE_DIR_SOCKET,
                   state->folder);
    unlinkat(state->folder, STATE_DIR_SOCKET, 0);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    state->listening =
        listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        fchmodat(state->folder, STATE_DIR_SOCKET, 0666, 0) == 0 && listen(listener, SOMAXCONN) == 0;
    if (state->listening)
        return listener;
    error_set_errno(error, ERROR_FAILED, "cannot listen on %s", path);
    if (listener >= 0)
        close(listener);
    return -1;
}

char *state_dir_find_barrier(const StateDir *state)
{
    char *path = g_strdup(state->path);
    for (struct stat facts; stat(path, &facts) == 0 && facts.st_mode & S_IXOTH;) {
        g_autofree char *child = path;
        if (g_str_equal(child, "/"))
            return NULL;
        path = g_path_get_dirname(child);
    }
    return path;
}

char *state_dir_identity(const StateDir *state)
{
    struct stat lock;
    g_autofree char *boot = NULL;
    if (fstat(state->lock, &lock) != 0 ||
        !g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL))
        return g_uuid_string_random();
    return g_strdup_printf("%s_%.13s_%jx-%jx", g_get_host_name(), boot, (uintmax_t)lock.st_dev,
                           (uintmax_t)lock.st_ino);
}

const char *state_dir_path(const StateDir *state)
{
    return state->path;
}

char *state_dir_socket_path(const StateDir *state)
{
    return g_build_filename(state->path, STATE_DIR_SOCKET, NULL);
}

char *state_dir_ledger_path(const StateDir *state)
{
    return g_build_filename(state->path, STATE_DIR_LEDGER, NULL);
}

char *state_dir_certificate_path(const StateDir *state)
{
    return g_build_filename(state->path, "tls.pem", NULL);
}

char *state_dir_spare_policy_path(const StateDir *state)
{
    return g_build_filename(state->path, "last-policy", NULL);
}

char *state_dir_log_path(const StateDir *state, JobId job)
{
    return g_strdup_printf("%s/" STATE_DIR_LOGS "/%" PRId64 ".log", state->path, job);
}

char *state_dir_ending_path(const StateDir *state, JobId job, int32_t replica)
{
    if (replica)
        return g_strdup_printf("%s/runs/%" PRId64 ".%d", state->path, job, replica);
    return g_strdup_printf("%s/runs/%" PRId64, state->path, job);
}
