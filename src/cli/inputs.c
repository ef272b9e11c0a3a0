/* Reads the policy, then the nodes that it must fit, then the jobs that name both. */
#include "cli/inputs.h"

#include "cli/command.h"

static bool read_files(Inputs *inputs, const InputPaths *paths, GPtrArray *warnings, GError **error)
{
    Policy *policy = policy_read(paths->policy, error);
    if (!policy)
        return false;
    inputs->catalog = catalog_create(policy);
    if (paths->nodes)
        inputs->cluster = cluster_read(paths->nodes, inputs->catalog, warnings, error);
    if (inputs->cluster && paths->jobs)
        inputs->trace = trace_read(paths->jobs, inputs->catalog, warnings, error);
    return !*error;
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
    if (!read_files(inputs, paths, warnings, &error)) {
        command_say("%s", error->message);
        return NULL;
    }
    for (guint i = 0; i < warnings->len; i++)
        command_say("warning: %s", (const char *)warnings->pdata[i]);
    return !inputs->cluster || check_hardware(inputs->catalog) ? g_steal_pointer(&inputs) : NULL;
}

void inputs_destroy(Inputs *inputs)
{
    if (!inputs)
        return;
    trace_destroy(inputs->trace);
    cluster_destroy(inputs->cluster);
    catalog_destroy(inputs->catalog);
    g_free(inputs);
}
