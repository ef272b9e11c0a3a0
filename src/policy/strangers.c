#include "base/quantity.h"
#include "policy/setting.h"

static bool read_leftover(const Setting *setting, GError **error)
{
    return setting_expect(setting, VALUE_TEXT, "a size such as 1G", error) &&
           (quantity_parse_memory(setting->value->text, setting->field, error) ||
            setting_blame(setting, error));
}

static bool read_action(const Setting *setting, GError **error)
{
    static const char *const ACTIONS[] = {
        [STRANGERS_REPORT] = "report", [STRANGERS_WARN] = "warn", [STRANGERS_END] = "end", NULL};
    int choice = setting_choose(setting, ACTIONS, "report, warn or end", error);
    *(StrangerAction *)setting->field = (StrangerAction)MAX(choice, 0);
    return choice >= 0;
}

static bool read_warning(const Setting *setting, GError **error)
{
    return setting_read_span(setting, error) &&
           (*(Millis *)setting->field < NEVER ||
            value_fail(setting->value, error, "warning cannot be never; write then: warn"));
}

static bool read_system_users(const Setting *setting, GError **error)
{
    return setting_read_either(setting, "spare", "include", error);
}

bool setting_read_strangers(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"leftover", read_leftover, offsetof(StrangerRules, leftover_mib)},
        {"then", read_action, offsetof(StrangerRules, then)},
        {"warning", read_warning, offsetof(StrangerRules, warning)},
        {"system_users", read_system_users, offsetof(StrangerRules, includes_system_users)},
        {NULL},
    };
    return setting_read_section(setting, KEYS, error);
}
