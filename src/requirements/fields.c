#include "requirements/fields.h"

bool fields_check(const Value *value, const char *const *known, const char *owner,
                  Problems *problems)
{
    GError *error = NULL;
    g_autofree char *example = g_strdup_printf("a map with keys such as '%s'", known[0]);
    bool is_map = value_expect(value, VALUE_MAP, owner, example, &error);
    if (is_map)
        value_check_keys(value, known, owner, &error);
    problems_take(problems, &error);
    return is_map;
}

char *field_optional(const Value *map, const char *key, const char *owner, Problems *problems)
{
    const Value *value = value_get(map, key);
    if (value && !value->text)
        problems_add(problems->errors, value->path, value->line,
                     "%s: '%s' must be text; put quotes around it", owner, key);
    return g_strstrip(g_strdup(value && value->kind == VALUE_TEXT ? value->text : ""));
}

static int field_line(const Value *map, const char *key)
{
    const Value *value = value_get(map, key);
    return value ? value->line : map->line;
}

char *field_required(const Value *map, const char *key, const char *owner, Problems *problems)
{
    char *text = field_optional(map, key, owner, problems);
    if (!*text)
        problems_add(problems->flaws, map->path, field_line(map, key),
                     "%s: '%s' is empty; fill it in", owner, key);
    return text;
}

int field_word(const Value *map, const char *key, const Word *words, int count, const char *owner,
               Problems *problems)
{
    g_autofree char *text = field_optional(map, key, owner, problems);
    g_autoptr(GError) error = NULL;
    int word = word_parse(words, count, text, &error);
    if (word >= 0)
        return word;
    problems_add(problems->errors, map->path, field_line(map, key), "%s: %s: %s", owner, key,
                 error->message);
    return count - 1;
}

const Value *field_entries(const Value *map, const char *key, ValueKind kind, Problems *problems)
{
    static const Value NOTHING = {VALUE_EMPTY};
    const Value *value = value_get(map, key);
    GError *error = NULL;
    if (value && value_expect(value, kind, key, kind == VALUE_LIST ? "a list" : "a map", &error))
        return value;
    problems_take(problems, &error);
    return &NOTHING;
}
