/* The fixed words of requirements and ratings, and how people type them. */
#pragma once

#include "base/error.h"
#include "export/grid.h"

typedef enum {
    KEYWORD_MUST,
    KEYWORD_SHOULD,
    KEYWORD_MAY,
    KEYWORD_COUNT,
} Keyword;

typedef enum {
    KIND_FUNCTIONAL,
    KIND_NON_FUNCTIONAL,
    KIND_COUNT,
} CategoryKind;

/* Where a test runs. The engine's tests add evidence, but stand for neither backend. */
typedef enum {
    VENUE_SERVER,
    VENUE_KUBERNETES,
    BACKEND_COUNT,
    VENUE_ENGINE = BACKEND_COUNT,
    VENUE_COUNT,
} Venue;

typedef enum {
    SUPPORT_FULL,
    SUPPORT_PARTIAL,
    SUPPORT_NONE,
    SUPPORT_NOT_EVALUATED,
    SUPPORT_COUNT,
} Support;

/* A word's place in its list is its value in the enum. */
typedef struct {
    const char *name;     /* in files and JSON */
    const char *label;    /* for readers */
    const char *synonyms; /* separated by '|'; or NULL */
} Word;

extern const Word KEYWORDS[];
extern const Word KINDS[];
extern const Word VENUES[];
extern const Word SUPPORTS[];
extern const GridChoice SUPPORT_CHOICES[];

/* Finds `text` among the first `count` words, whatever its case, spaces and dashes. Otherwise it
 * returns -1, with an error that names the text and the choices. */
int word_parse(const Word *words, int count, const char *text, GError **error);

/* `text` in the form in which typed names are compared. The caller frees it. */
char *word_fold(const char *text);

/* Whether two names differ only in case, spaces and dashes. */
bool word_same(const char *a, const char *b);
