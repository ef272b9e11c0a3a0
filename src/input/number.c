#include "input/number.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "−"

enum {
    LONGEST_NUMBER = 64,
    /* A spreadsheet shortens numbers of more digits than this by itself, as in 1.7E+09. */
    MOST_IMPLIED_DIGITS = 8,
};

/* A comma or a point marks thousands only if another separator shows that it does. */
static const char GROUPED[] =
    "^[-+]?[1-9]\\d{0,2}(?|([ '’\\x{a0}\\x{2009}\\x{202f}])\\d{3}(?:\\1\\d{3})*(?:[.,]\\d+)?"
    "|([.,])\\d{3}(?:(?:\\1\\d{3})+|(?:\\1\\d{3})*(?!\\1)[.,]\\d+))\\z";
static const char SCIENTIFIC[] = "^([-+]?)(\\d+)\\.?(\\d*)[eE]([-+]?\\d{1,2})\\z";

static GRegex *compile_once(GRegex **regex, const char *pattern)
{
    if (g_once_init_enter(regex))
        g_once_init_leave(regex, g_regex_new(pattern, G_REGEX_OPTIMIZE, 0, NULL));
    return *regex;
}

static bool remove_grouping(GString *cell)
{
    static GRegex *grouped;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(compile_once(&grouped, GROUPED), cell->str, 0, &match))
        return false;
    g_autofree char *separator = g_match_info_fetch(match, 1);
    g_string_replace(cell, separator, "", 0);
    return true;
}

/* The separator of a number like "1,500" or "16.000", which may mark thousands; otherwise 0. */
static char doubtful_separator(const char *text)
{
    text += *text == '-' || *text == '+';
    size_t lead = strspn(text, DIGITS);
    if (lead < 1 || lead > 3 || *text == '0' || (text[lead] != ',' && text[lead] != '.'))
        return 0;
    if (strspn(text + lead + 1, DIGITS) != 3 || g_ascii_tolower(text[lead + 4]) == 'e')
        return 0;
    return text[lead];
}

/* Moves the point among the digits, so that nothing is rounded. */
static bool expand_exponent(GString *cell, GError **error)
{
    static GRegex *scientific;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(compile_once(&scientific, SCIENTIFIC), cell->str, 0, &match))
        return true;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    g_autoptr(GString) digits = g_string_append(g_string_new(parts[2]), parts[3]);
    gssize point = (gssize)strlen(parts[2]) + strtol(parts[4], NULL, 10);
    if (point > MAX((gssize)digits->len, MOST_IMPLIED_DIGITS))
        return error_set(error, ERROR_INPUT,
                         "'%s' has probably lost digits; give the column a number format, and "
                         "save it again",
                         cell->str);
    for (; point < 1; point++)
        g_string_prepend_c(digits, '0');
    while ((gssize)digits->len < point)
        g_string_append_c(digits, '0');
    if (point < (gssize)digits->len)
        g_string_insert_c(digits, point, '.');
    g_string_append(g_string_assign(cell, parts[1]), digits->str);
    return true;
}

bool number_respell(GString *cell, char decimal_mark, bool is_whole, GError **error)
{
    if (strspn(cell->str, DIGITS) == cell->len || cell->len > LONGEST_NUMBER)
        return true;
    g_string_replace(cell, MINUS_SIGN, "-", 1);
    bool was_grouped = remove_grouping(cell);
    char separator = doubtful_separator(cell->str);
    if (!was_grouped && separator && (is_whole || separator != decimal_mark))
        return error_set(error, ERROR_INPUT,
                         "the '%c' in '%s' could mark thousands or decimals; leave it out%s",
                         separator, cell->str, is_whole ? "" : ", or add a 0 to the decimals");
    char *comma = strchr(cell->str, ',');
    if (comma && !strchr(comma + 1, ',') && !strchr(cell->str, '.'))
        *comma = '.';
    return !strpbrk(cell->str, "eE") || expand_exponent(cell, error);
}
