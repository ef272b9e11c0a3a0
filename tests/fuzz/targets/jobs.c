/* A trace in each layout: ours, sacct's, Helios's and openb's. Lines at its top such as
 * "--unit duration=h" are taken as those options. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "sim/job_file.h"
#include "sim/node_file.h"

static const char NODES[] = "name,model,gpus,gpu_memory_mib,rack\n"
                            "h1,H100,8,81920,r1\n"
                            "a1,A100,4,40960,r2\n";

/* Returns where the trace starts. The hints point into `lines`. */
static const char *take_hints(const char *text, GPtrArray *lines, FileHints *hints)
{
    for (const char *end; g_str_has_prefix(text, "--") && (end = strchr(text, '\n'));
         text = end + 1) {
        char *line = g_strndup(text, end - text);
        g_ptr_array_add(lines, line);
        char *value = strchr(line, ' ');
        if (!value)
            continue;
        value++;
        if (g_str_has_prefix(line, "--header "))
            hints->header = value;
        else if (g_str_has_prefix(line, "--other-teams "))
            hints->other_teams = value;
        else if (!strchr(value, '=')) /* the command line refuses it */
            continue;
        else if (g_str_has_prefix(line, "--column "))
            g_ptr_array_add(hints->columns, value);
        else if (g_str_has_prefix(line, "--fill "))
            g_ptr_array_add(hints->fills, value);
        else if (g_str_has_prefix(line, "--unit "))
            g_ptr_array_add(hints->units, value);
    }
    return text;
}

static void check_job(const TraceJob *job, const Catalog *catalog)
{
    g_assert(job->team >= 0 && (size_t)job->team < catalog_team_count(catalog));
    g_assert(job->submit >= 0 && job->submit < NEVER);
    g_assert(job->duration >= 0 && job->duration < NEVER);
    g_assert(job->replicas.count > 0 && job->extra_count >= 0);
}

void fuzz_target(const char *bytes, size_t size)
{
    g_autoptr(GPtrArray) lines = fuzz_strings();
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GPtrArray) fills = g_ptr_array_new();
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    FileHints hints = {columns, fills, units};
    const char *rest = take_hints(bytes, lines, &hints);

    g_autoptr(GPtrArray) warnings = fuzz_strings();
    g_autoptr(Catalog) catalog = catalog_create(fuzz_policy());
    g_autoptr(Cluster) cluster =
        node_file_read(fuzz_file("nodes", NODES, strlen(NODES)), NULL, catalog, warnings, NULL);
    g_assert(cluster);
    JobFile file = {fuzz_file("jobs", rest, size - (rest - bytes)), &hints, catalog, cluster};
    GError *error = NULL;
    g_autoptr(json_t) account = NULL;
    g_autoptr(Trace) trace = job_file_read(&file, &account, warnings, &error);
    if (fuzz_check(trace, &error))
        for (JobId id = 0; id < trace_job_count(trace); id++)
            check_job(trace_job(trace, id), catalog);
}
