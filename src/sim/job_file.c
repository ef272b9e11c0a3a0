/* A job that this cluster can't run is no error here: the run rejects it. */
#include "sim/job_file.h"

#include <inttypes.h>
#include <string.h>

#include "input/file.h"
#include "policy/terms.h"
#include "policy/words.h"
#include "sim/job_fields.h"
#include "sim/job_shape.h"
#include "sim/job_times.h"

enum {
    MOST_MIB = 1024,
    MOST_TEAMS_NAMED = 30,
};

static const Remark STEP = {"step", "steps, whose GPUs are counted with their job", true};
static const Remark REPEAT = {"repeated", "runs that an earlier row has too", true};
static const Remark RERUN = {"same-id",
                             "further runs under one id; each is a job, named as in 19#2"};
static const Remark PART = {"heterogeneous",
                            "parts of heterogeneous jobs; each is a job that starts by itself"};
static const Remark OTHER_TEAM = {"other-team", "jobs that --other-teams has given a team"};

typedef struct {
    const JobFile *file;
    Records *records;
    Trace *trace;
    Tally *tally;
    int64_t rows;
    int64_t node_gpus;     /* of the largest */
    TeamId other_team;     /* or NO_ID */
    GHashTable *runs;      /* by id, submit and start: the JobId, plus 1 */
    GHashTable *id_uses;   /* how many jobs have had each id */
    GHashTable *strangers; /* the teams that the policy lacks */
    GError *first_stranger;
    int undated_line; /* the first whose submit can't be on the calendar; or 0 */
    bool has_gpus;
    bool has_users;
    bool has_submit_unit; /* in some row, or it has a date */
} Reading;

static void clear_reading(Reading *reading)
{
    records_destroy(reading->records);
    trace_destroy(reading->trace);
    tally_destroy(reading->tally);
    g_hash_table_unref(reading->runs);
    g_hash_table_unref(reading->id_uses);
    g_hash_table_unref(reading->strangers);
    g_clear_error(&reading->first_stranger);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, clear_reading)

static bool is_slurms(const Reading *reading)
{
    const Layout *layout = records_layout(reading->records);
    return layout && layout->separators;
}

/* Returns whether the row is to be skipped. The remark may be NULL. */
static bool note(Reading *reading, const Remark *remark)
{
    if (remark)
        tally_add(reading->tally, remark, sheet_line(records_sheet(reading->records)));
    return remark && remark->is_skipped;
}

/* ---- Whose job it is ---- */

/* NO_ID for a team that the policy lacks. Those are told together, once the file has been read. */
static TeamId find_team(Reading *reading, const Sheet *sheet)
{
    Catalog *catalog = reading->file->catalog;
    const char *name = sheet_text(sheet, TEAM);
    if (!records_have(reading->records, TEAM))
        return MAX(reading->other_team, 0);
    TeamId team = catalog_find_team(catalog, name, NULL);
    if (team != NO_ID)
        return team;
    if (policy_has_personal_teams(catalog_policy(catalog)) && *name &&
        g_str_equal(name, sheet_text(sheet, USER)))
        return catalog_add_team(catalog, name);
    if (reading->other_team != NO_ID) {
        note(reading, &OTHER_TEAM);
        return reading->other_team;
    }
    if (!reading->first_stranger) {
        catalog_find_team(catalog, name, &reading->first_stranger);
        sheet_blame(sheet, TEAM, &reading->first_stranger);
    }
    g_hash_table_add(reading->strangers, g_strdup(name));
    return NO_ID;
}

static bool check_teams(const Reading *reading, GError **error)
{
    guint count = g_hash_table_size(reading->strangers);
    if (!count)
        return true;
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(reading->strangers), (GCompareFunc)strcmp);
    g_autoptr(GString) all = g_string_new(NULL);
    const GList *name = names;
    for (int i = 0; count > 1 && name && i < MOST_TEAMS_NAMED; i++, name = name->next)
        g_string_append_printf(all, "%s%.40s", i ? ", " : "", (const char *)name->data);
    g_autofree char *others = count > 1 ? g_strdup_printf("It lacks %u of the file's teams: %s%s. ",
                                                          count, all->str, name ? ", ..." : "")
                                        : g_strdup("");
    const char *first = reading->first_stranger->message;
    return error_set(error, ERROR_INPUT, "%s%s %s--other-teams TEAM gives such jobs to one team",
                     first, g_str_has_suffix(first, "?") ? "" : ".", others);
}

static bool read_standing(Sheet *sheet, Catalog *catalog, TraceJob *job, GError **error)
{
    job->user = catalog_user(catalog, sheet_text(sheet, USER));
    Terms usual = terms_default(catalog_team(catalog, job->team));
    job->class = usual.class;
    job->time_limit = usual.time_limit;
    const char *priority = sheet_text(sheet, PRIORITY);
    if (*priority &&
        !policy_parse_priority(catalog_policy(catalog), priority, &job->priority, error))
        return sheet_blame(sheet, PRIORITY, error);
    const char *class = sheet_text(sheet, CLASS);
    return !*class || words_parse_class(class, &job->class, error) ||
           sheet_blame(sheet, CLASS, error);
}

/* ---- A row ---- */

static bool read_topology(const Sheet *sheet, const Policy *policy, Topology *topology,
                          GError **error)
{
    bool is_required = *sheet_text(sheet, REQUIRE_TOPOLOGY);
    if (is_required && *sheet_text(sheet, PREFER_TOPOLOGY))
        return sheet_fail(sheet, PREFER_TOPOLOGY, error,
                          "a job can require a level or prefer one, but not both");
    size_t column = is_required ? REQUIRE_TOPOLOGY : PREFER_TOPOLOGY;
    if (!*sheet_text(sheet, column))
        return true;
    *topology = (Topology){is_required ? TOGETHER_REQUIRED : TOGETHER_PREFERRED,
                           policy_find_level(policy, sheet_text(sheet, column), error)};
    return topology->level != NO_ID || sheet_blame(sheet, column, error);
}

/* A spreadsheet saves step 123.0 as 123, but leaves it with no user. */
static bool is_step(const Reading *reading, const Sheet *sheet)
{
    const char *id = sheet_text(sheet, ID);
    return is_slurms(reading) && ((strpbrk(id, ".,") && !strchr(id, '[')) ||
                                  (reading->has_users && !*sheet_text(sheet, USER) &&
                                   g_hash_table_contains(reading->id_uses, id)));
}

/* Dumps of periods that overlap show a run twice, and the later one knows more of it. */
static bool is_repeat(Reading *reading, const Sheet *sheet, const TraceJob *job)
{
    if (!records_layout(reading->records) || !records_have(reading->records, ID))
        return false;
    g_autofree char *key = g_strdup_printf("%" PRId64 " %s %s", job->submit,
                                           sheet_text(sheet, START), sheet_text(sheet, ID));
    JobId known = (JobId)GPOINTER_TO_SIZE(g_hash_table_lookup(reading->runs, key));
    if (!known) {
        g_hash_table_insert(reading->runs, g_steal_pointer(&key),
                            GSIZE_TO_POINTER(trace_job_count(reading->trace) + 1));
        return false;
    }
    TraceJob *earlier = trace_edit_job(reading->trace, known - 1);
    if (job->duration > earlier->duration) {
        earlier->duration = job->duration;
        earlier->time_limit = job->time_limit;
    }
    return true;
}

static char *name_job(Reading *reading, const Sheet *sheet)
{
    if (!*sheet_text(sheet, ID))
        return g_strdup_printf("line-%d", sheet_line(sheet));
    const char *id = sheet_text(sheet, ID);
    if (records_are_ours(reading->records))
        return g_strdup(id);
    int uses = GPOINTER_TO_INT(g_hash_table_lookup(reading->id_uses, id)) + 1;
    g_hash_table_insert(reading->id_uses, g_strdup(id), GINT_TO_POINTER(uses));
    note(reading, uses > 1 ? &RERUN : NULL);
    note(reading, is_slurms(reading) && strchr(id, '+') ? &PART : NULL);
    return uses > 1 ? g_strdup_printf("%s#%d", id, uses) : g_strdup(id);
}

static void add_job(Reading *reading, const Sheet *sheet, TraceJob job, const RowShape *shape)
{
    Catalog *catalog = reading->file->catalog;
    g_autofree char *name = name_job(reading, sheet);
    job.name = name;
    job.models = trace_find_wish(reading->trace, catalog, shape->models, shape->wish);
    if (shape->wish.is_share)
        job.replicas.each.gpu_milli = job.models->share_milli;
    job.refusal = trace_find_refusal(reading->trace, catalog, &job);
    reading->has_gpus |= job.replicas.each.gpu_milli > 0;
    reading->has_users |= job.user != NO_ID;
    reading->has_submit_unit |= !records_lack_unit(reading->records, SUBMIT);
    if (job.submit < CALENDAR_FROM && !reading->undated_line)
        reading->undated_line = sheet_line(sheet);
    trace_add_job(reading->trace, job);
}

static bool read_row(Sheet *sheet, void *context, GError **error)
{
    Reading *reading = context;
    Records *records = reading->records;
    Catalog *catalog = reading->file->catalog;
    TraceJob job = {.max_wait = NEVER, .requeue = true};
    const Remark *of_times = NULL;
    g_auto(RowShape) shape = {0};
    reading->rows++;
    if (is_step(reading, sheet))
        return note(reading, &STEP);
    if (records_are_ours(records) && records_have(records, ID) &&
        (!records_need(records, ID, error) || !sheet_check_unique(sheet, ID, error)))
        return false;
    if (!times_read(records, &job, &of_times, error))
        return false;
    if (of_times && of_times->is_skipped)
        return note(reading, of_times);
    if (!shape_read(records, reading->node_gpus, &job, &shape, error) ||
        (records_have(records, TEAM) && reading->other_team == NO_ID &&
         !records_need(records, TEAM, error)))
        return false;
    if (shape.remark && shape.remark->is_skipped)
        return note(reading, shape.remark);
    job.team = find_team(reading, sheet);
    if (job.team == NO_ID)
        return true;
    if (!read_standing(sheet, catalog, &job, error) || !times_read_limit(records, &job, error) ||
        !read_topology(sheet, catalog_policy(catalog), &job.topology, error) ||
        !sheet_boolean(sheet, REQUEUE, &job.requeue, error))
        return false;
    if (is_repeat(reading, sheet, &job))
        return note(reading, &REPEAT);
    note(reading, of_times);
    note(reading, shape.remark);
    add_job(reading, sheet, job, &shape);
    return true;
}

/* ---- The whole file ---- */

static bool check_columns(const Reading *reading, GError **error)
{
    const Records *records = reading->records;
    const Catalog *catalog = reading->file->catalog;
    if (!records_have(records, GPUS) && !records_have(records, TOTAL_GPUS) &&
        !records_have(records, TRES) && !records_have(records, REQUESTED_TRES))
        return records_fail_missing(records, GPUS, "the GPUs", error);
    if (!records_have(records, SUBMIT))
        return records_fail_missing(records, SUBMIT, "when a job was submitted", error);
    if (!records_have(records, DURATION) &&
        !(records_have(records, START) && records_have(records, END)))
        return records_fail_missing(
            records, DURATION, "how long a job ran, nor for both its start and its end", error);
    /* Without ids, steps would count as jobs. */
    if (is_slurms(reading) && !records_have(records, ID))
        return records_fail_missing(records, ID, "the job's id", error);
    bool has_one_team =
        catalog_team_count(catalog) == 1 && !policy_has_personal_teams(catalog_policy(catalog));
    return records_have(records, TEAM) || has_one_team || reading->file->hints->other_teams ||
           records_fail_missing(records, TEAM, "the team", error);
}

/* A node's times have to be on the same clock as the jobs'. */
static bool check_calendar(const Reading *reading, GError **error)
{
    const JobFile *file = reading->file;
    if (reading->undated_line)
        return file_fail(error, file->path, reading->undated_line,
                         "this job's submit is a span of time, and others' are dates; give every "
                         "job a date");
    for (NodeId id = 0; id < cluster_node_count(file->cluster); id++) {
        const ClusterNode *node = cluster_node(file->cluster, id);
        if ((node->down_at && node->down_at < CALENDAR_FROM) || node->up_at < CALENDAR_FROM)
            return error_set(error, ERROR_INPUT,
                             "the jobs of %s have dates, so give node %.60s dates for down_at and "
                             "up_at too",
                             file->path, node->name);
    }
    return true;
}

static bool conclude(Reading *reading, GError **error)
{
    const char *path = reading->file->path;
    bool has_jobs = trace_job_count(reading->trace);
    if (!check_teams(reading, error))
        return false;
    if (!has_jobs && reading->rows) {
        g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
        tally_warn(reading->tally, path, causes);
        g_ptr_array_add(causes, NULL);
        g_autofree char *words = g_strjoinv("; ", (char **)causes->pdata);
        return error_set(error, ERROR_INPUT, "no job is left to replay: %s", words);
    }
    if (has_jobs && is_slurms(reading) && !reading->has_gpus)
        return error_set(error, ERROR_INPUT,
                         "%s: no job has a GPU. Slurm records them only while gres/gpu is among "
                         "the AccountingStorageTRES of slurm.conf",
                         path);
    const Layout *layout = records_layout(reading->records);
    if (layout && layout->has_dates && reading->undated_line &&
        !records_are_mapped(reading->records, SUBMIT))
        return file_fail(error, path, reading->undated_line,
                         "the job's submit time is neither a date nor seconds since 1970; write it "
                         "as in 2030-01-31 09:00:00");
    if (!has_jobs || (reading->undated_line && !records_have_dates(reading->records)))
        return true;
    trace_set_dated(reading->trace);
    return check_calendar(reading, error);
}

static bool are_submitted_within(const Trace *trace, int64_t first_second, int64_t last_second)
{
    for (JobId id = 0; id < trace_job_count(trace); id++) {
        int64_t second = trace_job(trace, id)->submit / SECOND_MS;
        if (second < first_second || second > last_second)
            return false;
    }
    return trace_job_count(trace);
}

/* A spreadsheet counts days from 1900, and some programs write 20300131. Round seconds around noon
 * are likely enough in a file written for us, so those pass with a warning. */
static bool check_numeric_dates(const Reading *reading, GPtrArray *warnings, GError **error)
{
    const Trace *trace = reading->trace;
    bool may_be_days = are_submitted_within(trace, 40000, 55000);
    if (reading->has_submit_unit ||
        !(may_be_days || are_submitted_within(trace, 20100101, 20501231)))
        return true;
    bool is_likely_seconds = may_be_days && records_are_ours(reading->records);
    for (JobId id = 0; id < trace_job_count(trace); id++)
        is_likely_seconds &= trace_job(trace, id)->submit % SECOND_MS == 0;
    g_autofree char *doubt = g_strdup_printf(
        "%s: the numbers for submit could all be dates; if they are, write them as in 2030-01-31 "
        "09:00:00, and if they are seconds, add --unit submit=s",
        reading->file->path);
    if (!is_likely_seconds)
        return error_set(error, ERROR_INPUT, "%s", doubt);
    g_ptr_array_add(warnings, g_strconcat(doubt, ". They are read as seconds", NULL));
    return true;
}

static json_t *describe(const Reading *reading)
{
    const Layout *layout = records_layout(reading->records);
    return json_pack("{ss sI sI so so}", "layout", layout ? layout->name : "gpuaas", "rows",
                     (json_int_t)reading->rows, "skipped_rows",
                     (json_int_t)tally_skipped(reading->tally), "skipped",
                     tally_json(reading->tally, true), "interpreted",
                     tally_json(reading->tally, false));
}

static GHashTable *create_names(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Trace *job_file_read(const JobFile *file, json_t **account, GPtrArray *warnings, GError **error)
{
    g_autofree char *text = file_read_text(file->path, MOST_MIB, error);
    if (!text)
        return NULL;
    g_auto(Reading)
        reading = {file,
                   records_open(file->path, text, &JOBS_TABLE, file->hints,
                                catalog_policy(file->catalog)->timezone, warnings, error),
                   trace_create(),
                   tally_create(),
                   .other_team = NO_ID,
                   .runs = create_names(),
                   .id_uses = create_names(),
                   .strangers = create_names()};
    if (!reading.records || !check_columns(&reading, error))
        return NULL;
    if (file->hints->other_teams) {
        reading.other_team = catalog_find_team(file->catalog, file->hints->other_teams, error);
        if (reading.other_team == NO_ID) {
            g_prefix_error(error, "--other-teams: ");
            return NULL;
        }
    }
    for (NodeId id = 0; id < cluster_node_count(file->cluster); id++)
        reading.node_gpus = MAX(reading.node_gpus, cluster_node(file->cluster, id)->gpus);
    if (!sheet_read(records_sheet(reading.records), read_row, &reading, error) ||
        !conclude(&reading, error) || !check_numeric_dates(&reading, warnings, error))
        return NULL;
    tally_warn(reading.tally, file->path, warnings);
    *account = describe(&reading);
    return g_steal_pointer(&reading.trace);
}
