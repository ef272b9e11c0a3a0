/* The processes on a GPU: the driver gives their pids and memory, and /proc the rest. */
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "local/accounts.h"
#include "local/container.h"
#include "local/nvml_state.h"
#include "service/clock.h"

enum {
    MOST_PROCESSES = 4096,
    /* Some drivers of the 535 series fill in longer entries under the same name. */
    LONG_ENTRY_BYTES = sizeof(NvmlProcess) + 8,
};

/* Kept, so that a slow directory server delays one report for each user. */
static const char *name_user(uid_t uid)
{
    static GHashTable *names;
    if (!names)
        names = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(names, GUINT_TO_POINTER(uid)))
        g_hash_table_insert(names, GUINT_TO_POINTER(uid), accounts_name(uid));
    return g_hash_table_lookup(names, GUINT_TO_POINTER(uid));
}

static Millis start_of(ProcessId process)
{
    struct timespec uptime = {0};
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    Millis booted_at = clock_now() - uptime.tv_sec * SECOND_MS - uptime.tv_nsec / 1000000;
    return booted_at + (Millis)process.start_ticks * SECOND_MS / sysconf(_SC_CLK_TCK);
}

static void describe(GpuProcess *process)
{
    pid_t pid = process->id.pid;
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", pid);
    g_autofree char *name = NULL;
    ProcessFacts facts;
    uid_t uid = 0;
    if (!process_look_up(pid, &facts) || !container_find_owner(pid, &uid) ||
        !g_file_get_contents(path, &name, NULL, NULL))
        return;
    ProcessId run = container_find_run(pid);
    /* What has been read may otherwise be of two processes. */
    if (process_is_gone(facts.id))
        return;
    *process = (GpuProcess){facts.id,
                            process->memory_mib,
                            process->only_draws,
                            uid,
                            g_strdup(name_user(uid)),
                            g_strdup(g_strchomp(name)),
                            start_of(facts.id),
                            run};
}

/* One that both computes and draws is listed twice. */
static void add_process(GArray *processes, NvmlProcess entry, bool draws)
{
    for (guint i = 0; i < processes->len; i++)
        if (g_array_index(processes, GpuProcess, i).id.pid == (pid_t)entry.pid)
            return;
    GpuProcess process = {
        .id.pid = (pid_t)entry.pid,
        .memory_mib = entry.used_bytes == NVML_UNKNOWN_BYTES
                          ? UNKNOWN_MIB
                          : (int64_t)(entry.used_bytes / BYTES_PER_MIB),
        .only_draws = draws,
    };
    describe(&process);
    g_array_append_val(processes, process);
}

static NvmlResult list_processes(NvmlProcessLister *list, NvmlDevice *device, bool draws,
                                 GArray *processes)
{
    g_autofree NvmlProcess *entries = g_malloc0_n(MOST_PROCESSES, LONG_ENTRY_BYTES);
    unsigned count = MOST_PROCESSES;
    NvmlResult result = list(device, &count, entries);
    /* The end of a long entry, which is 0, lies where the second pid should. */
    size_t stride = entries[1].pid ? sizeof *entries : LONG_ENTRY_BYTES;
    for (unsigned i = 0; result == NVML_SUCCESS && i < MIN(count, MOST_PROCESSES); i++) {
        NvmlProcess entry;
        memcpy(&entry, (const char *)entries + i * stride, sizeof entry);
        add_process(processes, entry, draws);
    }
    return result;
}

void nvml_read_processes(const Nvml *nvml, NvmlDevice *device, Gpu *gpu)
{
    for (size_t i = 0; i < G_N_ELEMENTS(nvml->list_processes) && nvml->list_processes[i]; i++) {
        NvmlResult result = list_processes(nvml->list_processes[i], device, i > 0, gpu->processes);
        /* A driver that never tells must not keep its GPUs from use for good. */
        bool never_tells = result == NVML_ERROR_NOT_SUPPORTED || result == NVML_ERROR_NO_PERMISSION;
        if (!nvml_got(nvml, result, gpu) && !never_tells && !gpu->doubt)
            gpu->doubt = g_strdup_printf("the driver cannot list its processes (%s)",
                                         nvml->describe(result));
    }
}
