/* What a server's processes leave for each other: endings and deadlines, which a job's user can
 * write, handles, terms, stored commands and reports on GPUs. Also the list of --fake-gpus, the
 * dashboard's sessions, and what the kernel and the driver show in files. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "fuzz/fuzz.h"
#include "local/cgroup.h"
#include "local/container.h"
#include "local/device_files.h"
#include "local/ending_file.h"
#include "local/gpus_list.h"
#include "local/gpus_track.h"
#include "local/handle.h"
#include "local/launch.h"
#include "local/run_files.h"
#include "local/terms.h"
#include "service/logins.h"

enum {
    PID = 1234,
    MOST_READS = 16, /* or a process that is its own parent would be followed for ever */
};

/* Every file of /proc has the input, and every GPU's device file is there. */
static const char *input_path;
static int reads_left;

static const char *redirect(const char *path)
{
    if (!g_str_has_prefix(path, "/proc/") && !g_str_has_suffix(path, "/mig-minors"))
        return path;
    return reads_left-- > 0 ? input_path : "";
}

STAND_IN_FOR(open);
int fake_open(const char *path, int flags, ...)
{
    return real_open(redirect(path), flags, 0600);
}

STAND_IN_FOR(g_file_get_contents);
gboolean fake_g_file_get_contents(const char *path, char **bytes, gsize *size, GError **error)
{
    return real_g_file_get_contents(redirect(path), bytes, size, error);
}

STAND_IN_FOR(stat);
int fake_stat(const char *path, struct stat *facts)
{
    if (!strstr(path, "/dev/nvidia"))
        return real_stat(redirect(path), facts);
    *facts = (struct stat){.st_mode = S_IFCHR, .st_rdev = g_str_hash(path)};
    return 0;
}

static void try_proc(void)
{
    reads_left = MOST_READS;
    ProcessFacts facts;
    if (process_look_up(PID, &facts))
        g_assert(process_same(process_from_text(process_to_text(facts.id).text), facts.id));
    g_autofree char *cgroup = cgroup_path_of(PID, "job-7-1234");
    g_assert(!cgroup || (*cgroup == '/' && g_str_has_suffix(cgroup, "/job-7-1234")));
    uid_t uid = 0;
    container_find_owner(PID, &uid);
    container_find_run(PID);
    g_assert_cmpint(reads_left, <, MOST_READS);
}

static void try_cgroup(const char *bytes, size_t size)
{
    fuzz_file("job-7-1234/memory.events", bytes, size);
    CgroupHome home = {.folders[HIERARCHY_UNIFIED] = (char *)fuzz_folder()};
    g_autoptr(Cgroup) cgroup = cgroup_find(&home, 7, (ProcessId){PID});
    g_assert(!cgroup_ran_out_of_memory(cgroup) || strstr(bytes, "oom_kill"));
}

/* A report may be followed by another, and by the driver's list of MIG instances. */
static void try_gpus(const char *bytes, size_t size)
{
    GError *error = NULL;
    json_error_t end;
    g_autoptr(json_t) report = json_loadb(bytes, size, JSON_DISABLE_EOF_CHECK, &end);
    g_autoptr(GArray) gpus = gpus_list_from_report(report, &error);
    g_clear_error(&error);
    if (!gpus)
        return;
    g_autoptr(json_t) next = json_loads(bytes + end.position, JSON_DISABLE_EOF_CHECK, NULL);
    g_autoptr(GArray) later = gpus_list_from_report(next ? next : report, NULL);
    g_autoptr(GArray) tracked = later ? gpus_track(gpus, later, MINUTE_MS, DAY_MS) : NULL;
    g_assert(!later || tracked->len >= later->len);

    reads_left = MOST_READS;
    g_autofree char *folder = g_build_filename(fuzz_folder(), "dev", NULL);
    g_autoptr(DeviceFiles) files = device_files_create(folder, gpus);
    fuzz_check(device_files_check(files, &error), &error);
}

void fuzz_target(const char *bytes, size_t size)
{
    const char *path = input_path = fuzz_file("input", bytes, size);
    try_proc();
    try_cgroup(bytes, size);
    try_gpus(bytes, size);
    logins_close(logins_open(path));

    Ending ending = ending_file_read(path, (ProcessId){0}, 1);
    g_assert(ending.exit_status == NO_EXIT_STATUS ||
             ending.exit_status == (uint8_t)ending.exit_status);
    Millis deadline = run_files_read_deadline(path);
    g_assert(deadline >= 0 && deadline <= NEVER);

    g_autoptr(GArray) supervisors = handle_supervisors(bytes);
    g_autofree char *handle = handle_to_text(handle_from_text(bytes), supervisors);
    g_autoptr(GArray) again = handle_supervisors(handle);
    g_assert_cmpuint(again->len, ==, supervisors->len);

    GError *error = NULL;
    g_autoptr(json_t) json = json_loadb(bytes, size, 0, NULL);
    g_autoptr(Terms) terms = terms_read(json, &error);
    fuzz_check(terms, &error);
    g_autoptr(Launch) launch = launch_from_text(bytes, &error);
    fuzz_check(launch, &error);
    g_autoptr(GArray) gpus = gpus_fake(bytes, &error);
    fuzz_check(gpus, &error);
}
