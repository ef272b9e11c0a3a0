#include "cli/simulate_variants.h"

#include <sys/stat.h>

#include "cli/command.h"

/* A file's own name, unless that of another is the same. */
static char *name_among(const char *path, const char *const *paths, size_t count)
{
    g_autofree char *name = g_filename_display_basename(path);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *other = paths[i] ? g_filename_display_basename(paths[i]) : NULL;
        if (other && g_str_equal(name, other) && !g_str_equal(path, paths[i]))
            return g_filename_display_name(path);
    }
    return g_steal_pointer(&name);
}

static char *make_label(const VariantChoices *choices, const InputPaths *paths)
{
    const char *files[MOST_SCENARIOS];
    for (size_t i = 0; i < choices->cluster_count; i++)
        files[i] = choices->clusters[i].path;
    g_autofree char *policy =
        paths->policy ? name_among(paths->policy, choices->policies, choices->policy_count)
                      : g_strdup("the policy that ran");
    g_autofree char *nodes = paths->nodes ? name_among(paths->nodes, files, choices->cluster_count)
                                          : g_strdup("the real cluster");
    g_autofree char *change = paths->change ? node_change_describe(paths->change) : NULL;
    return g_strconcat(policy, " on ", nodes, change ? " with " : NULL, change, NULL);
}

/* Each scenario reads its files anew, since what a name in them means depends on the others. */
static bool check_rereadable(const char *path, GHashTable *seen)
{
    struct stat status;
    if (!path || g_hash_table_add(seen, (char *)path) || stat(path, &status) != 0 ||
        S_ISREG(status.st_mode))
        return true;
    command_say("%s is needed for several scenarios, and can be read only once; save it to a file",
                path);
    return false;
}

Variants *variants_read(const VariantChoices *choices)
{
    g_autoptr(Variants) variants = g_new0(Variants, 1);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    variants->jobs_label = choices->replay ? g_strdup("the service's ledger")
                                           : g_filename_display_basename(choices->jobs);
    for (size_t i = 0; i < choices->policy_count * choices->cluster_count; i++) {
        const ClusterChoice *cluster = &choices->clusters[i / choices->policy_count];
        bool is_change = cluster->change.count;
        InputPaths paths = {choices->policies[i % choices->policy_count],
                            is_change ? choices->clusters[0].path : cluster->path,
                            choices->jobs,
                            is_change ? &cluster->change : NULL,
                            said,
                            choices->replay,
                            &choices->hints};
        if (!check_rereadable(paths.policy, seen) || !check_rereadable(paths.nodes, seen) ||
            !check_rereadable(paths.jobs, seen))
            return NULL;
        variants->count++;
        variants->labels[i] = make_label(choices, &paths);
        Inputs *inputs = variants->inputs[i] = inputs_read(&paths);
        if (!inputs) {
            if (i)
                command_say("that is in the scenario %s", variants->labels[i]);
            return NULL;
        }
        variants->scenarios[i] = (Scenario){inputs->catalog, inputs->cluster, inputs->trace};
        if (trace_job_count(inputs->trace) != trace_job_count(variants->scenarios->trace)) {
            command_say("%s changed while it was being read; try again", choices->jobs);
            return NULL;
        }
    }
    return g_steal_pointer(&variants);
}

void variants_destroy(Variants *variants)
{
    if (!variants)
        return;
    for (size_t i = 0; i < variants->count; i++) {
        inputs_destroy(variants->inputs[i]);
        g_free(variants->labels[i]);
    }
    g_free(variants->jobs_label);
    g_free(variants);
}
