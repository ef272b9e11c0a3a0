#include "policy/setting.h"

#include <string.h>

#include "base/quantity.h"
#include "base/text.h"

enum {
    LONGEST_NAME = 255
};

bool setting_read_section(const Setting *section, const Key *keys, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Key *key = keys; key->name; key++)
        g_ptr_array_add(names, (char *)key->name);
    g_ptr_array_add(names, NULL);
    g_autofree char *example = g_strdup_printf("a map with keys such as '%s'", keys->name);
    if (!value_expect(section->value, VALUE_MAP, section->key, example, error) ||
        !value_check_keys(section->value, (const char **)names->pdata, section->key, error))
        return false;
    for (const Key *key = keys; key->name; key++) {
        Setting setting = {section->policy, key->name, value_get(section->value, key->name),
                           (char *)section->field + key->offset};
        if (setting.value && !key->read(&setting, error))
            return false;
    }
    return true;
}

bool setting_expect(const Setting *setting, ValueKind kind, const char *example, GError **error)
{
    return value_expect(setting->value, kind, setting->key, example, error);
}

bool setting_blame(const Setting *setting, GError **error)
{
    return value_blame(setting->value, setting->key, error);
}

/* A comma is refused because `users: ana, ben` is one name to YAML. */
bool setting_check_name(const Value *name, const char *what, GError **error)
{
    if (!value_expect(name, VALUE_TEXT, what, "a name", error))
        return false;
    if (!*name->text || strlen(name->text) > LONGEST_NAME)
        return value_fail(name, error, "%s needs a name of 1 to %d bytes", what, LONGEST_NAME);
    if (strchr(name->text, ','))
        return value_fail(name, error,
                          "'%s' has a comma, which %s cannot; a list is written [a, b]", name->text,
                          what);
    return true;
}

bool setting_read_span(const Setting *setting, GError **error)
{
    if (!setting_expect(setting, VALUE_TEXT, "a duration such as 10m", error))
        return false;
    if (g_ascii_strcasecmp(setting->value->text, "never") == 0) {
        *(Millis *)setting->field = NEVER;
        return true;
    }
    return quantity_parse_duration(setting->value->text, setting->field, error) ||
           setting_blame(setting, error);
}

bool setting_read_moment(const Setting *setting, GError **error)
{
    return setting_expect(setting, VALUE_TEXT, "a time such as 2030-01-31T09:00:00Z", error) &&
           (quantity_parse_moment(setting->value->text, setting->field, error) ||
            setting_blame(setting, error));
}

bool setting_read_team(const Setting *setting, GError **error)
{
    TeamId *team = setting->field;
    if (!setting_expect(setting, VALUE_TEXT, "the name of a team", error))
        return false;
    *team = policy_find_team(setting->policy, setting->value->text, error);
    return *team != NO_ID || setting_blame(setting, error);
}

int setting_choose(const Setting *setting, const char *const *words, const char *example,
                   GError **error)
{
    if (!setting_expect(setting, VALUE_TEXT, example, error))
        return -1;
    const char *text = setting->value->text;
    for (int i = 0; words[i]; i++)
        if (g_str_equal(text, words[i]))
            return i;
    g_autofree char *suggestion = text_suggest(text, words);
    value_fail(setting->value, error, "%s cannot be '%.40s'; %s", setting->key, text, suggestion);
    return -1;
}

bool setting_read_either(const Setting *setting, const char *first, const char *second,
                         GError **error)
{
    g_autofree char *example = g_strdup_printf("%s or %s", first, second);
    int choice = setting_choose(setting, (const char *[]){first, second, NULL}, example, error);
    *(bool *)setting->field = choice == 1;
    return choice >= 0;
}

bool setting_require(const Setting *section, const char *const *keys, const char *example,
                     GError **error)
{
    for (; *keys; keys++)
        if (!value_get(section->value, *keys))
            return value_fail(section->value, error, "%s needs '%s', as in %s", section->key, *keys,
                              example);
    return true;
}

bool setting_read_names(const Setting *setting, GError **error)
{
    const Value *value = setting->value;
    bool single = value->kind == VALUE_TEXT;
    if (!single && !setting_expect(setting, VALUE_LIST, "a list such as [a, b]", error))
        return false;
    size_t count = single ? 1 : value->count;
    GStrv *names = setting->field;
    g_strfreev(*names);
    *names = g_new0(char *, count + 1);
    g_autofree char *what = g_strconcat("an entry of ", setting->key, NULL);
    for (size_t i = 0; i < count; i++) {
        const Value *name = single ? value : value->entries[i].value;
        if (!setting_check_name(name, what, error))
            return false;
        (*names)[i] = g_strdup(name->text);
    }
    return true;
}

static bool add_amount(const Setting *setting, const char *model, const Value *number,
                       const char *example, AmountParser parse, GError **error)
{
    PolicyAmount amount = {.line = number->line};
    if (!value_expect(number, VALUE_TEXT, setting->key, example, error))
        return false;
    if (!parse(number->text, &amount, error))
        return value_blame(number, setting->key, error);
    amount.model = g_strdup(model);
    g_array_append_val(*(GArray **)setting->field, amount);
    return true;
}

bool setting_read_per_model(const Setting *setting, const char *example, AmountParser parse,
                            GError **error)
{
    const Value *value = setting->value;
    if (value->kind != VALUE_MAP)
        return add_amount(setting, NULL, value, example, parse, error);
    for (size_t i = 0; i < value->count; i++) {
        const Entry *entry = &value->entries[i];
        if (!setting_check_name(entry->key, "a model", error) ||
            !add_amount(setting, entry->key->text, entry->value, example, parse, error))
            return false;
    }
    return true;
}
