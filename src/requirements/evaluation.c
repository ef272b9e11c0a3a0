#include "requirements/evaluation.h"

#include <string.h>

#include "requirements/form.h"

enum {
    STATUS = FORM_COLUMN_COUNT,
    NOTES,
    SOURCE,
    TECHNOLOGY,
    VERSION,
    BASIS,
};

/* With the comparison's last column, so that one technology's CSV can be edited and passed back. */
static const SheetColumn COLUMNS[] = {
    FORM_SHEET_COLUMNS, {"status"},  {"notes"}, {"source"},
    {"technology"},     {"version"}, {"basis"}, {"unmet_must"},
};

Grid *evaluation_create_blank(const GPtrArray *requirements)
{
    static const GridColumn ANSWERS[] = {
        {"Status", 20, SUPPORT_CHOICES},
        {"Notes", 44},
        {"Source", 32},
        {"Technology", 16},
        {"Version", 12},
        {"Basis", 32},
    };
    return form_create_blank("Evaluation", requirements, ANSWERS, G_N_ELEMENTS(ANSWERS));
}

Grid *evaluation_create_help(void)
{
    static const char *const STEPS[] = {
        "In the first row, fill in Technology (its name), Version, and Basis (who rated it, and "
        "from what).",
        "For each requirement, choose a Status by its acceptance criterion. An empty one counts as "
        "Not Evaluated.",
        "Give the Source of each rating: a page of the documentation, or a test that you ran. "
        "Where "
        "support is partial or missing, say in Notes what the gap is.",
        NULL,
    };
    return form_create_help(STEPS);
}

typedef struct {
    Technology *technology;
    const char *path;
    Problems *problems;
    bool has_status;
} Evaluation;

static bool read_row(Sheet *sheet, const Requirement *requirement, void *context, GError **error)
{
    Evaluation *evaluation = context;
    Technology *technology = evaluation->technology;
    int support = SUPPORT_NOT_EVALUATED;
    if (!form_word(sheet, STATUS, SUPPORTS, SUPPORT_COUNT, &support, error) ||
        !form_once(sheet, TECHNOLOGY, &technology->name, error) ||
        !form_once(sheet, VERSION, &technology->version, error) ||
        !form_once(sheet, BASIS, &technology->basis, error))
        return false;
    Rating rating = {support, form_text(sheet, NOTES), form_text(sheet, SOURCE)};
    rating_check(rating, requirement, evaluation->path, sheet_line(sheet), evaluation->problems);
    technology_rate(technology, requirement, rating);
    evaluation->has_status |= *form_text(sheet, STATUS) != '\0';
    return true;
}

static char *name_after_file(const char *path)
{
    char *name = g_filename_display_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot > name)
        *dot = '\0';
    return name;
}

Technology *evaluation_read(const char *path, const Contract *contract, Problems *problems)
{
    static const Form FORM = {COLUMNS, G_N_ELEMENTS(COLUMNS), read_row};
    g_autoptr(Technology) technology = technology_create(NULL, NULL, NULL);
    Evaluation evaluation = {technology, path, problems};
    if (!form_read(&FORM, path, contract, &evaluation, problems))
        return NULL;
    if (!evaluation.has_status) {
        problems_add(problems->errors, path, 1,
                     "no row has a status; fill in the column 'Status' of an evaluator's sheet");
        return NULL;
    }
    if (!technology->name)
        technology->name = name_after_file(path);
    if (!technology->version)
        technology->version = g_strdup("not stated");
    if (!technology->basis)
        technology->basis =
            g_strdup("From an evaluator's sheet, which doesn't say how it was rated.");
    return g_steal_pointer(&technology);
}
