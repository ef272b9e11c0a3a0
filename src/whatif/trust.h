/* How close a replay comes to what happened, in words. `replay` is what replay_view() gives. The
 * caller frees each result. */
#pragma once

#include "base/json.h"
#include "export/grid.h"

/* The verdict in a few words, such as "A rough guide.", and as a sentence. Neither is freed. */
const char *trust_label(const json_t *replay);
const char *trust_summary(const json_t *replay);

/* Whether a reader should be warned off the comparison. */
bool trust_is_low(const json_t *replay);

/* The summary, and how many jobs start when they really did. */
char *trust_evidence(const json_t *replay);

/* Each team's real figures beside the replayed ones. */
Grid *trust_table(const json_t *replay);

typedef struct {
    const char *title;
    GStrv (*list)(const json_t *replay);
} TrustNotes;

enum {
    TRUST_NOTES_COUNT = 2
};

extern const TrustNotes TRUST_NOTES[TRUST_NOTES_COUNT];
