/* Requirements against technologies: what is read, and the part of it that was asked for. */
#pragma once

#include "requirements/technology.h"

typedef struct {
    Contract *contract;
    GPtrArray *requirements; /* those of the contract that the filters have left */
    GPtrArray *technologies;
} Comparison;

/* The requirements alone; never NULL. See folder.h for `folder`. */
Comparison *comparison_create(const char *folder, Problems *problems);
void comparison_destroy(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_destroy)

/* Adds the folder's technologies, and then one for each path: a filled sheet or a YAML file. */
void comparison_read_technologies(Comparison *comparison, const char *folder,
                                  const GPtrArray *paths, Problems *problems);

/* Where a technology stands on the requirements that are compared. */
typedef struct {
    size_t counts[SUPPORT_COUNT];
    GPtrArray *musts[SUPPORT_COUNT]; /* the numbers of the MUSTs, by their rating */
} Standing;

Standing *standing_create(const Comparison *comparison, const Technology *technology);
void standing_destroy(Standing *standing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Standing, standing_destroy)

/* A MUST that is met only in part is failed. One that was not evaluated is not. */
bool support_fails(Support support);
size_t standing_failed_count(const Standing *standing);

/* The lists of MUSTs that a report gives, in order, and what it calls them; ends with no label. */
typedef struct {
    Support support;
    const char *label;
} MustList;

extern const MustList MUST_LISTS[];

/* Such as "OWN-01, OWN-04". The caller frees it. */
char *standing_join_musts(const Standing *standing, Support support);

/* A sentence on how many requirements the filters have left. The caller frees it. */
char *comparison_describe_scope(const Comparison *comparison);

/* The category that the requirement at this index is the first of, or NULL. */
const Category *comparison_category_opened(const Comparison *comparison, guint index);
