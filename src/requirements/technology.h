/* One column of the comparison: how a technology was rated against each requirement. */
#pragma once

#include "requirements/contract.h"

typedef struct {
    Support support;
    const char *note;
    const char *source;
} Rating;

typedef struct {
    char *name;
    char *version;
    char *basis; /* how it was rated */
    GHashTable *ratings;
    GStringChunk *texts; /* of the ratings */
} Technology;

Technology *technology_create(const char *name, const char *version, const char *basis);
void technology_destroy(Technology *technology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Technology, technology_destroy)

/* Copies the rating's texts. */
void technology_rate(Technology *technology, const Requirement *requirement, Rating rating);

/* Not evaluated, with empty texts, if it was never rated. */
Rating technology_rating(const Technology *technology, const Requirement *requirement);

/* Notes a flaw if the rating lacks its evidence. */
void rating_check(Rating rating, const Requirement *requirement, const char *path, int line,
                  Problems *problems);
