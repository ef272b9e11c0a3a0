#include "sim/node_file.h"

#include <string.h>

#include "input/file.h"
#include "sim/node_list.h"
#include "sim/node_objects.h"
#include "sim/slurm.h"
#include "sim/tally.h"

#define SINFO_COMMAND "sinfo --Node --format '%N|%G|%c|%m'"
#define UNTYPED_MODEL "GPU"

enum {
    MOST_MIB = 1024,
    MOST_LISTED_HOSTS = 1000000, /* a few bytes can stand for many, and do so on every row */
};

enum {
    NAME,
    MODEL,
    GPUS,
    CPUS,
    MEMORY,
    GPU_MEMORY,
    DOWN_AT,
    UP_AT,
    CPU_MILLI,
    GRES,
    FIRST_LEVEL /* then a column for each level of the topology */
};

static const Field FIELDS[] = {
    [NAME] = {"name", .required = true},
    [MODEL] = {"model"},
    [GPUS] = {"gpus", .required = true},
    [CPUS] = {"cpus"},
    [MEMORY] = {"memory_mib"},
    [GPU_MEMORY] = {"gpu_memory_mib"},
    [DOWN_AT] = {"down_at", .is_moment = true},
    [UP_AT] = {"up_at", .is_moment = true},
    [CPU_MILLI] = {"cpu_milli", .is_foreign = true},
    [GRES] = {"gres", .is_foreign = true},
};

static const Alias OPENB[] = {{NAME, "sn"}, {GPUS, "gpu"}, {CPU_MILLI, "cpu_milli"}, {0}};
static const Alias SINFO[] = {
    {NAME, "NODELIST"}, {NAME, "HOSTNAMES"}, {GRES, "GRES"}, {MEMORY, "MEMORY"}, {0}};

static const Layout LAYOUTS[] = {
    {"openb", {"sn", "gpu"}, OPENB},
    {"sinfo",
     {"NODELIST HOSTNAMES"},
     SINFO,
     .separators = "| ",
     .remedy = "This makes a file with all that is needed: " SINFO_COMMAND},
};

static const Remark UNTYPED = {"untyped", "GPUs with no type; their model is " UNTYPED_MODEL};

typedef struct {
    Records *records;
    Cluster *cluster;
    Catalog *catalog;
    Tally *tally;
    GHashTable *seen; /* by host: what its first row said of it */
    size_t listed_hosts;
} Reading;

static bool read_gpus(const Records *records, GArray *groups, GError **error)
{
    Sheet *sheet = records_sheet(records);
    GpuGroup group = {sheet_text(sheet, MODEL)};
    if (!sheet_integer(sheet, GPUS, 0, MOST_GPUS_PER_NODE, &group.count, error) ||
        !records_memory(records, GPU_MEMORY, MOST_MEMORY_MIB, &group.memory_mib, error))
        return false;
    g_array_append_val(groups, group);
    return !group.count || (*group.model && !strchr(group.model, '|')) ||
           sheet_fail(sheet, MODEL, error, "a node with GPUs needs one model, such as H100");
}

/* Where one row of sinfo's stands for nodes that differ, it shows the least, and a plus. */
static bool check_exact(const Sheet *sheet, size_t field, GError **error)
{
    return !g_str_has_suffix(sheet_text(sheet, field), "+") ||
           sheet_fail(sheet, field, error,
                      "'%.40s' stands for nodes that differ; list each, with: %s",
                      sheet_text(sheet, field), SINFO_COMMAND);
}

static bool read_rest(Records *records, NodeEntry *entry, GError **error)
{
    Sheet *sheet = records_sheet(records);
    return check_exact(sheet, CPUS, error) && check_exact(sheet, MEMORY, error) &&
           sheet_milli(sheet, CPUS, MOST_CPUS, &entry->cpu_milli, error) &&
           sheet_integer(sheet, CPU_MILLI, 0, MOST_CPUS * MILLI, &entry->cpu_milli, error) &&
           records_memory(records, MEMORY, MOST_MEMORY_MIB, &entry->memory_mib, error) &&
           records_moment(records, DOWN_AT, &entry->down_at, error) &&
           records_moment(records, UP_AT, &entry->up_at, error) &&
           (entry->up_at == NEVER || entry->up_at > entry->down_at ||
            sheet_fail(sheet, UP_AT, error,
                       "a node can return only after it fails; give an earlier down_at (0 for a "
                       "node that joins later)"));
}

/* sinfo shows a node once for each partition that it is in. */
static bool add_host(Reading *reading, const Sheet *sheet, const NodeEntry *entry, GError **error)
{
    g_autofree char *said = g_strjoin("|", sheet_text(sheet, GRES), sheet_text(sheet, CPUS),
                                      sheet_text(sheet, MEMORY), NULL);
    const char *earlier = g_hash_table_lookup(reading->seen, entry->name);
    if (earlier)
        return g_str_equal(earlier, said) ||
               sheet_fail(sheet, NAME, error, "an earlier row gives %.60s other hardware; keep one",
                          entry->name);
    g_hash_table_insert(reading->seen, g_strdup(entry->name), g_steal_pointer(&said));
    return node_list_add(reading->cluster, reading->catalog, entry, error) ||
           sheet_blame(sheet, GRES, error);
}

static bool read_hosts(Reading *reading, Sheet *sheet, NodeEntry entry, GError **error)
{
    g_autoptr(GArray) gres = slurm_parse_gres(sheet_text(sheet, GRES), error);
    if (!gres)
        return sheet_blame(sheet, GRES, error);
    g_autoptr(GPtrArray) hosts = slurm_expand_hosts(sheet_text(sheet, NAME), error);
    if (!hosts)
        return sheet_blame(sheet, NAME, error);
    reading->listed_hosts += hosts->len;
    if (reading->listed_hosts > MOST_LISTED_HOSTS)
        return sheet_fail(sheet, NAME, error,
                          "the rows so far list over %d hosts; leave out those that repeat",
                          MOST_LISTED_HOSTS);
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(GpuGroup));
    for (guint i = 0; i < gres->len; i++) {
        const SlurmGpus *gpus = &g_array_index(gres, SlurmGpus, i);
        GpuGroup group = {*gpus->type ? gpus->type : UNTYPED_MODEL, .count = gpus->count};
        g_array_append_val(groups, group);
        if (!*gpus->type && gpus->count)
            tally_add(reading->tally, &UNTYPED, sheet_line(sheet));
    }
    entry.gpus = groups;
    for (guint i = 0; i < hosts->len; i++) {
        entry.name = hosts->pdata[i];
        if (!add_host(reading, sheet, &entry, error))
            return false;
    }
    return true;
}

static bool read_row(Sheet *sheet, void *context, GError **error)
{
    Reading *reading = context;
    Records *records = reading->records;
    size_t levels = catalog_policy(reading->catalog)->levels->len;
    g_autofree const char **domains = g_new(const char *, levels);
    for (size_t level = 0; level < levels; level++)
        domains[level] = sheet_text(sheet, FIRST_LEVEL + level);
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(GpuGroup));
    NodeEntry entry = {
        sheet_text(sheet, NAME), groups, UNLIMITED, UNLIMITED, NEVER, NEVER, domains};
    if (!records_need(records, NAME, error) || !read_rest(records, &entry, error))
        return false;
    if (records_have(records, GRES))
        return read_hosts(reading, sheet, entry, error);
    return records_need(records, GPUS, error) && sheet_check_unique(sheet, NAME, error) &&
           read_gpus(records, groups, error) &&
           (node_list_add(reading->cluster, reading->catalog, &entry, error) ||
            sheet_blame(sheet, MODEL, error));
}

static GArray *list_fields(const char *path, const Policy *policy, GError **error)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(Field));
    g_array_append_vals(fields, FIELDS, FIRST_LEVEL);
    for (size_t i = 0; i < FIRST_LEVEL; i++) {
        if (policy_find_level(policy, FIELDS[i].name, NULL) != NO_ID) {
            error_set(error, ERROR_INPUT,
                      "%s: the column '%s' cannot also be a level of the topology; rename the "
                      "level in the policy",
                      path, FIELDS[i].name);
            return NULL;
        }
    }
    for (int32_t level = 0; level < (int32_t)policy->levels->len; level++)
        g_array_append_vals(fields, &(Field){policy_level(policy, level)->name}, 1);
    return g_steal_pointer(&fields);
}

static bool read_table(const char *path, const char *text, const FileHints *hints, Reading reading,
                       GPtrArray *warnings, GError **error)
{
    const Policy *policy = catalog_policy(reading.catalog);
    g_autoptr(GArray) fields = list_fields(path, policy, error);
    if (!fields)
        return false;
    TableKind kind = {(const Field *)(void *)fields->data, fields->len, LAYOUTS,
                      G_N_ELEMENTS(LAYOUTS),
                      "What these print will do too: kubectl get nodes -o json, or " SINFO_COMMAND};
    FileHints of_dates = {.date_order = hints ? hints->date_order : 0,
                          .zone = hints ? hints->zone : NULL};
    g_autoptr(Records) records = reading.records =
        records_open(path, text, &kind, &of_dates, policy->timezone, warnings, error);
    if (!records)
        return false;
    if (!records_have(records, GPUS) && !records_have(records, GRES))
        return records_fail_missing(records, GPUS, "the GPUs", error);
    g_autoptr(Tally) tally = reading.tally = tally_create();
    g_autoptr(GHashTable) seen = reading.seen =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!sheet_read(records_sheet(records), read_row, &reading, error))
        return false;
    tally_warn(tally, path, warnings);
    return true;
}

static bool is_json(const char *text)
{
    text += strspn(text, " \t\n");
    if (*text == '[')
        text += 1 + strspn(text + 1, " \t\n");
    return *text == '{';
}

Cluster *node_file_read(const char *path, const FileHints *hints, Catalog *catalog,
                        GPtrArray *warnings, GError **error)
{
    g_autoptr(Cluster) cluster = cluster_create();
    g_autofree char *text = file_read_text(path, MOST_MIB, error);
    if (!text || !(is_json(text) ? node_objects_read(path, text, cluster, catalog, warnings, error)
                                 : read_table(path, text, hints, (Reading){NULL, cluster, catalog},
                                              warnings, error)))
        return NULL;
    if (!cluster_node_count(cluster)) {
        error_set(error, ERROR_INPUT, "%s has no nodes%s", path,
                  is_json(text) ? "" : "; add a row for each below the header");
        return NULL;
    }
    return g_steal_pointer(&cluster);
}
