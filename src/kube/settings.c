#include "kube/settings.h"

#include <string.h>

#include "kube/dialects.h"
#include "kube/member.h"
#include "policy/words.h"

enum {
    LONGEST_SETTING = 256,
};

typedef struct {
    const char *text;
    const Policy *policy;
    Settings *settings;
    const Declaration *declaration;
    const Declared *speaker;
} Given;

static bool read_team(const Given *given, GError **error G_GNUC_UNUSED)
{
    given->settings->team = given->text;
    return true;
}

static bool read_queue(const Given *given, GError **error G_GNUC_UNUSED)
{
    given->settings->queue = given->text;
    given->settings->queue_source = given->declaration->source;
    return true;
}

static bool read_unsupported(const Given *given, GError **error)
{
    return error_set(error, ERROR_INPUT, "%s", given->text);
}

static bool read_models(const Given *given, GError **error G_GNUC_UNUSED)
{
    given->settings->models = given->text;
    return true;
}

static bool read_class(const Given *given, GError **error)
{
    given->settings->has_class = words_parse_class(given->text, &given->settings->class, error);
    return given->settings->has_class;
}

static bool read_priority(const Given *given, GError **error)
{
    return policy_parse_priority(given->policy, given->text, &given->settings->priority, error);
}

static bool read_gpu_memory(const Given *given, GError **error)
{
    return quantity_parse_memory(given->text, &given->settings->gpu_memory_mib, error);
}

static bool read_span(const char *text, Millis *span, GError **error)
{
    Millis read = 0;
    if (!quantity_parse_duration(text, &read, error))
        return false;
    if (!read)
        return error_set(error, ERROR_INPUT, "give more than 0, or leave it out");
    *span = read;
    return true;
}

static bool read_time_limit(const Given *given, GError **error)
{
    return read_span(given->text, &given->settings->time_limit, error);
}

static bool read_grace(const Given *given, GError **error)
{
    return read_span(given->text, &given->settings->grace, error);
}

static bool read_flag(const char *text, bool *flag, GError **error)
{
    if (!g_str_equal(text, "true") && !g_str_equal(text, "false"))
        return error_set(error, ERROR_INPUT, "give \"true\" or \"false\", not '%.40s'", text);
    *flag = g_str_equal(text, "true");
    return true;
}

static bool read_requeue(const Given *given, GError **error)
{
    return read_flag(given->text, &given->settings->requeue, error);
}

static bool read_exclusive(const Given *given, GError **error)
{
    return read_flag(given->text, &given->settings->exclusive, error);
}

static bool read_level(const Given *given, Togetherness together, GError **error)
{
    if (given->settings->level)
        return error_set(error, ERROR_INPUT, "give this or gpuaas.io/require-topology, not both");
    if (policy_find_level(given->policy, given->text, error) == NO_ID)
        return false;
    given->settings->together = together;
    given->settings->level = given->text;
    return true;
}

static bool read_require_topology(const Given *given, GError **error)
{
    return read_level(given, TOGETHER_REQUIRED, error);
}

static bool read_prefer_topology(const Given *given, GError **error)
{
    return read_level(given, TOGETHER_PREFERRED, error);
}

/* Others name a level by its node label, and do so for single pods too. */
static bool read_node_label(const Given *given, Togetherness together, GError **error)
{
    Settings *settings = given->settings;
    if (settings->level || !given->speaker->gang)
        return true;
    for (guint i = 0; i < given->policy->levels->len; i++) {
        const PolicyLevel *level = policy_level(given->policy, (int32_t)i);
        if (g_str_equal(level->label, given->text)) {
            settings->together = together;
            settings->level = level->name;
            return true;
        }
    }
    return together == TOGETHER_PREFERRED ||
           error_set(error, ERROR_INPUT,
                     "no level has the node label '%.80s'; ask the admin to add it to the policy's "
                     "'topology'",
                     given->text);
}

static bool read_required_label(const Given *given, GError **error)
{
    return read_node_label(given, TOGETHER_REQUIRED, error);
}

static bool read_preferred_label(const Given *given, GError **error)
{
    return read_node_label(given, TOGETHER_PREFERRED, error);
}

static bool read_gang_size(const Given *given, GError **error)
{
    given->settings->size_is_exact = given->declaration->rank < RANK_OF_GROUP;
    if (given->declaration->rank == RANK_OF_OWNER)
        given->settings->gang_total = given->speaker->gang_total;
    return quantity_parse_integer(given->text, 1, MOST_REPLICAS, &given->settings->gang_size,
                                  error);
}

static bool read_gang_max(const Given *given, GError **error)
{
    Settings *settings = given->settings;
    if (given->declaration->rank >= RANK_OF_GROUP && settings->size_is_exact)
        return true;
    if (!quantity_parse_integer(given->text, 1, MOST_REPLICAS, &settings->gang_max, error))
        return false;
    return settings->gang_max >= settings->gang_size ||
           error_set(error, ERROR_INPUT, "give at least gpuaas.io/gang-size, which is %d",
                     (int)settings->gang_size);
}

typedef struct {
    const char *name;
    bool (*read)(const Given *given, GError **error);
} Key;

/* A key may depend on those before it. */
static const Key KEYS[] = {
    {SAYS_UNSUPPORTED, read_unsupported},
    {"team", read_team},
    {SAYS_QUEUE, read_queue},
    {"models", read_models},
    {"class", read_class},
    {"priority", read_priority},
    {"gpu-memory", read_gpu_memory},
    {"time-limit", read_time_limit},
    {"gang-size", read_gang_size},
    {"gang-max", read_gang_max},
    {"grace", read_grace},
    {"requeue", read_requeue},
    {"exclusive", read_exclusive},
    {"require-topology", read_require_topology},
    {"prefer-topology", read_prefer_topology},
    {SAYS_REQUIRED_LABEL, read_required_label},
    {SAYS_PREFERRED_LABEL, read_preferred_label},
};

/* Pods that came to us in different ways may count their owner's pods differently. */
static bool outranks(const Declaration *a, const Declaration *b)
{
    if (a->rank == RANK_OF_OWNER && b->rank == RANK_OF_OWNER)
        return g_ascii_strtoll(a->value, NULL, 0) > g_ascii_strtoll(b->value, NULL, 0);
    return a->rank < b->rank;
}

static void find_speaker(const Key *key, Given *given, const GPtrArray *members)
{
    for (guint i = 0; i < members->len; i++) {
        const Declaration *found = declared_find(member_declared_at(members, i), key->name);
        if (found && (!given->declaration || outranks(found, given->declaration))) {
            given->text = found->value;
            given->declaration = found;
            given->speaker = member_declared_at(members, i);
        }
    }
}

static bool read_key(const Key *key, const Given *given, const GPtrArray *members, GError **error)
{
    for (guint i = 0; i < members->len; i++) {
        const Declaration *other = declared_find(member_declared_at(members, i), key->name);
        if (!other || other->rank != given->declaration->rank)
            continue;
        if (other->rank == RANK_OF_OWNER && other->source != given->declaration->source)
            return error_set(error, ERROR_INPUT,
                             "%s has pods in the same gang; give their number in "
                             "gpuaas.io/gang-size",
                             other->source);
        if (other->rank != RANK_OF_OWNER && key->read != read_unsupported &&
            !g_str_equal(given->text, other->value))
            return error_set(error, ERROR_INPUT,
                             "the gang's pods say both '%.40s' and '%.40s'; make them agree",
                             given->text, other->value);
    }
    if (strlen(given->text) > LONGEST_SETTING)
        return error_set(error, ERROR_INPUT, "give at most %d bytes", LONGEST_SETTING);
    return key->read(given, error);
}

bool settings_read(Settings *settings, const GPtrArray *members, const Policy *policy,
                   GError **error)
{
    *settings = (Settings){.priority = -INT32_MAX, .time_limit = NEVER, .requeue = true};
    for (guint i = 0; i < members->len; i++)
        settings->priority = MAX(settings->priority, member_pod_at(members, i)->priority);
    bool is_valid = true;
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        GError **first = is_valid ? error : NULL;
        Given given = {NULL, policy, settings};
        find_speaker(&KEYS[i], &given, members);
        if (!given.declaration || read_key(&KEYS[i], &given, members, first))
            continue;
        g_prefix_error(first, "%s: ", given.declaration->source);
        is_valid = false;
    }
    return is_valid;
}
