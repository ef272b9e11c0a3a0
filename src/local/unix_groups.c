#include "local/unix_groups.h"

#include <grp.h>
#include <pwd.h>
#include <stdbool.h>
#include <string.h>

/* Ids below the first are the system's; so are those in the gap, such as nobody's. */
enum {
    FIRST_ID = 1000,
    GAP_BEGINS = 60001,
    GAP_ENDS = 65535,
};

/* These give a right, and are often made by hand, and so with an ordinary id. */
static const char *const RIGHTS[] = {
    "admin",      "docker", "google-sudoers", "libvirt", "lxd",   "microk8s", "render",
    "sambashare", "sudo",   "users",          "video",   "wheel", NULL};

static bool is_ordinary(id_t id)
{
    return id >= FIRST_ID && (id < GAP_BEGINS || id > GAP_ENDS);
}

typedef struct {
    GHashTable *gid_by_name;
    GHashTable *primary_gids;
} People;

static void list_people(const People *people)
{
    setpwent();
    for (const struct passwd *user; (user = getpwent());) {
        if (!is_ordinary(user->pw_uid))
            continue;
        void *gid = GUINT_TO_POINTER(user->pw_gid);
        g_hash_table_insert(people->gid_by_name, g_strdup(user->pw_name), gid);
        g_hash_table_add(people->primary_gids, gid);
    }
    endpwent();
}

static bool is_team(const struct group *group, const People *people)
{
    void *gid = GUINT_TO_POINTER(group->gr_gid);
    return is_ordinary(group->gr_gid) && !g_strv_contains(RIGHTS, group->gr_name) &&
           g_hash_table_lookup(people->gid_by_name, group->gr_name) != gid &&
           (group->gr_mem[0] || g_hash_table_contains(people->primary_gids, gid));
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv unix_groups_find_teams(void)
{
    g_autoptr(GHashTable) gids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) primary_gids = g_hash_table_new(NULL, NULL);
    People people = {gids, primary_gids};
    list_people(&people);
    GPtrArray *names = g_ptr_array_new();
    setgrent();
    for (const struct group *group; (group = getgrent());)
        if (is_team(group, &people) &&
            !g_ptr_array_find_with_equal_func(names, group->gr_name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(group->gr_name));
    endgrent();
    g_ptr_array_sort(names, by_name);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}
