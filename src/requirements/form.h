/* What evaluators' and reviewers' sheets share. A sheet has a row for each requirement, with
 * columns that describe it, columns to answer in, and columns to fill in once (such as a name). */
#pragma once

#include "input/sheet.h"
#include "requirements/contract.h"

/* A sheet's own columns are numbered from FORM_COLUMN_COUNT. */
enum {
    FORM_NUMBER,
    FORM_TITLE,
    FORM_CATEGORY,
    FORM_KEYWORD,
    FORM_REQUIREMENT,
    FORM_MEANING,
    FORM_RATIONALE,
    FORM_ACCEPTANCE,
    FORM_COLUMN_COUNT,
};

#define FORM_SHEET_COLUMNS \
    {"number", true}, {"title"}, {"category"}, {"keyword"}, {"requirement"}, {"meaning"}, \
        {"rationale"}, \
    { \
        "acceptance" \
    }

/* The requirements, with these columns left empty. */
Grid *form_create_blank(const char *title, const GPtrArray *requirements, const GridColumn *answers,
                        size_t answer_count);

/* A worksheet of instructions. `steps` ends with NULL. */
Grid *form_create_help(const char *const *steps);

typedef bool (*FormRowReader)(Sheet *sheet, const Requirement *requirement, void *context,
                              GError **error);

typedef struct {
    const SheetColumn *columns; /* starting with FORM_SHEET_COLUMNS */
    size_t column_count;
    FormRowReader read_row;
} Form;

/* Reads a filled sheet. A row whose number is unknown or repeated is an error, as is one that
 * `read_row` refuses; reading goes on, and the result is whether there was none. */
bool form_read(const Form *form, const char *path, const Contract *contract, void *context,
               Problems *problems);

/* A cell's text as it was before it was exported. */
const char *form_text(const Sheet *sheet, size_t column);

/* One of the first `count` words; an empty cell leaves *word as it is. */
bool form_word(const Sheet *sheet, size_t column, const Word *words, int count, int *word,
               GError **error);

/* For a column that is filled in once, or alike in several rows. *text starts as NULL. */
bool form_once(const Sheet *sheet, size_t column, char **text, GError **error);
