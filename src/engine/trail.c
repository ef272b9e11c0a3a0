#include "engine/trail.h"

#include <glib.h>
#include <string.h>

TrailMark trail_begin(Trail *trail)
{
    trail->depth++;
    return trail->count;
}

bool trail_end(Trail *trail, TrailMark mark, bool keep)
{
    while (!keep && trail->count > mark) {
        const TrailEntry *entry = &trail->entries[--trail->count];
        memcpy(entry->field, &entry->before, entry->size);
    }
    if (--trail->depth == 0)
        trail->count = 0;
    return keep;
}

void trail_save(Trail *trail, void *field, size_t size)
{
    if (!trail->depth)
        return;
    if (trail->count == trail->capacity) {
        trail->capacity = trail->capacity * 2 + 64;
        trail->entries = g_renew(TrailEntry, trail->entries, trail->capacity);
    }
    TrailEntry *entry = &trail->entries[trail->count++];
    g_assert(size <= sizeof entry->before);
    entry->field = field;
    entry->size = size;
    memcpy(&entry->before, field, size);
}

void trail_free(Trail *trail)
{
    g_free(trail->entries);
}
