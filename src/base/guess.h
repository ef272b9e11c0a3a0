/* For a message that lists the choices itself. */
#pragma once

typedef struct {
    char text[96];
} Guess;

/* " (did you mean 'x'?)", or "" if no other candidate is near. `candidates` ends with NULL. */
Guess guess_at(const char *word, const char *const *candidates);
