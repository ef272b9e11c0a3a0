#include "base/text.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_COMPARED = 64,
    MOST_LISTED = 16,
};

static bool is_more_than_text(gunichar letter)
{
    bool overrides_direction =
        (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
    bool breaks_line = letter == 0x2028 || letter == 0x2029;
    bool breaks_xml = letter == 0xFFFE || letter == 0xFFFF;
    return g_unichar_iscntrl(letter) || overrides_direction || breaks_line || breaks_xml;
}

char *text_printable(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        gunichar letter = g_utf8_get_char_validated(text, -1);
        if (!g_unichar_validate(letter)) {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        if (letter == '\n' || letter == '\t')
            g_string_append(out, letter == '\n' ? "\\n" : "\\t");
        else if (is_more_than_text(letter))
            g_string_append_printf(out, letter < 0x80 ? "\\x%02x" : "\\u%04x", letter);
        else
            g_string_append_unichar(out, letter);
        text = g_utf8_next_char(text);
    }
    return g_string_free(out, FALSE);
}

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_COMPARED);
    size_t columns = strnlen(b, LONGEST_COMPARED);
    size_t edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                edits[i][j] = i + j;
                continue;
            }
            size_t least = edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            least = MIN(least, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                least = MIN(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return edits[rows][columns];
}

const char *text_nearest(const char *word, const char *const *candidates)
{
    const char *nearest = NULL;
    size_t least = strnlen(word, LONGEST_COMPARED) / 3 + 2;
    for (; *candidates; candidates++) {
        size_t edits = edit_distance(word, *candidates);
        if (edits < least && edits < strlen(*candidates)) {
            least = edits;
            nearest = *candidates;
        }
    }
    return nearest;
}

char *text_suggest(const char *word, const char *const *candidates)
{
    const char *nearest = text_nearest(word, candidates);
    if (nearest)
        return g_strdup_printf("did you mean '%s'?", nearest);
    if (!*candidates)
        return g_strdup("there are none");
    GString *out = g_string_new("choose from ");
    for (size_t i = 0; candidates[i] && i <= MOST_LISTED; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", i < MOST_LISTED ? candidates[i] : "…");
    return g_string_free(out, FALSE);
}
