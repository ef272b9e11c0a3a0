#include "input/bytes.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define GZIP_MARK "\x1F\x8B"

enum {
    MIB = 1024 * 1024,
    LONGEST_LINE_MIB = 64, /* JSON may be all on one */
    CHUNK_BYTES = 64 * 1024,
    GZIP_WINDOW = 16 + MAX_WBITS,
    /* Traces shrink 5 to 20 times, and gzip can do 1,000. Small files may do as they like. */
    MOST_GROWTH = 200,
    FREE_GROWTH_BYTES = 16 * MIB,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(z_stream, inflateEnd)

static bool check_size(const char *path, size_t size, size_t most_mib, GError **error)
{
    return size <= most_mib * MIB ||
           error_set(error, ERROR_INPUT,
                     "%s is larger than %zu MiB, the most for such a file; check that it is the "
                     "right one",
                     path, most_mib);
}

typedef struct {
    const char *path;
    size_t most_mib;
    GString *bytes;
    size_t line_bytes; /* in the chunks since the last that had a line end */
} Intake;

static bool take(Intake *intake, const char *chunk, size_t count, GError **error)
{
    bool ends_line = memchr(chunk, '\n', count) || memchr(chunk, '\r', count);
    intake->line_bytes = ends_line ? 0 : intake->line_bytes + count;
    if (!check_size(intake->path, intake->bytes->len + count, intake->most_mib, error))
        return false;
    if (intake->line_bytes > (size_t)LONGEST_LINE_MIB * MIB)
        return error_set(error, ERROR_INPUT,
                         "%s has a line longer than %d MiB; check that it is the right file",
                         intake->path, LONGEST_LINE_MIB);
    g_string_append_len(intake->bytes, chunk, (gssize)count);
    return true;
}

static bool load(const char *path, size_t most_mib, GString *bytes, GError **error)
{
    /* After su or sudo, standard input may be a pipe that we could not open by its name. */
    g_autoptr(FILE) file =
        g_str_equal(path, "/dev/stdin") ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rbe");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        return error_set_errno(error, ERROR_INPUT, "cannot read %s", path);
    if (S_ISREG(status.st_mode) && !check_size(path, status.st_size, most_mib, error))
        return false;
    char chunk[CHUNK_BYTES];
    Intake intake = {path, most_mib, bytes};
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, file)) > 0;)
        if (!take(&intake, chunk, count, error))
            return false;
    return !ferror(file) || error_set_errno(error, ERROR_INPUT, "cannot read %s", path);
}

static bool unpack(const char *path, const GString *stored, size_t most_mib, GString *bytes,
                   GError **error)
{
    g_auto(z_stream) stream = {.next_in = (Bytef *)stored->str, .avail_in = (uInt)stored->len};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        g_error("out of memory");
    Intake intake = {path, most_mib, bytes};
    for (int result = Z_OK; result != Z_STREAM_END || stream.avail_in;) {
        if (result == Z_STREAM_END) /* `cat a.gz b.gz` is gzip too */
            inflateReset(&stream);
        char chunk[CHUNK_BYTES];
        stream.next_out = (Bytef *)chunk;
        stream.avail_out = sizeof chunk;
        result = inflate(&stream, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            return error_set(error, ERROR_INPUT,
                             "%s starts as gzip but is damaged or cut short; copy it again", path);
        if (!take(&intake, chunk, sizeof chunk - stream.avail_out, error))
            return false;
        if (bytes->len > MAX(FREE_GROWTH_BYTES, MOST_GROWTH * (stored->len - stream.avail_in)))
            return error_set(error, ERROR_INPUT,
                             "%s unpacks to more than %d times its size; if that is right, unpack "
                             "it with gunzip first",
                             path, MOST_GROWTH);
    }
    return true;
}

GString *bytes_read(const char *path, size_t most_mib, GError **error)
{
    g_autoptr(GString) stored = g_string_new(NULL);
    if (!load(path, most_mib, stored, error))
        return NULL;
    if (!g_str_has_prefix(stored->str, GZIP_MARK))
        return g_steal_pointer(&stored);
    g_autoptr(GString) bytes = g_string_new(NULL);
    return unpack(path, stored, most_mib, bytes, error) ? g_steal_pointer(&bytes) : NULL;
}
