/* Reads `pools`, `drains` and `topology`. */
#include <string.h>

#include "base/quantity.h"
#include "policy/setting.h"

enum {
    MOST_LEVELS = 16,
    MOST_POOLS = 1000,
};

bool setting_read_pools(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"models", setting_read_names, offsetof(PolicyPool, models)},
        {"nodes", setting_read_names, offsetof(PolicyPool, nodes)},
        {NULL},
    };
    if (!setting_expect(setting, VALUE_MAP, "a map such as {fast: {models: [H100, H200]}}", error))
        return false;
    if (setting->value->count > MOST_POOLS)
        return value_fail(setting->value, error, "a policy can have at most %d pools", MOST_POOLS);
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
        {"from", setting_read_moment, offsetof(PolicyDrain, from)},
        {"until", setting_read_moment, offsetof(PolicyDrain, until)},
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

/* A level's name is also a column of the simulator's nodes file, so it is spelt as those are. */
bool setting_read_topology(const Setting *setting, GError **error)
{
    if (!setting_expect(setting, VALUE_MAP, "a map such as {rack: example.com/rack}", error))
        return false;
    for (size_t i = 0; i < setting->value->count; i++) {
        const Value *name = setting->value->entries[i].key;
        const Value *label = setting->value->entries[i].value;
        if (!g_regex_match_simple("^[a-z][a-z0-9_]{0,62}\\z", name->text, 0, 0))
            return value_fail(name, error,
                              "'%.40s' cannot name a level; use a word of a-z, 0-9 and _",
                              name->text);
        if (!value_expect(label, VALUE_TEXT, name->text, "the key of a node label", error))
            return false;
        if (!g_regex_match_simple("^([a-z0-9.-]{1,253}/)?[A-Za-z0-9][A-Za-z0-9_.-]{0,62}\\z",
                                  label->text, 0, 0))
            return value_fail(label, error,
                              "'%.60s' is not the key of a node label, such as example.com/%s",
                              label->text, name->text);
        policy_set_level(setting->policy, name->text, label->text);
        if (setting->policy->levels->len > MOST_LEVELS)
            return value_fail(name, error, "a topology can have at most %d levels", MOST_LEVELS);
    }
    return true;
}
