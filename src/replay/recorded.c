#include "replay/recorded.h"

#include <inttypes.h>

#include "base/order.h"
#include "policy/words.h"

static void clear_job(void *job)
{
    g_array_unref(((RecordedJob *)job)->runs);
    json_decref(((RecordedJob *)job)->gpus);
}

static void clear_value(void *value)
{
    json_decref(((RecordedValue *)value)->value);
}

static GArray *create_values(void)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(RecordedValue));
    g_array_set_clear_func(values, clear_value);
    return values;
}

Recorded *recorded_create(void)
{
    Recorded *recorded = g_new(Recorded, 1);
    *recorded = (Recorded){
        .jobs = g_array_new(FALSE, FALSE, sizeof(RecordedJob)),
        .policies = create_values(),
        .pauses = create_values(),
        .nodes = g_tree_new_full(name_compare, NULL, NULL, (GDestroyNotify)g_array_unref),
        .taken = g_tree_new_full(name_compare, NULL, NULL, (GDestroyNotify)g_array_unref),
        .arrangements = json_array(),
        .names = g_string_chunk_new(4096)};
    g_array_set_clear_func(recorded->jobs, clear_job);
    return recorded;
}

void recorded_destroy(Recorded *recorded)
{
    if (!recorded)
        return;
    g_array_unref(recorded->jobs);
    g_array_unref(recorded->policies);
    g_array_unref(recorded->pauses);
    g_tree_unref(recorded->nodes);
    g_tree_unref(recorded->taken);
    json_decref(recorded->arrangements);
    g_string_chunk_free(recorded->names);
    g_free(recorded);
}

static int64_t number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static const char *name(const Recorded *recorded, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? g_string_chunk_insert_const(recorded->names, text) : NULL;
}

Millis recorded_moment(const json_t *object, const char *key)
{
    return json_is_integer(json_object_get(object, key)) ? CLAMP(number(object, key), 0, NEVER)
                                                         : NEVER;
}

/* Where the clock was set back, a moment counts as the one before it. */
static GArray *read_runs(const json_t *list)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(RecordedRun));
    Millis latest = 0;
    for (size_t i = 0; i < json_array_size(list) && latest < NEVER; i++) {
        const json_t *item = json_array_get(list, i);
        RecordedRun run = {.from = MAX(recorded_moment(item, "from_ms"), latest)};
        run.notice = MAX(recorded_moment(item, "notice_ms"), run.from);
        run.until = latest = MAX(recorded_moment(item, "until_ms"), run.from);
        g_array_append_val(runs, run);
    }
    return runs;
}

static bool is_within(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

static bool read_request(const Recorded *recorded, const json_t *request, RecordedJob *job)
{
    Resources each = {number(request, "gpu_milli"), number(request, "cpu_milli"),
                      number(request, "memory_mib"), flag(request, "exclusive")};
    job->replicas = (PodSet){(int32_t)number(request, "replicas"), each};
    job->is_mixed = flag(request, "mixed");
    job->models = name(recorded, request, "models");
    job->gpu_memory_mib = number(request, "gpu_memory_mib");
    job->priority = (int32_t)number(request, "priority");
    job->time_limit = recorded_moment(request, "time_limit_ms");
    job->grace = recorded_moment(request, "grace_ms");
    job->requeue = flag(request, "requeue");
    job->never_preempts = flag(request, "never_preempts");
    job->topology = name(recorded, request, "topology");
    job->needs_topology = flag(request, "needs_topology");
    const char *class = name(recorded, request, "class");
    return class && words_parse_class(class, &job->class, NULL) &&
           is_within(job->replicas.count, 1, MOST_REPLICAS) &&
           is_within(each.gpu_milli, 0, UNLIMITED / MOST_REPLICAS) &&
           (each.gpu_milli < MILLI || each.gpu_milli % MILLI == 0) &&
           is_within(each.cpu_milli, 0, UNLIMITED) && is_within(each.memory_mib, 0, UNLIMITED);
}

static bool add_job(Recorded *recorded, json_t *item, GError **error)
{
    json_t *gpus = json_object_get(item, "gpus");
    const json_t *checkpoints = json_object_get(item, "checkpoints");
    RecordedJob job = {.id = number(item, "id"),
                       .part_of = number(item, "part_of"),
                       .team = name(recorded, item, "team"),
                       .user = name(recorded, item, "user"),
                       .namespace = name(recorded, item, "namespace"),
                       .is_interactive = flag(item, "interactive"),
                       .is_unmanaged = flag(item, "unmanaged"),
                       .has_checkpoints = json_is_object(checkpoints),
                       .was_idle = flag(item, "idled"),
                       .held_milli = number(item, "held_milli"),
                       .submitted_at = recorded_moment(item, "submitted_ms"),
                       .queued_at = recorded_moment(item, "queued_ms"),
                       .ended_at = recorded_moment(item, "ended_ms"),
                       .ending = name(recorded, item, "ending"),
                       .has_failed = flag(item, "failed"),
                       .lost_ms = number(item, "lost_ms"),
                       .checkpoint_count = number(checkpoints, "count"),
                       .last_checkpoint_at = recorded_moment(checkpoints, "last_ms"),
                       .runs = read_runs(json_object_get(item, "runs")),
                       .gpus = json_array_size(gpus) ? json_incref(gpus) : NULL};
    bool is_sound = read_request(recorded, json_object_get(item, "request"), &job) && job.team &&
                    job.user && job.lost_ms >= 0;
    g_array_append_val(recorded->jobs, job);
    return is_sound || error_set(error, ERROR_INPUT,
                                 "the ledger's record of job %" PRId64 " is damaged; restore the "
                                 "file from a backup, or choose a period without that job",
                                 job.id);
}

static GArray *find_values(Recorded *recorded, const char *subject, const char *node)
{
    if (g_strcmp0(subject, "policy") == 0)
        return recorded->policies;
    if (g_strcmp0(subject, "paused") == 0)
        return recorded->pauses;
    GTree *tree = g_strcmp0(subject, "node") == 0    ? recorded->nodes
                  : g_strcmp0(subject, "taken") == 0 ? recorded->taken
                                                     : NULL;
    if (tree && node && !g_tree_lookup(tree, node))
        g_tree_insert(tree, (char *)node, create_values());
    return tree && node ? g_tree_lookup(tree, node) : NULL;
}

static void add_change(Recorded *recorded, json_t *item)
{
    GArray *values =
        find_values(recorded, name(recorded, item, "subject"), name(recorded, item, "name"));
    if (!values)
        return;
    RecordedValue value = {MAX(recorded_moment(item, "since_ms"), recorded->period.from),
                           json_incref(json_object_get(item, "value"))};
    g_array_append_val(values, value);
}

bool recorded_add_page(Recorded *recorded, json_t *page, GError **error)
{
    recorded->period =
        (Period){recorded_moment(page, "from_ms"), recorded_moment(page, "until_ms")};
    json_array_extend(recorded->arrangements, json_object_get(page, "arrangements"));
    const json_t *changes = json_object_get(page, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++)
        add_change(recorded, json_array_get(changes, i));
    const json_t *jobs = json_object_get(page, "jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!add_job(recorded, json_array_get(jobs, i), error))
            return false;
    return true;
}

json_t *recorded_value_at(const GArray *values, Millis at)
{
    guint low = 0;
    for (guint high = values ? values->len : 0; low < high;) {
        guint middle = (low + high) / 2;
        if (g_array_index(values, RecordedValue, middle).from <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? g_array_index(values, RecordedValue, low - 1).value : NULL;
}

void recorded_add_moments(GArray *moments, const GArray *values)
{
    for (guint i = 0; values && i < values->len; i++)
        g_array_append_val(moments, g_array_index(values, RecordedValue, i).from);
}

Policy *recorded_parse_policy(const json_t *value, GError **error)
{
    const char *path = json_string_value(json_object_get(value, "path"));
    const char *text = json_string_value(json_object_get(value, "text"));
    Policy *policy = path && text ? policy_parse(path, text, error) : policy_default();
    if (!policy)
        g_prefix_error(error, "a policy in the ledger cannot be read: ");
    return policy;
}

bool recorded_is_watched(const Recorded *recorded)
{
    for (guint i = 0; i < recorded->jobs->len; i++)
        if (!g_array_index(recorded->jobs, RecordedJob, i).is_unmanaged)
            return false;
    return recorded->jobs->len;
}
