/* Encodings, gzip, and the lines of a sweep. */

#include <zlib.h>

#include "cli/sweep_file.h"
#include "fuzz/fuzz.h"
#include "input/file.h"

/* No shell ever sees these inputs: this finds every command whole. */
STAND_IN_FOR(g_spawn_sync);
// NOLINTNEXTLINE(readability-function-size): the parameters are GLib's
gboolean fake_g_spawn_sync(G_GNUC_UNUSED const char *directory, G_GNUC_UNUSED char **arguments,
                           G_GNUC_UNUSED char **environment, G_GNUC_UNUSED GSpawnFlags flags,
                           G_GNUC_UNUSED GSpawnChildSetupFunc setup, G_GNUC_UNUSED void *context,
                           G_GNUC_UNUSED char **output, G_GNUC_UNUSED char **complaint, int *status,
                           G_GNUC_UNUSED GError **error)
{
    *status = 0;
    return TRUE;
}

static char *read_text(const char *path)
{
    GError *error = NULL;
    char *text = file_read_text(path, 1, &error);
    if (fuzz_check(text, &error))
        g_assert(g_utf8_validate(text, -1, NULL) && (!*text || g_str_has_suffix(text, "\n")));
    return text;
}

static const char *write_packed(const char *bytes, size_t size)
{
    const char *path = fuzz_file("packed", "", 0);
    gzFile file = gzopen(path, "ab1");
    gzwrite(file, bytes, (unsigned)size);
    gzclose(file);
    return path;
}

void fuzz_target(const char *bytes, size_t size)
{
    const char *path = fuzz_file("plain", bytes, size);
    g_autofree char *text = read_text(path);
    if (!g_str_has_prefix(bytes, "\x1F\x8B")) {
        g_autofree char *unpacked = read_text(write_packed(bytes, size));
        g_assert_cmpstr(text, ==, unpacked);
    }

    GError *error = NULL;
    g_autoptr(json_t) commands = sweep_file_read(path, &error);
    if (fuzz_check(commands, &error))
        g_assert(text && json_array_size(commands));
}
