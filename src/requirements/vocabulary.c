#include "requirements/vocabulary.h"

#include "base/guess.h"

const Word KEYWORDS[] = {{"MUST", "MUST"}, {"SHOULD", "SHOULD"}, {"MAY", "MAY"}};
const Word KINDS[] = {{"functional", "Functional"}, {"non-functional", "Non-Functional"}};
const Word VENUES[] = {{"server", "server"}, {"kubernetes", "Kubernetes"}, {"engine", "engine"}};

const Word SUPPORTS[] = {
    {"supported", "Supported", "yes|full|fully supported"},
    {"partial", "Partially Supported", "part|partially|partly|partly supported|partial support"},
    {"not-supported", "Not Supported", "no|unsupported"},
    {"not-evaluated", "Not Evaluated", "?|unknown"},
};

const GridChoice SUPPORT_CHOICES[] = {
    {"Supported", 0xCDEBD3},
    {"Partially Supported", 0xFCEBB6},
    {"Not Supported", 0xF6CBC8},
    {"Not Evaluated", 0xE9EBEE},
    {0},
};

char *word_fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    GString *folded = g_string_new(NULL);
    for (const char *at = normal; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool is_dash = letter == '_' || g_unichar_type(letter) == G_UNICODE_DASH_PUNCTUATION;
        if (!is_dash && !g_unichar_isspace(letter))
            g_string_append_unichar(folded, g_unichar_tolower(letter));
    }
    return g_string_free(folded, FALSE);
}

bool word_same(const char *a, const char *b)
{
    g_autofree char *folded_a = word_fold(a);
    g_autofree char *folded_b = word_fold(b);
    return g_str_equal(folded_a, folded_b);
}

static bool word_matches(const Word *word, const char *text)
{
    g_auto(GStrv) synonyms = g_strsplit(word->synonyms ? word->synonyms : "", "|", -1);
    for (char **synonym = synonyms; *synonym; synonym++)
        if (word_same(*synonym, text))
            return true;
    return word_same(word->name, text) || word_same(word->label, text);
}

int word_parse(const Word *words, int count, const char *text, GError **error)
{
    g_autofree const char **labels = g_new0(const char *, count + 1);
    for (int i = 0; i < count; i++) {
        if (word_matches(&words[i], text))
            return i;
        labels[i] = words[i].label;
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)labels);
    error_set(error, ERROR_INPUT, "'%.60s' is not a choice; choose from %s%s", text, choices,
              guess_at(text, labels).text);
    return -1;
}
