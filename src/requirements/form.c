#include "requirements/form.h"

#include "export/csv.h"

Grid *form_create_blank(const char *title, const GPtrArray *requirements, const GridColumn *answers,
                        size_t answer_count)
{
    /* What an answer needs most comes before it, so that both fit on a screen. */
    static const GridColumn BEFORE[] = {
        {"Number", 11},     {"Title", 20, .is_frozen = true}, {"Keyword", 12}, {"Requirement", 36},
        {"Acceptance", 52},
    };
    static const GridColumn AFTER[] = {{"Category", 18}, {"Meaning", 48}, {"Rationale", 48}};
    Grid *grid = grid_create(title);
    grid_add_columns(grid, BEFORE, G_N_ELEMENTS(BEFORE));
    grid_add_columns(grid, answers, answer_count);
    grid_add_columns(grid, AFTER, G_N_ELEMENTS(AFTER));
    for (guint i = 0; i < requirements->len; i++) {
        const Requirement *requirement = requirements->pdata[i];
        grid_add(grid, requirement->number);
        grid_add(grid, requirement->title);
        grid_add(grid, KEYWORDS[requirement->keyword].label);
        grid_add(grid, requirement->sentence);
        grid_add(grid, requirement->acceptance);
        for (size_t answer = 0; answer < answer_count; answer++)
            grid_add(grid, "");
        grid_add(grid, requirement->category->name);
        grid_add(grid, requirement->meaning);
        grid_add(grid, requirement->rationale);
    }
    return grid;
}

Grid *form_create_help(const char *const *steps)
{
    Grid *grid = grid_create("How to fill it in");
    grid_add_columns(grid, &(GridColumn){"How to fill it in", 110}, 1);
    for (; *steps; steps++)
        grid_add(grid, *steps);
    grid_add(grid, "Go back to the first worksheet, and save it as CSV in UTF-8. You may sort or "
                   "delete rows, but leave the numbers and the headings as they are.");
    return grid;
}

const char *form_text(const Sheet *sheet, size_t column)
{
    return csv_unguard(sheet_text(sheet, column));
}

bool form_word(const Sheet *sheet, size_t column, const Word *words, int count, int *word,
               GError **error)
{
    const char *text = form_text(sheet, column);
    if (!*text)
        return true;
    *word = word_parse(words, count, text, error);
    if (*word >= 0)
        return true;
    g_prefix_error(error, "%s: ", sheet_text(sheet, FORM_NUMBER));
    return sheet_blame(sheet, column, error);
}

bool form_once(const Sheet *sheet, size_t column, char **text, GError **error)
{
    const char *cell = form_text(sheet, column);
    if (*cell && !*text)
        *text = g_strdup(cell);
    return !*cell || word_same(*text, cell) ||
           sheet_fail(
               sheet, column, error,
               "'%.60s' differs from '%.60s' above; a sheet has only one, so fill it in once", cell,
               *text);
}

typedef struct {
    const Form *form;
    const char *path;
    const Contract *contract;
    void *context;
    Problems *problems;
    GHashTable *lines; /* of the requirements so far */
} Reading;

static const Requirement *identify_row(const Sheet *sheet, Reading *reading, GError **error)
{
    const char *number = sheet_text(sheet, FORM_NUMBER);
    const Requirement *requirement = contract_find(reading->contract, number, NULL);
    int earlier = GPOINTER_TO_INT(g_hash_table_lookup(reading->lines, requirement));
    if (!requirement)
        sheet_fail(sheet, FORM_NUMBER, error,
                   "there is no requirement '%.60s'; correct the number, or give --from the "
                   "requirements that the sheet was made from",
                   number);
    else if (earlier)
        sheet_fail(sheet, FORM_NUMBER, error, "%s is on line %d too; keep one row",
                   requirement->number, earlier);
    else
        g_hash_table_insert(reading->lines, (Requirement *)requirement,
                            GINT_TO_POINTER(sheet_line(sheet)));
    return earlier ? NULL : requirement;
}

static bool is_reworded(const Sheet *sheet, size_t column, const char *current)
{
    return *form_text(sheet, column) && !word_same(form_text(sheet, column), current);
}

static bool read_row(Sheet *sheet, void *context, GError **fatal G_GNUC_UNUSED)
{
    Reading *reading = context;
    GError *error = NULL;
    const Requirement *requirement = identify_row(sheet, reading, &error);
    if (requirement && reading->form->read_row(sheet, requirement, reading->context, &error) &&
        (is_reworded(sheet, FORM_KEYWORD, KEYWORDS[requirement->keyword].label) ||
         is_reworded(sheet, FORM_REQUIREMENT, requirement->sentence) ||
         is_reworded(sheet, FORM_ACCEPTANCE, requirement->acceptance)))
        problems_add(reading->problems->warnings, reading->path, sheet_line(sheet),
                     "the sheet words %s differently from the requirements; check that its answer "
                     "still holds",
                     requirement->number);
    problems_take(reading->problems, &error);
    return true;
}

static bool check_not_workbook(const char *path, GError **error)
{
    g_autofree char *name = g_ascii_strdown(path, -1);
    bool is_workbook = g_str_has_suffix(name, ".xlsx") || g_str_has_suffix(name, ".xls") ||
                       g_str_has_suffix(name, ".ods");
    return !is_workbook ||
           error_set(error, ERROR_INPUT,
                     "%s is a workbook; save its first worksheet as CSV in UTF-8, and pass that",
                     path);
}

bool form_read(const Form *form, const char *path, const Contract *contract, void *context,
               Problems *problems)
{
    guint errors_before = problems->errors->len;
    GError *error = NULL;
    g_autoptr(Sheet) sheet =
        check_not_workbook(path, &error)
            ? sheet_open(path, form->columns, form->column_count, problems->warnings, &error)
            : NULL;
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    Reading reading = {form, path, contract, context, problems, lines};
    if (sheet)
        sheet_read(sheet, read_row, &reading, &error);
    problems_take(problems, &error);
    return problems->errors->len == errors_before;
}
