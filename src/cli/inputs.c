/* Reads the policy, then the nodes that it must fit, then the jobs that name both. */
#include "cli/inputs.h"

#include "cli/command.h"
#include "sim/job_file.h"
#include "sim/node_file.h"

/* A cluster that is only being tried may be smaller than the policy needs, as a real one is after a
 * failure: the guarantees then shrink. */
static bool resize(Inputs *inputs, const NodeChange *change, GPtrArray *warnings, GError **error)
{
    g_autofree char *words = node_change_describe(change);
    if (!cluster_resize(inputs->cluster, inputs->catalog, change, warnings, error)) {
        g_prefix_error(error, "%s: ", words);
        return false;
    }
    g_autoptr(GPtrArray) problems = catalog_problems(inputs->catalog);
    for (guint i = 0; i < problems->len; i++)
        g_ptr_array_add(warnings,
                        g_strdup_printf("with %s: %s", words, (char *)problems->pdata[i]));
    return true;
}

static bool read_files(Inputs *inputs, const InputPaths *paths, GPtrArray *warnings, GError **error)
{
    Policy *policy = policy_read(paths->policy, error);
    if (!policy)
        return false;
    inputs->catalog = catalog_create(policy);
    if (paths->nodes)
        inputs->cluster =
            node_file_read(paths->nodes, paths->hints, inputs->catalog, warnings, error);
    if (inputs->cluster && paths->change && !resize(inputs, paths->change, warnings, error))
        return false;
    if (inputs->cluster && paths->jobs)
        inputs->trace =
            job_file_read(&(JobFile){paths->jobs, paths->hints, inputs->catalog, inputs->cluster},
                          &inputs->account, warnings, error);
    return !*error;
}

/* As in a service, a policy that doesn't fit the hardware is a matter for warnings. */
static bool read_past(Inputs *inputs, const InputPaths *paths, GPtrArray *warnings, GError **error)
{
    Policy *policy = paths->policy ? policy_read(paths->policy, error) : NULL;
    inputs->catalog = *error ? NULL : replay_catalog(paths->replay, policy, error);
    if (!inputs->catalog)
        return false;
    inputs->cluster =
        paths->nodes ? node_file_read(paths->nodes, paths->hints, inputs->catalog, warnings, error)
                     : replay_cluster(paths->replay, inputs->catalog);
    if (!inputs->cluster || (paths->change && !resize(inputs, paths->change, warnings, error)))
        return false;
    if (!paths->change && (paths->policy || paths->nodes))
        g_ptr_array_extend_and_steal(warnings, catalog_problems(inputs->catalog));
    inputs->trace =
        replay_trace(paths->replay, inputs->catalog, inputs->cluster, !paths->policy, error);
    return inputs->trace;
}

static bool check_hardware(const Catalog *catalog)
{
    g_autoptr(GPtrArray) problems = catalog_problems(catalog);
    for (guint i = 0; i < problems->len; i++)
        command_say("%s", (const char *)problems->pdata[i]);
    return !problems->len;
}

Inputs *inputs_read(const InputPaths *paths)
{
    g_autoptr(Inputs) inputs = g_new0(Inputs, 1);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    if (!(paths->replay ? read_past : read_files)(inputs, paths, warnings, &error)) {
        command_say("%s", error->message);
        return NULL;
    }
    for (guint i = 0; i < warnings->len; i++)
        if (!paths->said || g_hash_table_add(paths->said, g_strdup(warnings->pdata[i])))
            command_say("warning: %s", (const char *)warnings->pdata[i]);
    if (inputs->cluster && !paths->change && !paths->replay && !check_hardware(inputs->catalog))
        return NULL;
    return g_steal_pointer(&inputs);
}

void inputs_destroy(Inputs *inputs)
{
    if (!inputs)
        return;
    json_decref(inputs->account);
    trace_destroy(inputs->trace);
    cluster_destroy(inputs->cluster);
    catalog_destroy(inputs->catalog);
    g_free(inputs);
}
