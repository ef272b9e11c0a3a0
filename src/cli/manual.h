/* The forms in which the reference is written. Each function prints to stdout. */
#pragma once

typedef struct {
    const char *name;
    void (*begin)(const char *tagline);
    void (*section)(const char *title);
    void (*command)(const char *name);
    void (*paragraph)(const char *text);
    void (*code)(const char *lines); /* each ends with a newline */
    void (*begin_terms)(const char *heading);
    void (*term)(const char *term, const char *meaning);
} ManualForm;

extern const ManualForm MANUAL_MAN, MANUAL_MARKDOWN;
