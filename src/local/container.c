#include "local/container.h"

#include <fcntl.h>
#include <linux/nsfs.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "local/terms.h"

enum {
    LONGEST_LINK = 64
};

/* By the link's text, which is cheaper than following it: every process is asked after every run.
 */
static bool is_other_namespace(const char *path)
{
    static char *ours;
    if (g_once_init_enter(&ours)) {
        char *link = g_file_read_link("/proc/self/ns/pid", NULL);
        g_once_init_leave(&ours, link ? link : "");
    }
    char theirs[LONGEST_LINK] = "";
    return *ours && readlink(path, theirs, sizeof theirs - 1) > 0 && !g_str_equal(theirs, ours);
}

/* Who owns its pid namespace. False if that is ours, or not for us to see. */
static bool find_maker(pid_t pid, uid_t *maker)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/ns/pid", pid);
    if (!is_other_namespace(path))
        return false;
    int pids = open(path, O_RDONLY | O_CLOEXEC);
    if (pids < 0)
        return false;
    int users = ioctl(pids, NS_GET_USERNS);
    close(pids);
    if (users < 0)
        return false;
    bool is_found = ioctl(users, NS_GET_OWNER_UID, maker) == 0;
    close(users);
    return is_found;
}

bool container_find_owner(pid_t pid, uid_t *uid)
{
    return (find_maker(pid, uid) && *uid != 0) || process_real_uid(pid, uid);
}

/* With --pid=host a container has no namespace to tell it by. */
static bool is_roots(pid_t pid)
{
    uid_t uid = 0;
    return (find_maker(pid, &uid) || process_real_uid(pid, &uid)) && uid == 0;
}

/* Its ancestors are asked too, as a program may overwrite its environment with a title. */
ProcessId container_find_run(pid_t pid)
{
    ProcessId run = {0};
    for (ProcessFacts facts; !run.pid && pid > 1 && is_roots(pid) && process_look_up(pid, &facts);
         pid = facts.parent)
        run = terms_read_mark(pid);
    return run;
}

void container_kill_run(ProcessId supervisor)
{
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    for (const char *name; proc && (name = g_dir_read_name(proc));) {
        pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);
        uid_t maker = 0;
        ProcessFacts facts;
        if (pid && find_maker(pid, &maker) && process_look_up(pid, &facts) &&
            process_same(terms_read_mark(pid), supervisor))
            process_signal(facts.id, SIGKILL, 0);
    }
}
