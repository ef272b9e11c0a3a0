#include "service/submission.h"

#include <string.h>

#include "base/quantity.h"
#include "base/text.h"
#include "policy/terms.h"
#include "policy/words.h"

enum {
    MOST_NAME_BYTES = 200
};

static bool read_label(const char *text, char **label, GError **error)
{
    if (!*text || strlen(text) > MOST_NAME_BYTES)
        return error_set(error, ERROR_INPUT, "give from 1 to %d bytes of text", MOST_NAME_BYTES);
    *label = g_strdup(text);
    return true;
}

static bool read_flag(const char *text, bool *flag, GError **error)
{
    *flag = g_str_equal(text, "true");
    return *flag || g_str_equal(text, "false") ||
           error_set(error, ERROR_INPUT, "'%.40s' is neither true nor false", text);
}

static bool read_gpus(const char *text, int64_t *milli, GError **error)
{
    /* Too many is for the scheduler to say, which knows how many there are. */
    if (!quantity_parse_milli(text, UNLIMITED - 1, milli, NULL) ||
        (*milli > MILLI && *milli % MILLI))
        return error_set(error, ERROR_INPUT,
                         "'%.40s' is not a number of GPUs; give a whole number such as 2, or a "
                         "fraction of one GPU such as 0.25",
                         text);
    return true;
}

static bool read_priority(const char *text, const Policy *policy, int32_t *priority, GError **error)
{
    if (!policy->path && !g_str_equal(text, "0"))
        return error_set(error, ERROR_INPUT,
                         "the service has no policy, so jobs have no priorities; leave it out");
    return policy_parse_priority(policy, text, priority, error);
}

static bool read_time_limit(const char *text, Millis *limit, GError **error)
{
    return quantity_parse_duration(text, limit, error) &&
           (*limit > 0 || error_set(error, ERROR_INPUT, "give more than 0, or leave it out"));
}

enum {
    TEAM,
    NAME,
    MODEL,
    GPUS,
    GPU_MEMORY,
    CLASS,
    PRIORITY,
    TIME_LIMIT,
    ATTACHED,
    RETRY,
    FIELD_COUNT
};

static const char *const FIELDS[FIELD_COUNT] = {
    [TEAM] = "team",
    [NAME] = "name",
    [MODEL] = "model",
    [GPUS] = "gpus",
    [GPU_MEMORY] = "gpu_memory",
    [CLASS] = "class",
    [PRIORITY] = "priority",
    [TIME_LIMIT] = "time_limit",
    [ATTACHED] = "attached",
    [RETRY] = "retry",
};

static bool read_field(int field, const char *text, const Policy *policy, Record *record,
                       GError **error)
{
    switch (field) {
    case TEAM:
        return read_label(text, &record->team, error);
    case NAME:
        return read_label(text, &record->name, error);
    case MODEL:
        return read_label(text, &record->models, error);
    case GPUS:
        return read_gpus(text, &record->gpu_milli, error);
    case GPU_MEMORY:
        return quantity_parse_memory(text, &record->gpu_memory_mib, error);
    case CLASS:
        return words_parse_class(text, &record->class, error);
    case PRIORITY:
        return read_priority(text, policy, &record->priority, error);
    case TIME_LIMIT:
        return read_time_limit(text, &record->time_limit, error);
    case ATTACHED:
        return read_flag(text, &record->attached, error);
    default:
        return read_flag(text, &record->retry, error);
    }
}

/* NULL for a field that is absent or null. */
static char *as_text(const json_t *value, GError **error)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_number(value) || json_is_boolean(value))
        return json_dumps(value, JSON_OUTPUT_FLAGS | JSON_ENCODE_ANY);
    if (value && !json_is_null(value))
        error_set(error, ERROR_INPUT, "give one value, not a list or an object");
    return NULL;
}

static bool read_fields(const json_t *body, const Policy *policy, Record *record, GError **error)
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        GError *fault = NULL;
        g_autofree char *text = as_text(json_object_get(body, FIELDS[field]), &fault);
        if (text)
            read_field(field, text, policy, record, &fault);
        if (fault) {
            g_propagate_prefixed_error(error, fault, "%s: ", FIELDS[field]);
            return false;
        }
    }
    return true;
}

static bool refuse_unknown(const json_t *body, const char *const *other_fields, GError **error)
{
    size_t other_count = g_strv_length((char **)other_fields);
    g_autofree const char **known = g_new0(const char *, FIELD_COUNT + other_count + 1);
    memcpy(known, FIELDS, sizeof FIELDS);
    memcpy(known + FIELD_COUNT, other_fields, other_count * sizeof *known);
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)body, key, value) {
        if (!g_strv_contains(known, key)) {
            g_autofree char *suggestion = text_suggest(key, known);
            return error_set(error, ERROR_INPUT, "unknown field '%.40s'; %s", key, suggestion);
        }
    }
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

Record *submission_read(const json_t *body, const char *const *other_fields, const Caller *caller,
                        const Policy *policy, Membership is_member, GError **error)
{
    g_autoptr(Record) record = record_create();
    record->user = g_strdup(caller->user);
    record->gpu_milli = MILLI;
    record->retry = true;
    if (!refuse_unknown(body, other_fields, error) || !read_fields(body, policy, record, error))
        return NULL;
    g_autofree char *wanted = record->team;
    record->team = access_choose_team(caller, policy, is_member, wanted, error);
    return record->team && settle_terms(body, policy, record, error) ? g_steal_pointer(&record)
                                                                     : NULL;
}
