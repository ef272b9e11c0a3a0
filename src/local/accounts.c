#include "local/accounts.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

enum {
    FIRST_BUFFER_BYTES = 16 << 10,
    USUAL_GROUP_COUNT = 64,
};

/* Adds the groups that the user database gives the user. */
static void add_listed_groups(const struct passwd *user, GArray *groups)
{
    guint before = groups->len;
    int count = USUAL_GROUP_COUNT;
    do
        g_array_set_size(groups, before + (guint)count);
    while (getgrouplist(user->pw_name, user->pw_gid, &g_array_index(groups, gid_t, before),
                        &count) < 0);
    g_array_set_size(groups, before + (guint)count);
}

/* A uid with no entry goes by its number, but a failed look-up must not pass for that. */
static char *look_up_user(uid_t uid, GArray *groups, GError **error)
{
    struct passwd entry;
    struct passwd *found = NULL;
    g_autofree char *buffer = NULL;
    int result = ERANGE;
    for (size_t size = FIRST_BUFFER_BYTES; result == ERANGE; size *= 2) {
        buffer = g_realloc(buffer, size);
        result = getpwuid_r(uid, &entry, buffer, size, &found);
    }
    if (result != 0 && result != ENOENT) {
        error_set(error, ERROR_FAILED, "cannot look up user %u: %s", uid, g_strerror(result));
        return NULL;
    }
    if (found && groups)
        add_listed_groups(found, groups);
    return found ? g_strdup(found->pw_name) : g_strdup_printf("%u", uid);
}

static char *look_up_group(gid_t gid)
{
    struct group entry;
    struct group *found = NULL;
    g_autofree char *buffer = NULL;
    int result = ERANGE;
    for (size_t size = FIRST_BUFFER_BYTES; result == ERANGE; size *= 2) {
        buffer = g_realloc(buffer, size);
        result = getgrgid_r(gid, &entry, buffer, size, &found);
    }
    return found ? g_strdup(found->gr_name) : g_strdup_printf("%u", gid);
}

static bool refuse_stranger(GError **error)
{
    g_autofree char *owner = look_up_user(geteuid(), NULL, error);
    return owner && error_set(error, ERROR_DENIED,
                              "this service runs as %s, so it serves only %s; to share the GPUs "
                              "between users, run 'gpuaas serve' as root",
                              owner, owner);
}

char *accounts_name(uid_t uid)
{
    char *name = look_up_user(uid, NULL, NULL);
    return name ? name : g_strdup_printf("%u", uid);
}

/* The database's groups are added, so that joining a team needs no new login. */
static bool describe(uid_t uid, GArray *groups, Caller *caller, GError **error)
{
    caller->admin = uid == geteuid();
    if (geteuid() != 0 && !caller->admin)
        return refuse_stranger(error);
    caller->user = look_up_user(uid, groups, error);
    caller->groups = g_new0(char *, groups->len + 1);
    for (guint i = 0; i < groups->len; i++)
        caller->groups[i] = look_up_group(g_array_index(groups, gid_t, i));
    return caller->user != NULL;
}

bool accounts_identify(const HttpPeer *peer, Caller *caller, GError **error)
{
    g_autoptr(GArray) groups = g_array_copy(peer->groups);
    g_array_append_val(groups, peer->gid);
    if (!describe(peer->uid, groups, caller, error))
        return false;
    caller->identity =
        json_pack("{sI so}", "uid", (json_int_t)peer->uid, "name", json_text(caller->user));
    return true;
}

bool accounts_recognise(Caller *caller, GError **error)
{
    const json_t *uid = json_object_get(caller->identity, "uid");
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(gid_t));
    if (json_is_integer(uid) && !describe((uid_t)json_integer_value(uid), groups, caller, error))
        return false;
    g_autoptr(json_t) name = json_text(caller->user);
    return (caller->user && json_equal(name, json_object_get(caller->identity, "name"))) ||
           error_set(error, ERROR_UNIDENTIFIED,
                     "the account that signed in has been removed or renamed; sign in again");
}

bool accounts_is_member(const Caller *caller, const PolicyTeam *team)
{
    for (char **group = caller->groups; *group; group++)
        if (g_strv_contains((const char *const *)team->groups, *group))
            return true;
    return g_strv_contains((const char *const *)team->users, caller->user);
}
