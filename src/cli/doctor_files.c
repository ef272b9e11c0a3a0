/* Permissions: the state folder, the socket, and the folders above them. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/doctor.h"
#include "ledger/schema.h"
#include "service/state_dir.h"

enum {
    LEAST_FREE_MIB = 100,
};

/* The path and each folder above it, as far as they exist, with links resolved. */
static GPtrArray *list_upwards(const char *path)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *at = g_canonicalize_filename(path, NULL);
    for (bool is_top = false; !is_top;) {
        g_autofree char *real = realpath(at, NULL);
        g_autofree char *asked = at;
        is_top = g_str_equal(real ? real : asked, "/");
        at = g_path_get_dirname(real ? real : asked);
        if (real)
            g_ptr_array_add(paths, g_steal_pointer(&real));
    }
    return paths;
}

void doctor_check_guarded(Doctor *doctor, const char *path)
{
    g_autofree char *itself = realpath(path, NULL);
    g_autofree char *chown = g_strdup_printf("chown %u", doctor->owner);
    g_autoptr(GPtrArray) paths = list_upwards(path);
    for (guint i = 0; i < paths->len; i++) {
        const char *at = paths->pdata[i];
        bool is_above = g_strcmp0(at, itself) != 0;
        struct stat facts;
        if (stat(at, &facts) != 0)
            continue;
        /* Where each user has a group of their own, their files are often writable by it. */
        mode_t others = doctor->owner == 0 ? S_IWGRP | S_IWOTH : S_IWOTH;
        if (facts.st_uid != doctor->owner && facts.st_uid != 0)
            doctor_fail(doctor,
                        is_above ? g_strdup_printf("move %s out of that folder", path)
                                 : doctor_command(doctor->owner ? chown : "chown root", at),
                        "%s belongs to user %u, who can change %s", at, facts.st_uid,
                        is_above ? "what is in it" : "it");
        else if (facts.st_mode & others && !(is_above && facts.st_mode & S_ISVTX))
            doctor_fail(doctor, doctor_command("chmod go-w", at), "other users can write to %s",
                        at);
    }
}

static void check_private(Doctor *doctor, const char *name)
{
    g_autofree char *path = g_build_filename(doctor->state_path, name, NULL);
    struct stat facts;
    if (stat(path, &facts) == 0 && facts.st_mode & (S_IRWXG | S_IRWXO))
        doctor_fail(doctor, doctor_command("chmod go-rwx", path),
                    "%s is private, but other users can get at it", path);
}

static void check_disk(Doctor *doctor)
{
    g_autoptr(GPtrArray) paths = list_upwards(doctor->state_path);
    struct statvfs disk;
    if (!paths->len || statvfs(paths->pdata[0], &disk) != 0)
        return;
    uintmax_t free_mib = (uintmax_t)disk.f_bavail * disk.f_frsize >> 20;
    if (disk.f_flag & ST_RDONLY)
        doctor_fail(doctor, g_strdup("mount it writable, or choose another --state"),
                    "%s is on a read-only disk", doctor->state_path);
    else if (free_mib < LEAST_FREE_MIB)
        doctor_fail(doctor, g_strdup("free some space there, or choose another --state"),
                    "the disk of %s has only %ju MiB free", doctor->state_path, free_mib);
}

/* Only the service's user can read it. */
static void check_ledger(Doctor *doctor)
{
    g_autofree char *path = g_build_filename(doctor->state_path, STATE_DIR_LEDGER, NULL);
    g_autoptr(GError) error = NULL;
    bool is_denied = access(path, R_OK) != 0 && errno == EACCES;
    if (!is_denied && !schema_examine_file(path, &error))
        doctor_fail_with(doctor, error->message, "gpuaas restore FILE");
}

void doctor_check_state(Doctor *doctor)
{
    const char *path = doctor->state_path;
    struct stat facts;
    int cause = stat(path, &facts) != 0 ? errno : S_ISDIR(facts.st_mode) ? 0 : ENOTDIR;
    if (cause && cause != ENOENT) {
        doctor_fail(doctor,
                    g_strdup(cause == EACCES ? "sudo gpuaas doctor" : "choose another --state"),
                    "%s cannot be used: %s", path, g_strerror(cause));
        return;
    }
    size_t before = json_array_size(doctor->findings);
    doctor_check_guarded(doctor, path);
    static const char *const PRIVATE[] = {STATE_DIR_LEDGER, (STATE_DIR_LEDGER "-wal"), "logs",
                                          "tls.pem", "sessions.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(PRIVATE); i++)
        check_private(doctor, PRIVATE[i]);
    check_ledger(doctor);
    check_disk(doctor);
    if (json_array_size(doctor->findings) == before)
        doctor_pass(doctor, "%s %s", path,
                    cause ? "will be created" : "has safe permissions, and room");
}

void doctor_check_socket(Doctor *doctor)
{
    if (doctor->owner != 0) {
        doctor_pass(doctor, "only one user needs to reach it");
        return;
    }
    size_t before = json_array_size(doctor->findings);
    g_autofree char *socket = g_build_filename(doctor->state_path, STATE_DIR_SOCKET, NULL);
    g_autoptr(GPtrArray) paths = list_upwards(socket);
    for (guint i = 0; i < paths->len; i++) {
        const char *at = paths->pdata[i];
        struct stat facts;
        if (stat(at, &facts) != 0)
            continue;
        if (S_ISDIR(facts.st_mode) && !(facts.st_mode & S_IXOTH))
            doctor_fail(doctor, doctor_command("chmod o+x", at),
                        "%s keeps other users from the socket", at);
        if (S_ISSOCK(facts.st_mode) && (facts.st_mode & 0022) != 0022)
            doctor_fail(doctor, doctor_command("chmod a+rw", at),
                        "other users cannot connect to %s", at);
    }
    if (json_array_size(doctor->findings) == before)
        doctor_pass(doctor, "nothing keeps users from %s", socket);
}
