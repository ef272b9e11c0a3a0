#include "requirements/technology.h"

#include <stdio.h>

Technology *technology_create(const char *name, const char *version, const char *basis)
{
    Technology *technology = g_new(Technology, 1);
    *technology =
        (Technology){g_strdup(name), g_strdup(version), g_strdup(basis),
                     g_hash_table_new_full(NULL, NULL, NULL, g_free), g_string_chunk_new(BUFSIZ)};
    return technology;
}

void technology_destroy(Technology *technology)
{
    if (!technology)
        return;
    g_free(technology->name);
    g_free(technology->version);
    g_free(technology->basis);
    g_hash_table_unref(technology->ratings);
    g_string_chunk_free(technology->texts);
    g_free(technology);
}

void technology_rate(Technology *technology, const Requirement *requirement, Rating rating)
{
    rating.note = g_string_chunk_insert(technology->texts, rating.note);
    rating.source = g_string_chunk_insert(technology->texts, rating.source);
    g_hash_table_insert(technology->ratings, (Requirement *)requirement,
                        g_memdup2(&rating, sizeof rating));
}

Rating technology_rating(const Technology *technology, const Requirement *requirement)
{
    const Rating *rating = g_hash_table_lookup(technology->ratings, requirement);
    return rating ? *rating : (Rating){SUPPORT_NOT_EVALUATED, "", ""};
}

void rating_check(Rating rating, const Requirement *requirement, const char *path, int line,
                  Problems *problems)
{
    const char *label = SUPPORTS[rating.support].label;
    if (rating.support == SUPPORT_NOT_EVALUATED)
        return;
    if (!*rating.source)
        problems_add(problems->flaws, path, line,
                     "%s is rated %s with no evidence; give a source, or leave it Not Evaluated",
                     requirement->number, label);
    if (rating.support != SUPPORT_FULL && !*rating.note)
        problems_add(problems->flaws, path, line,
                     "%s is rated %s with no note; say what the gap is", requirement->number,
                     label);
}
