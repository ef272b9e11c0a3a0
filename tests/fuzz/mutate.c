#include "fuzz/mutate.h"

#include <stdbool.h>
#include <string.h>

/* Between spaces. */
static const char NUMBERS[] =
    "0 -0 1 -1 0.0001 0.5 1.5 13 32 64 65 1000 9999 65536 1000000 999999999 2147483647 2147483648 "
    "-2147483648 4294967296 253402300799 999999999999 9007199254740993 4611686018427387904 "
    "9223372036854775807 -9223372036854775808 18446744073709551616 1e18 1e308 1e-308";
static const char VALUES[] = "null true false 0 -1 1.5 9223372036854775807 \"\" \"x\" \"-1\" [] {} "
                             "[null] [[]] [{}] [\"\"] {\"\":null} \"\\u0000\"";
static const char MARKS[] =
    "\n \r \t \" ' \\ , ; | : - . / % %s%n * &a *a <<: ~ [ ] { } ( ) = # ! "
    "NaN Inf never \xC3\xA9 \xE2\x80\xA8 \xEF\xBB\xBF \xF0\x9F\x98\x80 \xFF";

typedef struct {
    size_t start;
    size_t length;
} Span;

static size_t below(GRand *random, size_t limit)
{
    return limit ? (size_t)g_rand_int_range(random, 0, (gint32)limit) : 0;
}

static char *choose(GRand *random, const char *choices)
{
    g_auto(GStrv) all = g_strsplit(choices, " ", -1);
    return g_strdup(all[below(random, g_strv_length(all))]);
}

static bool is_digit(char letter)
{
    return g_ascii_isdigit(letter);
}

static bool is_in_word(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

static bool is_in_line(char letter)
{
    return letter != '\n';
}

/* A run of such letters, from a random place on. It is empty if there is none. */
static Span find_run(const GString *input, GRand *random, bool (*belongs)(char))
{
    size_t start = below(random, input->len);
    while (start < input->len && !belongs(input->str[start]))
        start++;
    size_t end = start;
    while (start > 0 && belongs(input->str[start - 1]))
        start--;
    while (end < input->len && belongs(input->str[end]))
        end++;
    return (Span){start, end - start};
}

/* What follows a colon in JSON or YAML, with all that is nested in it. */
static Span find_value(const GString *input, GRand *random)
{
    size_t from = below(random, input->len);
    const char *colon = g_strstr_len(input->str + from, (gssize)(input->len - from), ": ");
    size_t start = colon ? (size_t)(colon - input->str) + 2 : input->len;
    size_t end = start;
    for (int depth = 0; end < input->len; end++) {
        char letter = input->str[end];
        if (!depth && strchr(",]}\n", letter))
            break;
        depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    }
    return (Span){start, end - start};
}

static char *copy(const GString *input, Span span)
{
    return g_strndup(input->str + span.start, span.length);
}

static void replace(GString *input, Span span, char *text)
{
    g_string_erase(input, (gssize)span.start, (gssize)span.length);
    g_string_insert(input, (gssize)span.start, text);
    g_free(text);
}

typedef enum {
    EXTREME_NUMBER,
    OTHER_WORD,
    NO_WORD,
    WRONG_TYPE,
    OTHER_VALUE,
    REPEATED_LINE,
    NO_LINE,
    STRAY_MARK,
    FLIPPED_BIT,
    CHANGE_COUNT,
} Change;

void mutate(GString *input, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Span word = find_run(input, random, is_in_word);
    Span number = find_run(input, random, is_digit);
    Span line = find_run(input, random, is_in_line);
    Span value = find_value(input, random);
    size_t place = below(random, input->len);
    switch (below(random, CHANGE_COUNT)) {
    case EXTREME_NUMBER:
        replace(input, number, choose(random, NUMBERS));
        break;
    case OTHER_WORD:
        replace(input, word, copy(input, find_run(input, random, is_in_word)));
        break;
    case NO_WORD:
        replace(input, word, g_strdup(""));
        break;
    case WRONG_TYPE:
        replace(input, value, choose(random, VALUES));
        break;
    case OTHER_VALUE:
        replace(input, value, copy(input, find_value(input, random)));
        break;
    case REPEATED_LINE:
        g_string_insert_c(input, (gssize)line.start, '\n');
        replace(input, (Span){line.start, 0}, copy(input, (Span){line.start + 1, line.length}));
        break;
    case NO_LINE:
        replace(input, line, g_strdup(""));
        break;
    case STRAY_MARK:
        replace(input, (Span){place, 0}, choose(random, MARKS));
        break;
    default:
        if (input->len)
            input->str[place] = (char)(input->str[place] ^ 1 << below(random, 8));
    }
}
