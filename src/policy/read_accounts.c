/* The sections of a policy that are about its records: prices, and the audit log. */
#include "base/quantity.h"
#include "policy/setting.h"

enum {
    MOST_PRICE = 1000000000
};

static bool parse_price(const char *text, PolicyAmount *price, GError **error)
{
    return quantity_parse_milli(text, MOST_PRICE, &price->gpu_milli, error);
}

static bool read_price_list(const Setting *setting, GError **error)
{
    return setting_read_per_model(
        setting, "the price of a GPU-hour, or one for each model as in {H100: 2.5}", parse_price,
        error);
}

static bool read_currency(const Setting *setting, GError **error)
{
    if (!setting_expect(setting, VALUE_TEXT, "a name such as EUR", error) ||
        !setting_check_name(setting->value, "a currency", error))
        return false;
    *(char **)setting->field = g_strdup(setting->value->text);
    return true;
}

bool setting_read_prices(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"currency", read_currency, offsetof(PolicyPrices, currency)},
        {"guaranteed", read_price_list, offsetof(PolicyPrices, guaranteed)},
        {"borrowed", read_price_list, offsetof(PolicyPrices, borrowed)},
        {"idle", read_price_list, offsetof(PolicyPrices, idle)},
        {NULL},
    };
    return setting_read_section(setting, KEYS, error) &&
           setting_require(setting, (const char *[]){"currency", "guaranteed", NULL},
                           "{currency: EUR, guaranteed: {H100: 2.5}}", error);
}

/* A plain 400 would be seconds, and would wipe the log. */
static bool read_retention(const Setting *setting, GError **error)
{
    return setting_read_span(setting, error) &&
           (*(Millis *)setting->field >= DAY_MS ||
            value_fail(setting->value, error, "retention must be at least 1d, such as 400d"));
}

bool setting_read_audit(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"retention", read_retention, offsetof(Policy, audit_retention)},
        {NULL},
    };
    return setting_read_section(setting, KEYS, error);
}
