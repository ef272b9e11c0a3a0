/* Reads `pools` and `drains`. */
#include <string.h>

#include "base/quantity.h"
#include "policy/setting.h"

bool setting_read_pools(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"models", setting_read_names, offsetof(PolicyPool, models)},
        {"nodes", setting_read_names, offsetof(PolicyPool, nodes)},
        {NULL},
    };
    if (!setting_expect(setting, VALUE_MAP, "a map such as {fast: {models: [H100, H200]}}", error))
        return false;
    for (size_t i = 0; i < setting->value->count; i++) {
        const Entry *entry = &setting->value->entries[i];
        if (!setting_check_name(entry->key, "a pool", error))
            return false;
        if (strchr(entry->key->text, '|'))
            return value_fail(entry->key, error, "a pool's name cannot have a '|'");
        PolicyPool *pool = policy_add_pool(setting->policy, entry->key->text);
        pool->line = entry->key->line;
        g_autofree char *what = g_strdup_printf("pool '%s'", pool->name);
        if (!setting_read_section(&(Setting){setting->policy, what, entry->value, pool}, KEYS,
                                  error))
            return false;
        if (!*pool->models && !*pool->nodes)
            return value_fail(entry->key, error, "%s needs models, nodes or both", what);
    }
    return true;
}

/* Units are refused: "2h" would look like two hours from now, and mean a moment in 1970. */
static bool read_moment(const Setting *setting, GError **error)
{
    static const char EXAMPLE[] = "a time such as 2030-01-31T09:00:00Z";
    if (!setting_expect(setting, VALUE_TEXT, EXAMPLE, error))
        return false;
    const char *text = setting->value->text;
    int64_t seconds = 0;
    if (!quantity_parse_integer(text, 0, UNLIMITED / SECOND_MS, &seconds, NULL)) {
        g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
        if (!time)
            return value_fail(setting->value, error,
                              "%s must be %s, with seconds and a zone (or a number of seconds, for "
                              "the simulator), not '%.40s'",
                              setting->key, EXAMPLE, text);
        seconds = g_date_time_to_unix(time);
    }
    *(Millis *)setting->field = seconds * SECOND_MS;
    return true;
}

static bool read_gpu_indexes(const Setting *setting, GError **error)
{
    GArray *gpus = *(GArray **)setting->field;
    if (!setting_expect(setting, VALUE_LIST, "a list of indexes such as [0, 1]", error))
        return false;
    for (size_t i = 0; i < setting->value->count; i++) {
        const Value *item = setting->value->entries[i].value;
        int64_t index = 0;
        if (!value_expect(item, VALUE_TEXT, setting->key, "the index of a GPU", error))
            return false;
        if (!quantity_parse_integer(item->text, 0, MOST_GPUS_PER_NODE - 1, &index, error))
            return value_blame(item, setting->key, error);
        g_array_append_vals(gpus, &(int32_t){(int32_t)index}, 1);
    }
    return gpus->len ||
           value_fail(setting->value, error, "gpus is empty; leave it out to mean all");
}

bool setting_read_drains(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"nodes", setting_read_names, offsetof(PolicyDrain, nodes)},
        {"gpus", read_gpu_indexes, offsetof(PolicyDrain, gpus)},
        {"from", read_moment, offsetof(PolicyDrain, from)},
        {"until", read_moment, offsetof(PolicyDrain, until)},
        {NULL},
    };
    if (!setting_expect(setting, VALUE_LIST, "a list such as [{nodes: gpu-07}]", error))
        return false;
    for (size_t i = 0; i < setting->value->count; i++) {
        const Value *entry = setting->value->entries[i].value;
        PolicyDrain *drain = policy_add_drain(setting->policy);
        drain->line = entry->line;
        if (!setting_read_section(&(Setting){setting->policy, "a drain", entry, drain}, KEYS,
                                  error))
            return false;
        if (!*drain->nodes)
            return value_fail(entry, error, "a drain needs nodes; '*' means every one");
        if (drain->until <= drain->from)
            return value_fail(entry, error, "a drain's until must come after its from");
    }
    return true;
}
