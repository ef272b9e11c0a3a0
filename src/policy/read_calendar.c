/* Reads `timezone`, `bookings` and a team's `budget`. */
#include "base/quantity.h"
#include "policy/setting.h"

enum {
    MOST_GPU_HOURS = 1000000000,
    MOST_BOOKINGS = 1000,
};

/* GLib would also take a file's path, and "UTC+2", which it reads as two hours *behind* UTC. */
bool setting_read_timezone(const Setting *setting, GError **error)
{
    static const char NAME[] = "^([A-Za-z_]+(/[A-Za-z0-9_+-]+)*|[+-][0-9]{2}:[0-9]{2})\\z";
    if (!setting_expect(setting, VALUE_TEXT, "a name such as Europe/Berlin", error))
        return false;
    const char *name = setting->value->text;
    GTimeZone *zone =
        g_regex_match_simple(NAME, name, 0, 0) ? g_time_zone_new_identifier(name) : NULL;
    if (!zone)
        return value_fail(setting->value, error,
                          "this machine knows no timezone '%.60s'; give a name from tzdata such as "
                          "Europe/Berlin, or an offset such as +02:00",
                          name);
    g_time_zone_unref(setting->policy->timezone);
    setting->policy->timezone = zone;
    return true;
}

static bool read_gpu_hours(const Setting *setting, GError **error)
{
    int64_t *milli = setting->field;
    if (!setting_expect(setting, VALUE_TEXT, "a number", error))
        return false;
    if (!quantity_parse_milli(setting->value->text, MOST_GPU_HOURS, milli, error))
        return setting_blame(setting, error);
    return *milli || value_fail(setting->value, error,
                                "gpu_hours must be more than 0; to keep a team from borrowing at "
                                "all, give it a limit");
}

static bool read_per(const Setting *setting, GError **error)
{
    return setting_read_either(setting, "week", "month", error);
}

static bool read_then(const Setting *setting, GError **error)
{
    return setting_read_either(setting, "stop-borrowing", "stop-starting", error);
}

bool setting_read_budget(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"gpu_hours", read_gpu_hours, offsetof(PolicyBudget, gpu_hours_milli)},
        {"per", read_per, offsetof(PolicyBudget, is_monthly)},
        {"then", read_then, offsetof(PolicyBudget, stops_starting)},
        {NULL},
    };
    static const char *const REQUIRED[] = {"gpu_hours", "per", NULL};
    return setting_read_section(setting, KEYS, error) &&
           setting_require(setting, REQUIRED, "{gpu_hours: 500, per: week}", error);
}

static bool read_booked_gpus(const Setting *setting, GError **error)
{
    return setting_expect(setting, VALUE_TEXT, "a whole number", error) &&
           (quantity_parse_integer(setting->value->text, 1, MOST_GPUS, setting->field, error) ||
            setting_blame(setting, error));
}

static bool read_model(const Setting *setting, GError **error)
{
    *(const char **)setting->field = setting->value->text;
    return setting_check_name(setting->value, "a model", error);
}

static bool read_booking(Policy *policy, const Value *entry, GError **error)
{
    static const Key KEYS[] = {
        {"team", setting_read_team, offsetof(PolicyBooking, team)},
        {"gpus", read_booked_gpus, offsetof(PolicyBooking, gpus)},
        {"model", read_model, offsetof(PolicyBooking, model)},
        {"from", setting_read_moment, offsetof(PolicyBooking, from)},
        {"until", setting_read_moment, offsetof(PolicyBooking, until)},
        {NULL},
    };
    static const char *const REQUIRED[] = {"team", "gpus", "from", "until", NULL};
    PolicyBooking booking = {.line = entry->line};
    Setting section = {policy, "a booking", entry, &booking};
    if (!setting_read_section(&section, KEYS, error) ||
        !setting_require(&section, REQUIRED,
                         "{team: vision, gpus: 8, from: 2030-01-31T09:00:00Z, until: "
                         "2030-01-31T17:00:00Z}",
                         error))
        return false;
    if (booking.until <= booking.from)
        return value_fail(entry, error, "a booking's until must come after its from");
    policy_add_booking(policy, &booking);
    return true;
}

bool setting_read_bookings(const Setting *setting, GError **error)
{
    const Value *list = setting->value;
    if (!setting_expect(setting, VALUE_LIST, "a list such as [{team: vision, gpus: 8, ...}]",
                        error))
        return false;
    if (list->count > MOST_BOOKINGS)
        return value_fail(list, error, "a policy can have at most %d bookings; remove past ones",
                          MOST_BOOKINGS);
    for (size_t i = 0; i < list->count; i++)
        if (!read_booking(setting->policy, list->entries[i].value, error))
            return false;
    return true;
}
