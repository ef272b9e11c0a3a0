#include "requirements/wording.h"

#include <string.h>

/* Words on which two evaluators could disagree. "Fair" and "best effort" name things here. */
#define UNTESTABLE \
    "(?i)(?<![\\w-])(fast|quick(ly)?|rapid(ly)?|promptly|timely|soon|efficient(ly)?|easy|easily|" \
    "simple|intuitive(ly)?|user-friendly|seamless(ly)?|robust(ly)?|scalable|flexible|performant|" \
    "reasonabl[ey]|adequate(ly)?|sufficient(ly)?|appropriate(ly)?|acceptabl[ey]|minimal|" \
    "optimal(ly)?|(as|if|when|where)\\s+(needed|necessary|possible|practical|applicable)|etc|" \
    "and\\s+so\\s+on|and/or|TBD|TODO)(?![\\w-])"

/* With RFC 2119's other spellings, which would give a sentence a second keyword. */
#define ANY_KEYWORD "\\b(MUST|SHOULD|MAY|SHALL|REQUIRED|RECOMMENDED|OPTIONAL)\\b"

static GPtrArray *find_all(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 0));
    return found;
}

static void check_testable(const char *number, const Value *field, Problems *problems)
{
    g_autoptr(GPtrArray) words = find_all(UNTESTABLE, field->text);
    for (guint i = 0; i < words->len; i++)
        problems_add(problems->flaws, field->path, field->line,
                     "%s: '%s' cannot be tested; give a number or a condition instead", number,
                     (const char *)words->pdata[i]);
}

static void check_keyword(const Requirement *requirement, const Value *field, Problems *problems)
{
    const char *keyword = KEYWORDS[requirement->keyword].name;
    g_autoptr(GPtrArray) said = find_all(ANY_KEYWORD, field->text);
    if (said->len > 1)
        problems_add(problems->flaws, field->path, field->line,
                     "%s: the sentence says both %s and %s; give each obligation its own number",
                     requirement->number, (const char *)said->pdata[0],
                     (const char *)said->pdata[1]);
    else if (!said->len || !g_str_equal(said->pdata[0], keyword))
        problems_add(problems->flaws, field->path, field->line,
                     "%s: the keyword is %s, but the sentence says %s; make them agree",
                     requirement->number, keyword,
                     said->len ? (const char *)said->pdata[0] : "none in capitals");
}

void wording_check(const Requirement *requirement, const Value *map, Problems *problems)
{
    if (*requirement->sentence) {
        const Value *sentence = value_get(map, "requirement");
        check_keyword(requirement, sentence, problems);
        check_testable(requirement->number, sentence, problems);
    }
    if (*requirement->acceptance) {
        const Value *acceptance = value_get(map, "acceptance");
        check_testable(requirement->number, acceptance, problems);
        if (!strpbrk(acceptance->text, "0123456789"))
            problems_add(problems->flaws, acceptance->path, acceptance->line,
                         "%s: the acceptance criterion has no number; make it concrete",
                         requirement->number);
    }
}
