#include "ledger/reserve.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

enum {
    RESERVE_BYTES = 16 << 20,
    FIRST_PIECE_BYTES = 4 << 10,
};

static int reserve = -1;

static off_t reserve_size(void)
{
    return MAX(lseek(reserve, 0, SEEK_END), 0);
}

static bool give_up(off_t bytes)
{
    int cause = errno;
    off_t size = reserve_size();
    bool has_given = size > 0 && ftruncate(reserve, MAX(size - bytes, 0)) == 0;
    errno = cause;
    return has_given;
}

/* The pieces grow, since another writer may be quicker to take them. */
static ssize_t write_from_reserve(int file, const void *bytes, size_t length, off_t offset)
{
    for (off_t piece = FIRST_PIECE_BYTES;; piece *= 2) {
        ssize_t written = pwrite(file, bytes, length, offset);
        if (written >= 0 || (errno != ENOSPC && errno != EDQUOT) || !give_up(piece))
            return written;
    }
}

/* Which of the two names it uses depends on how it was built. NULL restores its own. */
static void set_writer(sqlite3_syscall_ptr writer)
{
    G_STATIC_ASSERT(sizeof(off_t) == sizeof(int64_t));
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    files->xSetSystemCall(files, "pwrite", writer);
    files->xSetSystemCall(files, "pwrite64", writer);
}

bool reserve_open(const char *path, GError **error)
{
    reserve = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (reserve < 0)
        return error_set_errno(error, ERROR_FAILED, "cannot open %s", path);
    set_writer((sqlite3_syscall_ptr)write_from_reserve);
    return true;
}

void reserve_close(void)
{
    if (reserve < 0)
        return;
    set_writer(NULL);
    close(reserve);
    reserve = -1;
}

int64_t reserve_missing_bytes(void)
{
    return MAX(RESERVE_BYTES - reserve_size(), 0);
}

bool reserve_refill(void)
{
    return !reserve_missing_bytes() || posix_fallocate(reserve, 0, RESERVE_BYTES) == 0;
}
