/* Selectors as people type them. */
#include "kubemodel/selector.h"

#include <string.h>

#include "base/text.h"
#include "kubemodel/field.h"

static void skip_spaces(const char **rest)
{
    *rest += strspn(*rest, " \t");
}

static bool take(const char **rest, const char *symbol)
{
    skip_spaces(rest);
    bool found = g_str_has_prefix(*rest, symbol);
    if (found)
        *rest += strlen(symbol);
    return found;
}

/* A key or a value, which may be empty. The caller frees it. */
static char *take_word(const char **rest)
{
    skip_spaces(rest);
    const char *start = *rest;
    *rest += strspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./");
    return g_strndup(start, (gsize)(*rest - start));
}

static GArray *take_values(const char **rest, bool several)
{
    GArray *values = NULL;
    do {
        g_autofree char *value = take_word(rest);
        list_add_text(&values, value);
    } while (several && take(rest, ","));
    return values;
}

static bool take_test(const char **rest, const char *key, Selector *selector)
{
    static const struct {
        const char *symbol;
        SelectorOperator test;
        bool has_set;
    } tests[] = {
        {"==", SELECT_IN},
        {"=", SELECT_IN},
        {"!=", SELECT_NOT_IN},
        {">", SELECT_GREATER},
        {"<", SELECT_LESS},
        {"in", SELECT_IN, true},
        {"notin", SELECT_NOT_IN, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        if (!take(rest, tests[i].symbol))
            continue;
        if (tests[i].has_set && !take(rest, "("))
            return false;
        GArray *values = take_values(rest, tests[i].has_set);
        selector_require(selector, key, tests[i].test, values);
        if (tests[i].test == SELECT_GREATER || tests[i].test == SELECT_LESS)
            return g_ascii_string_to_signed(g_array_index(values, const char *, 0), 10, G_MININT64,
                                            G_MAXINT64, NULL, NULL);
        return !tests[i].has_set || take(rest, ")");
    }
    selector_require(selector, key, SELECT_EXISTS, NULL);
    return true;
}

static bool take_requirement(const char **rest, Selector *selector)
{
    bool negated = take(rest, "!");
    g_autofree char *key = take_word(rest);
    if (!*key)
        return false;
    if (negated)
        selector_require(selector, key, SELECT_ABSENT, NULL);
    return negated || take_test(rest, key, selector);
}

Selector *selector_parse(const char *text, GError **error)
{
    g_autoptr(Selector) selector = selector_create();
    const char *rest = text;
    skip_spaces(&rest);
    bool valid = !*rest || take_requirement(&rest, selector);
    while (valid && take(&rest, ","))
        valid = take_requirement(&rest, selector);
    if (valid && !*rest)
        return g_steal_pointer(&selector);
    g_autofree char *shown = text_printable(text);
    error_set(error, ERROR_INPUT,
              "'%s' is not a label selector (see character %td); write it like "
              "'pool=gpu,zone in (a,b),!spot'",
              shown, rest - text + 1);
    return NULL;
}
