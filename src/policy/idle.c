#include "policy/idle.h"

#include <string.h>

#include "base/quantity.h"
#include "policy/setting.h"

static const char *const ACTIONS[] = {
    [IDLE_REPORT] = "report", [IDLE_DEMOTE] = "demote", [IDLE_END] = "end", NULL};

const char *idle_action_name(IdleAction action)
{
    return ACTIONS[action];
}

static bool read_after(const Setting *setting, GError **error)
{
    return setting_read_span(setting, error) &&
           (*(Millis *)setting->field ||
            value_fail(setting->value, error,
                       "after must be more than 0; give a duration such as 1h, or never"));
}

static bool read_warning(const Setting *setting, GError **error)
{
    return setting_read_span(setting, error) &&
           (*(Millis *)setting->field < NEVER ||
            value_fail(setting->value, error,
                       "warning cannot be never; to do nothing but warn, write then: report"));
}

/* The sign is needed, since 0.05 could mean 5%. */
static bool read_below(const Setting *setting, GError **error)
{
    if (!setting_expect(setting, VALUE_TEXT, "a percentage such as 5%", error))
        return false;
    const char *text = setting->value->text;
    int64_t *milli = setting->field;
    g_autofree char *digits =
        g_str_has_suffix(text, "%") ? g_strchomp(g_strndup(text, strlen(text) - 1)) : NULL;
    return (digits && quantity_parse_milli(digits, 100, milli, NULL) && *milli > 0) ||
           value_fail(setting->value, error,
                      "below must be a percentage above 0%% and up to 100%%, such as 5%%, not "
                      "'%.40s'",
                      text);
}

static bool read_action(const Setting *setting, GError **error)
{
    int choice = setting_choose(setting, ACTIONS, "report, demote or end", error);
    *(IdleAction *)setting->field = (IdleAction)MAX(choice, 0);
    return choice >= 0;
}

static bool read_protected(const Setting *setting, GError **error)
{
    return setting_read_either(setting, "spare", "include", error);
}

bool setting_read_idle(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"after", read_after, offsetof(IdleRules, after)},
        {"below", read_below, offsetof(IdleRules, below_milli)},
        {"warning", read_warning, offsetof(IdleRules, warning)},
        {"then", read_action, offsetof(IdleRules, then)},
        {"protected", read_protected, offsetof(IdleRules, includes_protected)},
        {NULL},
    };
    return setting_read_section(setting, KEYS, error);
}
