#include "requirements/filter.h"

#include <string.h>

#include "base/text.h"

typedef struct {
    const char *noun;
    const char *(*name_of)(const void *row);
    bool (*is_alias)(const void *row, const char *word); /* or NULL */
    bool matches_part;                                   /* if nothing matches as a whole */
} Filter;

static const char *category_of(const void *row)
{
    return ((const Requirement *)row)->category->name;
}

static const char *keyword_of(const void *row)
{
    return KEYWORDS[((const Requirement *)row)->keyword].name;
}

static const char *number_of(const void *row)
{
    return ((const Requirement *)row)->number;
}

static const char *technology_of(const void *row)
{
    return ((const Technology *)row)->name;
}

static bool is_prefix_or_kind(const void *row, const char *word)
{
    const Requirement *requirement = row;
    g_autofree char *prefix = g_strndup(requirement->number, strcspn(requirement->number, "-"));
    return word_same(prefix, word) || word_same(KINDS[requirement->category->kind].name, word);
}

static const Filter FILTERS[FILTER_COUNT] = {
    [FILTER_CATEGORY] = {"category", category_of, is_prefix_or_kind, true},
    [FILTER_KEYWORD] = {"keyword", keyword_of},
    [FILTER_NUMBER] = {"requirement", number_of},
    [FILTER_TECHNOLOGY] = {"technology", technology_of, NULL, true},
};

static bool matches(const Filter *filter, const void *row, const char *word, bool in_part)
{
    if (!in_part)
        return word_same(filter->name_of(row), word) ||
               (filter->is_alias && filter->is_alias(row, word));
    g_autofree char *name = word_fold(filter->name_of(row));
    g_autofree char *part = word_fold(word);
    return filter->matches_part && *part && strstr(name, part);
}

static bool choose_matching(const Filter *filter, const GPtrArray *rows, const char *word,
                            GHashTable *chosen)
{
    bool found = false;
    for (int in_part = false; in_part <= true && !found; in_part++) {
        for (guint i = 0; i < rows->len; i++) {
            if (matches(filter, rows->pdata[i], word, in_part)) {
                g_hash_table_add(chosen, rows->pdata[i]);
                found = true;
            }
        }
    }
    return found;
}

static bool fail_unknown(const Filter *filter, const GPtrArray *rows, const char *word,
                         GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        const char *name = filter->name_of(rows->pdata[i]);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)name);
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *fix = text_suggest(word, (const char *const *)names->pdata);
    return error_set(error, ERROR_INPUT, "there is no %s '%.60s'; %s", filter->noun, word, fix);
}

/* A name may hold commas itself, so the whole word is tried first. */
static bool choose(const Filter *filter, const GPtrArray *rows, const char *word,
                   GHashTable *chosen, GError **error)
{
    if (choose_matching(filter, rows, word, chosen))
        return true;
    if (!strchr(word, ','))
        return fail_unknown(filter, rows, word, error);
    g_auto(GStrv) parts = g_strsplit(word, ",", -1);
    for (char **part = parts; *part; part++)
        if (!choose(filter, rows, g_strstrip(*part), chosen, error))
            return false;
    return true;
}

/* Words are looked up in `all`, so that one filter doesn't make another's word unknown. */
static bool narrow(const Filter *filter, const GPtrArray *words, const GPtrArray *all,
                   GPtrArray *rows, GError **error)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < words->len; i++)
        if (!choose(filter, all, words->pdata[i], chosen, error))
            return false;
    for (guint i = rows->len; words->len && i-- > 0;)
        if (!g_hash_table_contains(chosen, rows->pdata[i]))
            g_ptr_array_remove_index(rows, i);
    return true;
}

bool filter_apply(Comparison *comparison, GPtrArray *const words[FILTER_COUNT], GError **error)
{
    for (FilterKind kind = 0; kind < FILTER_COUNT; kind++) {
        bool of_columns = kind == FILTER_TECHNOLOGY;
        GPtrArray *rows = of_columns ? comparison->technologies : comparison->requirements;
        const GPtrArray *all = of_columns ? rows : comparison->contract->requirements;
        if (!narrow(&FILTERS[kind], words[kind], all, rows, error))
            return false;
    }
    return comparison->requirements->len ||
           error_set(error, ERROR_INPUT, "no requirement passes all of the filters; drop one");
}
