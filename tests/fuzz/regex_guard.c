/* A pattern that isn't G_REGEX_RAW trusts its subject to be UTF-8, and otherwise reads out of
 * bounds where no sanitizer sees it. */
#include "fuzz/fuzz.h"

STAND_IN_FOR(g_regex_match);
gboolean fake_g_regex_match(const GRegex *regex, const char *subject, GRegexMatchFlags flags,
                            GMatchInfo **match)
{
    g_assert(g_regex_get_compile_flags(regex) & G_REGEX_RAW || g_utf8_validate(subject, -1, NULL));
    return real_g_regex_match(regex, subject, flags, match);
}

STAND_IN_FOR(g_regex_match_simple);
gboolean fake_g_regex_match_simple(const char *pattern, const char *subject,
                                   GRegexCompileFlags compile_flags, GRegexMatchFlags flags)
{
    g_assert(compile_flags & G_REGEX_RAW || g_utf8_validate(subject, -1, NULL));
    return real_g_regex_match_simple(pattern, subject, compile_flags, flags);
}
