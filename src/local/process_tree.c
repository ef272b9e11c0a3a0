#include "local/process_tree.h"

#include <errno.h>
#include <signal.h>

#include "local/terms.h"

/* Every process that we may see, or NULL if the list could be incomplete. */
static GArray *list_processes(void)
{
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    if (!proc)
        return NULL;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(ProcessFacts));
    for (const char *name; (name = g_dir_read_name(proc));) {
        if (!g_ascii_isdigit(*name))
            continue;
        ProcessFacts facts;
        if (process_look_up((pid_t)g_ascii_strtoll(name, NULL, 10), &facts))
            g_array_append_val(all, facts);
        else if (errno != ESRCH && errno != EACCES && errno != EPERM)
            return NULL;
    }
    return g_steal_pointer(&all);
}

static bool has_mark(pid_t pid, uid_t uid, ProcessId root)
{
    uid_t owner = 0;
    return process_real_uid(pid, &owner) && owner == uid &&
           process_same(terms_read_mark(pid), root);
}

static void move_entry(GArray *from, guint index, GArray *to)
{
    g_array_append_vals(to, &g_array_index(from, ProcessFacts, index), 1);
    g_array_remove_index_fast(from, index);
}

/* Breadth first, so parents come before their children. */
static void add_descendants(GArray *others, GArray *tree)
{
    for (guint i = 0; i < tree->len; i++)
        for (guint j = others->len; j-- > 0;)
            if (g_array_index(others, ProcessFacts, j).parent ==
                g_array_index(tree, ProcessFacts, i).id.pid)
                move_entry(others, j, tree);
}

void process_tree_gather(GArray *family)
{
    g_autoptr(GArray) others = list_processes();
    if (!others)
        return;
    g_autoptr(GArray) known = g_array_copy(family);
    g_array_set_size(family, 0);
    for (guint i = 0; i < known->len; i++)
        for (guint j = others->len; j-- > 0;)
            if (process_same(g_array_index(others, ProcessFacts, j).id,
                             g_array_index(known, ProcessFacts, i).id))
                move_entry(others, j, family);
    add_descendants(others, family);
    for (guint i = family->len; i-- > 0;)
        if (!g_array_index(family, ProcessFacts, i).alive)
            g_array_remove_index(family, i);
}

/* `marked` is the user whose marked processes count too, or NULL. */
static bool signal_tree(ProcessId root, const uid_t *marked, pid_t group, int signal)
{
    g_autoptr(GArray) others = list_processes();
    if (!others)
        return true;
    g_autoptr(GArray) tree = g_array_new(FALSE, FALSE, sizeof(ProcessFacts));
    for (guint i = others->len; i-- > 0;) {
        ProcessId id = g_array_index(others, ProcessFacts, i).id;
        if (process_same(id, root) || (marked && has_mark(id.pid, *marked, root)))
            move_entry(others, i, tree);
    }
    add_descendants(others, tree);
    bool any_alive = false;
    bool group_has_it = false;
    for (guint i = 0; i < tree->len; i++) {
        const ProcessFacts *member = &g_array_index(tree, ProcessFacts, i);
        if (member->alive && !process_same(member->id, root)) {
            if (!group || member->group != group)
                process_signal(member->id, signal, 0);
            else if (!group_has_it)
                group_has_it = killpg(group, signal) == 0;
            any_alive = true;
        }
    }
    return any_alive;
}

bool process_tree_signal(ProcessId root, int signal)
{
    return signal_tree(root, NULL, 0, signal);
}

void process_tree_signal_with_group(ProcessId root, pid_t group, int signal)
{
    signal_tree(root, NULL, group, signal);
}

bool process_tree_kill_marked(ProcessId root, uid_t uid)
{
    return signal_tree(root, &uid, 0, SIGKILL);
}
