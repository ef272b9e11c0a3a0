/* How the keys of a policy file are read. Each key is a row in a table, with the function that
 * reads it and the field that it goes to. */
#pragma once

#include "input/document.h"
#include "policy/policy.h"

/* A key and its value, and the field that they are read into. */
typedef struct {
    Policy *policy;
    const char *key;
    const Value *value;
    void *field;
} Setting;

enum {
    MOST_GPUS = 10000000
};

typedef struct {
    const char *name;
    bool (*read)(const Setting *setting, GError **error);
    size_t offset; /* of the field */
} Key;

/* A map with some of these keys, which end with an empty one. */
bool setting_read_section(const Setting *section, const Key *keys, GError **error);

bool setting_expect(const Setting *setting, ValueKind kind, const char *example, GError **error);
/* Puts the place and the key before an error that is already set, and returns false. */
bool setting_blame(const Setting *setting, GError **error);
bool setting_check_name(const Value *name, const char *what, GError **error);

/* Both into Millis. */
bool setting_read_span(const Setting *setting, GError **error);
bool setting_read_moment(const Setting *setting, GError **error);
/* The name of a team, into a TeamId. */
bool setting_read_team(const Setting *setting, GError **error);
/* The index of one of `words`, which end with NULL; or -1. */
int setting_choose(const Setting *setting, const char *const *words, const char *example,
                   GError **error);
/* One of two words, into a bool that is true for the second. */
bool setting_read_either(const Setting *setting, const char *first, const char *second,
                         GError **error);
/* Fails at the first of these keys, which end with NULL, that a section lacks. */
bool setting_require(const Setting *section, const char *const *keys, const char *example,
                     GError **error);
/* A list of names, or one by itself, into a GStrv. */
bool setting_read_names(const Setting *setting, GError **error);

/* A number, or one for each model, into a GArray of PolicyAmount. */
typedef bool (*AmountParser)(const char *text, PolicyAmount *amount, GError **error);
bool setting_read_per_model(const Setting *setting, const char *example, AmountParser parse,
                            GError **error);

/* In read_teams.c. The last is setting_read_per_model() for numbers of GPUs. */
bool setting_read_teams(const Setting *setting, GError **error);
bool setting_read_each_user(const Setting *setting, GError **error);
bool setting_read_gpus(const Setting *setting, GError **error);

/* The sections that are about hardware, in read_hardware.c. */
bool setting_read_pools(const Setting *setting, GError **error);
bool setting_read_drains(const Setting *setting, GError **error);
bool setting_read_topology(const Setting *setting, GError **error);

/* In read_webhooks.c. */
bool setting_read_webhooks(const Setting *setting, GError **error);

/* Those for the records, in read_accounts.c. */
bool setting_read_prices(const Setting *setting, GError **error);
bool setting_read_audit(const Setting *setting, GError **error);

/* Those that follow the calendar, in read_calendar.c. */
bool setting_read_timezone(const Setting *setting, GError **error);
bool setting_read_budget(const Setting *setting, GError **error);
bool setting_read_bookings(const Setting *setting, GError **error);

/* Into IdleRules, in idle.c. */
bool setting_read_idle(const Setting *setting, GError **error);
/* Into StrangerRules, in strangers.c. */
bool setting_read_strangers(const Setting *setting, GError **error);
