#include "fuzz/fuzz.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* GLib itself would end with SIGTRAP, at which libFuzzer keeps no input. */
static void abort_at_warning(const char *domain, GLogLevelFlags level, const char *message,
                             void *context)
{
    g_log_default_handler(domain, level, message, context);
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
        abort();
}

void fuzz_run(const void *bytes, size_t size)
{
    g_log_set_default_handler(abort_at_warning, NULL);
    /* With no room to spare, so that reading past the end is caught. */
    g_autofree char *copy = g_malloc0(size + 1);
    if (size)
        memcpy(copy, bytes, size);
    fuzz_target(copy, size);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(fuzz_folder(), remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_folder(void)
{
    static char *folder;
    if (!folder) {
        /* Not g_dir_make_tmp(), after which GLib would keep to the old TMPDIR. */
        const char *parent = g_getenv("TMPDIR");
        folder = g_mkdtemp(g_build_filename(parent ? parent : "/tmp", "gpuaas-fuzz-XXXXXX", NULL));
        g_assert(folder);
        g_setenv("TMPDIR", folder, true);
        atexit(remove_folder);
    }
    return folder;
}

const char *fuzz_file(const char *name, const char *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(fuzz_folder(), name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    /* Some file systems flush a file that is written over. */
    if (remove(path) != 0)
        g_mkdir_with_parents(parent, 0700);
    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        g_error("cannot write %s", path);
    return g_intern_string(path);
}

bool fuzz_check(bool succeeded, GError **error)
{
    if (succeeded && *error)
        g_error("a result came with the error: %s", (*error)->message);
    if (!succeeded && !(*error && *(*error)->message))
        g_error("a failure came with no cause");
    g_clear_error(error);
    return succeeded;
}

GPtrArray *fuzz_strings(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

Policy *fuzz_policy(void)
{
    Policy *policy = policy_parse("policy.yaml",
                                  "teams:\n"
                                  "  vision: {guarantee: {H100: 8}, users: [ana]}\n"
                                  "  speech: {max_time_limit: 1d, max_priority: 0}\n"
                                  "each_user: {}\n"
                                  "priorities: {urgent: 100}\n"
                                  "topology: {rack: example.com/rack}\n"
                                  "timezone: Europe/Berlin\n",
                                  NULL);
    g_assert(policy);
    return policy;
}
