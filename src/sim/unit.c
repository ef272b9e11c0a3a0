#include "sim/unit.h"

#include <string.h>

static const Unit UNITS[] = {
    {MEASURE_TIME, "ms", 1, " ms msec millis milliseconds "},
    {MEASURE_TIME, "s", SECOND_MS, " s sec seconds "},
    {MEASURE_TIME, "m", MINUTE_MS, " m min mins minutes "},
    {MEASURE_TIME, "h", HOUR_MS, " h hr hrs hours "},
    {MEASURE_TIME, "d", DAY_MS, " d days "},
    {MEASURE_MEMORY, "B", 1, " b bytes "},
    {MEASURE_MEMORY, "K", 1 << 10, " k kb kib "},
    {MEASURE_MEMORY, "M", 1 << 20, " m mb mib "},
    {MEASURE_MEMORY, "G", 1 << 30, " g gb gib "},
};

static const Unit *find_word(Measure measure, const char *word)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    g_autofree char *spaced = g_strconcat(" ", lower, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (UNITS[i].measure == measure && strstr(UNITS[i].words, spaced))
            return &UNITS[i];
    return NULL;
}

const Unit *unit_find(Measure measure, const char *name, GError **error)
{
    const Unit *unit = find_word(measure, name);
    if (!unit)
        error_set(error, ERROR_INPUT, "%s",
                  measure == MEASURE_TIME     ? "choose from ms, s, m, h, d"
                  : measure == MEASURE_MEMORY ? "choose from B, K, M, G"
                                              : "only times and memory have units");
    return unit;
}

/* A word also ends where a capital follows a small letter. */
const Unit *unit_suggested(Measure measure, const char *heading)
{
    for (const char *at = heading; *at;) {
        size_t length = 0;
        while (g_ascii_isalpha(at[length]) &&
               !(length > 2 && g_ascii_isupper(at[length]) && g_ascii_islower(at[length - 1])))
            length++;
        g_autofree char *word = g_strndup(at, length);
        const Unit *unit = find_word(measure, word);
        if (unit && unit->size != (measure == MEASURE_TIME ? SECOND_MS : 1 << 20))
            return unit;
        at += MAX(length, 1);
    }
    return NULL;
}
