#include "engine/trail.h"

TrailMark trail_begin(Trail *trail)
{
    trail->depth++;
    return trail->count;
}

bool trail_end(Trail *trail, TrailMark mark, bool keep)
{
    while (!keep && trail->count > mark) {
        const TrailEntry *entry = &trail->entries[--trail->count];
        if (entry->size == sizeof entry->before) /* the usual, which then needs no call */
            memcpy(entry->field, &entry->before, sizeof entry->before);
        else
            memcpy(entry->field, &entry->before, entry->size);
    }
    if (--trail->depth == 0)
        trail->count = 0;
    return keep;
}

void trail_grow(Trail *trail)
{
    trail->capacity = trail->capacity * 2 + 64;
    trail->entries = g_renew(TrailEntry, trail->entries, trail->capacity);
}

void trail_free(Trail *trail)
{
    g_free(trail->entries);
}
