#include "local/log_space.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    /* Logs leave this part of the disk, which is more than the service needs to go on. */
    ONE_PART_IN = 20,
    LEAST_LEFT_BYTES = 32 << 20,
    MOST_LEFT_BYTES = 1 << 30,
    HOLE_GRAIN_BYTES = 64 << 10,
};

bool log_space_trim(int file, int64_t most_bytes)
{
    struct stat facts;
    if (fstat(file, &facts) != 0 || MIN(facts.st_blocks * S_BLKSIZE, facts.st_size) <= most_bytes)
        return true;
    off_t from = most_bytes / 4 / HOLE_GRAIN_BYTES * HOLE_GRAIN_BYTES;
    off_t until = (facts.st_size - most_bytes / 2) / HOLE_GRAIN_BYTES * HOLE_GRAIN_BYTES;
    return fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, from, until - from) == 0;
}

static bool disk_has_room(int file)
{
    struct statvfs disk;
    if (fstatvfs(file, &disk) != 0)
        return true;
    uint64_t part = disk.f_blocks * disk.f_frsize / ONE_PART_IN;
    return disk.f_bavail * disk.f_frsize >= CLAMP(part, LEAST_LEFT_BYTES, MOST_LEFT_BYTES);
}

static bool write_all(int file, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(file, bytes + done, length - done);
        if (written <= 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

static const char *find_obstacle(const LogWriter *writer)
{
    if (!log_space_trim(writer->file, writer->most_bytes))
        return "\ngpuaas: output is dropped from here on, as the log has reached its limit\n";
    if (!disk_has_room(writer->file))
        return "\ngpuaas: output is dropped here, as the disk is nearly full\n";
    return NULL;
}

void log_space_write(LogWriter *writer, const char *bytes, size_t length)
{
    const char *obstacle = find_obstacle(writer);
    if (!obstacle)
        writer->is_dropping = !write_all(writer->file, bytes, length);
    else if (!writer->is_dropping)
        writer->is_dropping = write_all(writer->file, obstacle, strlen(obstacle));
}
