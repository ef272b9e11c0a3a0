#include "base/guess.h"

#include "base/text.h"

Guess guess_at(const char *word, const char *const *candidates)
{
    Guess guess = {""};
    const char *meant = text_nearest(word, candidates);
    if (meant && !g_str_equal(meant, word))
        g_snprintf(guess.text, sizeof guess.text, " (did you mean '%.64s'?)", meant);
    return guess;
}
