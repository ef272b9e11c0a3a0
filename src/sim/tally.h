/* What reading a file left out or had to interpret, counted by cause. */
#pragma once

#include <stdbool.h>

#include "base/json.h"

typedef struct {
    const char *code;  /* stable, for scripts */
    const char *words; /* for people */
    bool is_skipped;
} Remark;

typedef struct Tally Tally;

Tally *tally_create(void);
void tally_destroy(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_destroy)

/* The remark must outlive the tally. */
void tally_add(Tally *tally, const Remark *remark, int line);

int64_t tally_skipped(const Tally *tally);

/* Adds a string for each cause, which the array must free. */
void tally_warn(const Tally *tally, const char *path, GPtrArray *warnings);

/* A list of the causes for which rows were skipped, or of the others. */
json_t *tally_json(const Tally *tally, bool is_skipped);
