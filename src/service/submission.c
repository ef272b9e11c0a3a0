#include "service/submission.h"

#include <string.h>

#include "base/quantity.h"
#include "policy/terms.h"
#include "policy/words.h"
#include "service/batch_hold.h"
#include "service/dependencies.h"
#include "service/notice_signal.h"
#include "service/request.h"
#include "service/team_choice.h"

enum {
    MOST_PROCESSES = 1024,
    LEAST_CPU_MILLI = 10,  /* the kernel's smallest quota */
    LEAST_MEMORY_MIB = 16, /* with less, the command might not even begin */
};

typedef struct {
    const Catalog *catalog;
    Record *record;
    int64_t share_mib; /* if GPUs were asked for by memory */
    bool is_held;
    char *after; /* read once the team is known */
} Submission;

static void submission_clear(Submission *submission)
{
    g_free(submission->after);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Submission, submission_clear)

static bool read_gpus(const char *text, Submission *submission, GError **error)
{
    int64_t *milli = &submission->record->gpu_milli;
    /* Too many is for the scheduler to say, which knows how many there are. */
    bool is_valid = quantity_parse_milli(text, UNLIMITED - 1, milli, NULL)
                        ? *milli <= MILLI || *milli % MILLI == 0
                        : strpbrk(text, "GgMm") &&
                              quantity_parse_memory(text, &submission->share_mib, NULL) &&
                              submission->share_mib;
    return is_valid ||
           error_set(error, ERROR_INPUT,
                     "'%.40s' is not a number of GPUs; give a whole number such as 2, or a "
                     "fraction of one GPU such as 0.25 or 10G",
                     text);
}

static bool read_cpus(const char *text, int64_t *milli, GError **error)
{
    return (quantity_parse_milli(text, UNLIMITED - 1, milli, NULL) && *milli >= LEAST_CPU_MILLI) ||
           error_set(error, ERROR_INPUT,
                     "'%.40s' is not a number of CPUs; give %s or more, such as 4 or 0.5", text,
                     quantity_milli(LEAST_CPU_MILLI).text);
}

static bool read_memory(const char *text, int64_t *mib, GError **error)
{
    return quantity_parse_memory(text, mib, error) &&
           (*mib >= LEAST_MEMORY_MIB ||
            error_set(error, ERROR_INPUT,
                      "'%.40s' is too little to run in; give %dM or more, such as 32G", text,
                      LEAST_MEMORY_MIB));
}

static bool read_replicas(const char *text, ReplicaRange *range, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    int64_t least = 0;
    int64_t most = 0;
    if (!ends[0] || !quantity_parse_integer(ends[0], 1, MOST_PROCESSES, &least, NULL) ||
        !quantity_parse_integer(ends[1] ? ends[1] : ends[0], least, MOST_PROCESSES, &most, NULL))
        return error_set(error, ERROR_INPUT,
                         "'%.40s' is neither a number from 1 to %d nor a range of them such as 2-4",
                         text, MOST_PROCESSES);
    *range = (ReplicaRange){(int32_t)least, (int32_t)most};
    return true;
}

static bool read_priority(const char *text, const Policy *policy, int32_t *priority, GError **error)
{
    if (!policy->path && !g_str_equal(text, "0"))
        return error_set(error, ERROR_INPUT,
                         "the service has no policy, so jobs have no priorities; leave it out");
    return policy_parse_priority(policy, text, priority, error);
}

enum {
    TEAM,
    NAME,
    MODEL,
    GPUS,
    GPU_MEMORY,
    CPUS,
    MEMORY,
    CLASS,
    PRIORITY,
    TIME_LIMIT,
    ATTACHED,
    RETRY,
    GRACE,
    EXCLUSIVE,
    REPLICAS,
    SIGNAL,
    HOLD,
    AFTER,
    REGARDLESS,
    FIELD_COUNT
};

static const char *const FIELDS[FIELD_COUNT + 1] = {
    [TEAM] = "team",
    [NAME] = "name",
    [MODEL] = "model",
    [GPUS] = "gpus",
    [GPU_MEMORY] = "gpu_memory",
    [CPUS] = "cpus",
    [MEMORY] = "memory",
    [CLASS] = "class",
    [PRIORITY] = "priority",
    [TIME_LIMIT] = "time_limit",
    [ATTACHED] = "attached",
    [RETRY] = "retry",
    [GRACE] = "grace",
    [EXCLUSIVE] = "exclusive",
    [REPLICAS] = "replicas",
    [SIGNAL] = "signal",
    [HOLD] = "hold",
    [AFTER] = "after",
    [REGARDLESS] = "regardless",
};

static bool read_field(void *context, int field, const char *text, GError **error)
{
    Submission *submission = context;
    const Policy *policy = catalog_policy(submission->catalog);
    Record *record = submission->record;
    switch (field) {
    case TEAM:
        return request_read_label(text, &record->team, error);
    case NAME:
        return request_read_label(text, &record->name, error);
    case MODEL:
        return request_read_label(text, &record->models, error);
    case GPUS:
        return read_gpus(text, submission, error);
    case GPU_MEMORY:
        return quantity_parse_memory(text, &record->gpu_memory_mib, error);
    case CPUS:
        return read_cpus(text, &record->cpu_milli, error);
    case MEMORY:
        return read_memory(text, &record->memory_mib, error);
    case CLASS:
        return words_parse_class(text, &record->class, error);
    case PRIORITY:
        return read_priority(text, policy, &record->priority, error);
    case TIME_LIMIT:
        return request_read_duration(text, &record->time_limit, error);
    case ATTACHED:
        return request_read_flag(text, &record->attached, error);
    case GRACE:
        return request_read_duration(text, &record->grace, error) &&
               terms_check_grace(policy, record->grace, error);
    case EXCLUSIVE:
        return request_read_flag(text, &record->exclusive, error);
    case SIGNAL:
        return notice_signal_parse(text, &record->batch.notice_signal, error);
    case HOLD:
        return request_read_flag(text, &submission->is_held, error);
    case AFTER:
        submission->after = g_strdup(text);
        return true;
    case REGARDLESS:
        return request_read_flag(text, &record->batch.regardless, error);
    case REPLICAS:
        return read_replicas(text, &record->range, error);
    default:
        return request_read_flag(text, &record->retry, error);
    }
}

static bool settle_share(const Submission *submission, GError **error)
{
    Record *record = submission->record;
    if (!submission->share_mib)
        return true;
    if (record->gpu_memory_mib)
        return error_set(error, ERROR_INPUT,
                         "a share by memory already keeps the job off smaller GPUs; leave out "
                         "--gpu-memory, or choose with --model");
    record->gpu_memory_mib = submission->share_mib;
    g_autoptr(GArray) pools = catalog_choose_share(
        submission->catalog, record->models, submission->share_mib, &record->gpu_milli, error);
    return pools != NULL;
}

static bool settle_replicas(Record *record, GError **error)
{
    if (record->exclusive && !record->gpu_milli)
        return error_set(error, ERROR_INPUT,
                         "an exclusive job is charged for the GPUs that it keeps from others; ask "
                         "for --gpus 1 or more");
    if (record->range.most == 1)
        return true;
    if (record->attached)
        return error_set(error, ERROR_INPUT,
                         "replicas cannot share a terminal; use 'gpuaas submit'");
    if (record->exclusive)
        return error_set(
            error, ERROR_INPUT,
            "an exclusive replica needs the server to itself, so there can be only one");
    if (record->gpu_milli > MOST_GPUS_PER_NODE * MILLI)
        return error_set(error, ERROR_INPUT, "no node has %s; lower --gpus",
                         words_gpus(record->gpu_milli).text);
    record->gpu_milli *= record->range.least;
    return true;
}

static bool settle_terms(const json_t *body, const Policy *policy, Record *record, GError **error)
{
    const PolicyTeam *team = terms_team(policy, record->team);
    if (!json_is_string(json_object_get(body, FIELDS[CLASS])))
        record->class = terms_default(team).class;
    if (record->time_limit == NEVER)
        record->time_limit = terms_default(team).time_limit;
    return terms_check(team, (Terms){record->class, record->priority, record->time_limit}, error);
}

static bool settle_hold(const Submission *submission, const Caller *caller, GError **error)
{
    Record *record = submission->record;
    if (record->batch.regardless && !submission->after)
        return error_set(error, ERROR_INPUT,
                         "--regardless is about the jobs in --after; name some");
    if (submission->after && !dependencies_read(submission->after, caller, record, error)) {
        g_prefix_error(error, "%s: ", FIELDS[AFTER]);
        return false;
    }
    if (submission->is_held)
        record->batch.held_by = g_strdup(caller->user);
    batch_hold_refresh(service_roster(caller->service), record);
    return true;
}

Record *submission_read(const json_t *body, const char *const *other_fields, const Caller *caller,
                        const Catalog *catalog, Membership is_member, GError **error)
{
    g_autoptr(Record) record = record_create();
    record->user = g_strdup(caller->user);
    record->gpu_milli = MILLI;
    record->retry = true;
    g_auto(Submission) submission = {catalog, record};
    if (!request_read(body, FIELDS, other_fields, read_field, &submission, error) ||
        !settle_share(&submission, error) || !settle_replicas(record, error))
        return NULL;
    const Policy *policy = catalog_policy(catalog);
    g_autofree char *wanted = record->team;
    record->team = team_choice_make(caller, policy, is_member, wanted, record->priority, error);
    return record->team && settle_terms(body, policy, record, error) &&
                   settle_hold(&submission, caller, error)
               ? g_steal_pointer(&record)
               : NULL;
}

static bool read_only_priority(void *submission, int field G_GNUC_UNUSED, const char *text,
                               GError **error)
{
    return read_field(submission, PRIORITY, text, error);
}

bool submission_read_priority(const json_t *body, const Catalog *catalog, Record *record,
                              GError **error)
{
    const char *const names[] = {FIELDS[PRIORITY], NULL};
    Submission submission = {catalog, record};
    if (!request_read(body, names, names + 1, read_only_priority, &submission, error))
        return false;
    const json_t *value = json_object_get(body, names[0]);
    if (!value || json_is_null(value))
        return error_set(error, ERROR_INPUT, "priority: give a number, or a name from the policy");
    /* Its other terms were accepted, even if the policy has changed since. */
    const PolicyTeam *team = terms_team(catalog_policy(catalog), record->team);
    Terms terms = terms_default(team);
    terms.priority = record->priority;
    return terms_check(team, terms, error);
}
