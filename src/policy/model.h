/* Comparing the names of GPU models, which tools spell with spaces, hyphens or underscores. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Better matches have higher values. */
typedef enum {
    MATCH_NONE,
    MATCH_PART,  /* each word asked for is in the name */
    MATCH_EXACT, /* the same words in the same order */
} ModelMatch;

ModelMatch model_match(const char *asked, const char *name);

/* A MIG profile or a time-sliced share, as opposed to a whole GPU. */
bool model_is_slice(const char *name);

/* Whether `asked` is "nvidia", "amd" or "intel", and that is who makes the model. */
bool model_is_by_vendor(const char *asked, const char *name);

/* How well a price for `asked`, or for any model if that is NULL, fits the model. */
ModelMatch model_match_price(const char *asked, const char *name);

/* As text_suggest(), where a name's words are candidates too. The caller frees the result. */
char *model_suggest(const char *asked, const char *const *names);
