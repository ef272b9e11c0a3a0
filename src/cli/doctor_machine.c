/* What the machine offers: the driver, the GPUs' device files, and cgroups. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/doctor.h"
#include "local/cgroup_home.h"
#include "local/device_files.h"
#include "local/server.h"

#define MAKE_DEVICES "run 'nvidia-modprobe -u -c 0' and 'nvidia-smi' as root, which create them"

static bool has_fake_gpus(const Doctor *doctor)
{
    return doctor->fake_gpus || client_flag(doctor->status, "fake_gpus");
}

void doctor_check_driver(Doctor *doctor)
{
    if (has_fake_gpus(doctor)) {
        doctor_pass(doctor, "not needed, as the GPUs are fake");
        return;
    }
    g_autoptr(GError) error = NULL;
    doctor->gpus = gpus_discover(&error);
    if (!doctor->gpus) {
        doctor_fail_with(doctor, error->message, "see what 'nvidia-smi' and 'dmesg' say");
        return;
    }
    guint usable = 0;
    for (guint i = 0; i < doctor->gpus->len; i++) {
        const Gpu *gpu = &g_array_index(doctor->gpus, Gpu, i);
        usable += !gpu->fault;
        if (gpu->fault)
            doctor_fail(doctor,
                        g_strdup("see what 'nvidia-smi' and 'dmesg | grep -i xid' say; the card "
                                 "may need a reboot, or replacing"),
                        "GPU %d cannot be used: %s", gpu->index, gpu->fault);
    }
    if (usable == doctor->gpus->len)
        doctor_pass(doctor, "NVML finds %u GPU%s, and no fault", usable, usable == 1 ? "" : "s");
}

/* Jobs run as their users, and it is the cgroup that keeps them off each other's GPUs. */
static void check_open_to_all(Doctor *doctor, const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat facts;
        if (!g_regex_match_simple("^nvidia([0-9]+|ctl|-uvm)$", name, G_REGEX_RAW, 0) ||
            stat(path, &facts) != 0 || (facts.st_mode & 0006) == 0006)
            continue;
        bool has_group = facts.st_gid != 0 && (facts.st_mode & 0060) == 0060;
        char *fix = doctor_command("chmod a+rw", path);
        if (has_group)
            doctor_warn(doctor, fix, "only the jobs of users in its group can open %s", path);
        else
            doctor_fail(doctor, fix, "users' jobs cannot open %s", path);
    }
}

void doctor_check_devices(Doctor *doctor)
{
    if (has_fake_gpus(doctor)) {
        doctor_pass(doctor, "fake GPUs have none");
        return;
    }
    if (!doctor->gpus) {
        doctor_warn(doctor, g_strdup("fix the driver first"), "not checked");
        return;
    }
    const char *folder = doctor->device_dir ? doctor->device_dir : "/dev";
    size_t before = json_array_size(doctor->findings);
    g_autoptr(DeviceFiles) files = device_files_create(folder, doctor->gpus);
    g_autoptr(GError) error = NULL;
    if (!device_files_check(files, &error))
        doctor_fail(doctor, g_strdup(MAKE_DEVICES), "%s", error->message);
    for (const char *const *name = (const char *[]){"nvidiactl", "nvidia-uvm", NULL}; *name;
         name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            doctor_fail(doctor, g_strdup(MAKE_DEVICES), "CUDA needs %s, which is missing", path);
    }
    check_open_to_all(doctor, folder);
    if (json_array_size(doctor->findings) == before)
        doctor_pass(doctor, "each GPU has its file in %s, and users can open it", folder);
}

static void try_cgroups(Doctor *doctor)
{
    static const struct {
        const char *loss;
        const char *fix;
    } CONTROLS[CONTROL_COUNT] = {
        [CONTROL_PROCESSES] = {"jobs get no cgroups, so their GPUs are only advisory",
                               "mount /sys/fs/cgroup writable, or name a cgroup that is with "
                               "--cgroup-root"},
        [CONTROL_DEVICES] = {"jobs can use GPUs that are not theirs",
                             "use a kernel with CONFIG_CGROUP_BPF, and let root call bpf(); or "
                             "mount the devices controller of cgroup v1"},
        [CONTROL_CPU] = {"--cpus is not enforced",
                         "hand the cpu controller down to that cgroup, and take any "
                         "cgroup_disable=cpu off the kernel's command line"},
        [CONTROL_MEMORY] = {"--memory is not enforced",
                            "hand the memory controller down to that cgroup, and take any "
                            "cgroup_disable=memory off the kernel's command line"},
    };
    g_autofree char *owner = g_strdup_printf("doctor %d", getpid());
    g_autoptr(CgroupHome) home = cgroup_home_open(doctor->cgroup_root, owner);
    bool works = true;
    for (Control control = 0; control < CONTROL_COUNT; control++) {
        if (!home->obstacles[control])
            continue;
        works = false;
        (control <= CONTROL_DEVICES ? doctor_fail : doctor_warn)(
            doctor, g_strdup(CONTROLS[control].fix), "%s: %s", CONTROLS[control].loss,
            home->obstacles[control]);
        if (control == CONTROL_PROCESSES)
            break;
    }
    if (works)
        doctor_pass(doctor, "cgroup %s holds jobs to their GPUs, CPUs and memory",
                    home->folders[HIERARCHY_DEVICES] ? "v1" : "v2");
}

void doctor_check_cgroups(Doctor *doctor)
{
    g_autoptr(GError) error = NULL;
    if (!server_check_kernel(&error))
        doctor_fail(doctor, g_strdup("mount /proc, or upgrade the kernel"), "%s", error->message);
    if (geteuid() == 0)
        try_cgroups(doctor);
    else if (doctor->owner == 0)
        doctor_warn(doctor, g_strdup("sudo gpuaas doctor"), "not checked, as that takes root");
    else
        doctor_warn(doctor, g_strdup("run the service as root"),
                    "without root it serves one user, and a job's GPUs are only advisory");
}
