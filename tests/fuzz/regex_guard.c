/* In place of GLib's two functions. A pattern that isn't G_REGEX_RAW trusts its subject to be
 * UTF-8, and otherwise reads out of bounds where no sanitizer sees it. */
#include <glib.h>

gboolean g_regex_match(const GRegex *regex, const char *subject, GRegexMatchFlags flags,
                       GMatchInfo **match)
{
    g_assert(g_regex_get_compile_flags(regex) & G_REGEX_RAW || g_utf8_validate(subject, -1, NULL));
    return g_regex_match_full(regex, subject, -1, 0, flags, match, NULL);
}

gboolean g_regex_match_simple(const char *pattern, const char *subject,
                              GRegexCompileFlags compile_flags, GRegexMatchFlags flags)
{
    g_assert(compile_flags & G_REGEX_RAW || g_utf8_validate(subject, -1, NULL));
    g_autoptr(GRegex) regex = g_regex_new(pattern, compile_flags, 0, NULL);
    return g_regex_match_full(regex, subject, -1, 0, flags, NULL, NULL);
}
