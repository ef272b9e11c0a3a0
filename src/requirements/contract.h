/* The requirements themselves, as read from categories/. */
#pragma once

#include "requirements/problems.h"
#include "requirements/vocabulary.h"

typedef struct {
    char *name;
    CategoryKind kind;
    char *summary;
} Category;

typedef struct {
    const Category *category;
    char *number;
    char *title;
    Keyword keyword;
    char *sentence;
    char *meaning;
    char *rationale;
    char *acceptance;
    bool applies_to[BACKEND_COUNT];
    char *place; /* "PATH:LINE" */
} Requirement;

typedef struct {
    GPtrArray *categories;
    GPtrArray *requirements; /* category by category */
    GHashTable *by_number;   /* folded */
} Contract;

/* Never NULL; `problems` says whether it can be relied on. See folder.h for `folder`. */
Contract *contract_read(const char *folder, Problems *problems);
void contract_destroy(Contract *contract);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contract, contract_destroy)

/* Whatever the case and the dash of `number`. NULL, with an error, if there is none. */
const Requirement *contract_find(const Contract *contract, const char *number, GError **error);
