/* The policy file: who can change it, and whether it agrees with the GPUs and the accounts. */
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/doctor.h"
#include "local/policy_file.h"
#include "policy/catalog.h"
#include "policy/parents.h"

#define EDIT "edit it, and run 'gpuaas policy reload'"

static char *find_path(const Doctor *doctor)
{
    const char *in_force = client_text(doctor->status, "policy");
    if (doctor->policy_path)
        return g_strdup(doctor->policy_path);
    return *in_force ? g_strdup(in_force) : policy_file_find();
}

/* An id with no entry goes by its number. */
static void check_names(Doctor *doctor, const PolicyTeam *team, char **names, bool are_groups)
{
    for (; *names; names++)
        if ((*names)[strspn(*names, G_CSET_DIGITS)] &&
            !(are_groups ? getgrnam(*names) != NULL : getpwnam(*names) != NULL))
            doctor_warn(doctor, g_strdup("correct the name, or create the account"),
                        "team %s names the %s '%s', which this machine does not have", team->name,
                        are_groups ? "group" : "user", *names);
}

static void check_members(Doctor *doctor, const Policy *policy)
{
    g_autofree bool *is_parent = parents_find(policy);
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++) {
        const PolicyTeam *team = policy_team(policy, id);
        check_names(doctor, team, team->users, false);
        check_names(doctor, team, team->leads, false);
        check_names(doctor, team, team->groups, true);
        if (doctor->owner == 0 && !*team->users && !*team->groups && !team->is_personal &&
            !team->min_priority && !is_parent[id])
            doctor_warn(doctor, g_strdup("give it 'users' or 'groups'"),
                        "team %s has no members, so only root can use it", team->name);
    }
}

/* Without GPUs of our own finding, the service's warnings say the same. */
static void check_hardware(Doctor *doctor, Catalog *catalog)
{
    if (!doctor->gpus)
        return;
    for (guint i = 0; i < doctor->gpus->len; i++) {
        const Gpu *gpu = &g_array_index(doctor->gpus, Gpu, i);
        if (gpu->model)
            catalog_add_gpus(catalog, g_get_host_name(), gpu->model, gpu->memory_mib, 1);
        else
            catalog_add_slots(catalog, g_get_host_name(), 1);
    }
    g_autoptr(GPtrArray) problems = catalog_problems(catalog);
    for (guint i = 0; i < problems->len; i++)
        doctor_fail_with(doctor, problems->pdata[i], EDIT);
}

void doctor_check_policy(Doctor *doctor)
{
    g_autofree char *path = find_path(doctor);
    if (!path) {
        doctor_warn(doctor, g_strdup("gpuaas init"),
                    "there is none, so users take turns, but a job may hold every GPU for ever");
        return;
    }
    if (!doctor->policy_path && !g_path_is_absolute(path)) {
        doctor_warn(doctor, g_strdup("gpuaas doctor --policy FILE"),
                    "not checked, as the service has %s by a relative path", path);
        return;
    }
    size_t before = json_array_size(doctor->findings);
    doctor_check_guarded(doctor, path);
    g_autoptr(GError) error = NULL;
    Policy *policy = policy_read(path, &error);
    if (!policy) {
        doctor_fail_with(doctor, error->message,
                         g_file_test(path, G_FILE_TEST_EXISTS) ? EDIT : "gpuaas init");
        return;
    }
    g_autoptr(Catalog) catalog = catalog_create(policy);
    check_hardware(doctor, catalog);
    check_members(doctor, policy);
    const char *in_force = json_string_value(json_object_get(doctor->status, "policy_sha256"));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, policy->text, -1);
    if (doctor->status && geteuid() == doctor->owner && !doctor->policy_path &&
        g_strcmp0(in_force, digest) != 0)
        doctor_warn(doctor, g_strdup("gpuaas policy reload"),
                    "%s has changed since the service read it", path);
    if (json_array_size(doctor->findings) == before)
        doctor_pass(doctor, "%s is valid%s", path, doctor->gpus ? ", and fits the GPUs" : "");
}
