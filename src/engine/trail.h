/* The undo log. A plan is tried on the real state, and taken back if it fails:
 *
 *     TrailMark mark = trail_begin(trail);
 *     bool worked = ...;                      every change through TRAIL_SET or TRAIL_ADD
 *     return trail_end(trail, mark, worked);
 *
 * Attempts nest. Outside any attempt the macros are plain assignments. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    void *field;
    size_t size;
    uint64_t before;
} TrailEntry;

typedef struct {
    TrailEntry *entries;
    size_t count;
    size_t capacity;
    int depth;
} Trail;

typedef size_t TrailMark;

TrailMark trail_begin(Trail *trail);

/* Keeps the changes since `mark` or undoes them, and returns `keep`. */
bool trail_end(Trail *trail, TrailMark mark, bool keep);

void trail_grow(Trail *trail);
void trail_free(Trail *trail);

static inline void trail_save(Trail *trail, void *field, size_t size)
{
    if (!trail->depth)
        return;
    if (trail->count == trail->capacity)
        trail_grow(trail);
    TrailEntry *entry = &trail->entries[trail->count++];
    g_assert(size <= sizeof entry->before);
    entry->field = field;
    entry->size = size;
    memcpy(&entry->before, field, size);
}

/* For numbers and pointers. */
#define TRAIL_SET(trail, field, value) \
    (trail_save(trail, &(field), sizeof(__typeof__(field))), (field) = (value))
#define TRAIL_ADD(trail, field, amount) TRAIL_SET(trail, field, (field) + (amount))
