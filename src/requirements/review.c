#include "requirements/review.h"

#include "requirements/form.h"

enum {
    VERDICT = FORM_COLUMN_COUNT,
    COMMENT,
    REVIEWER,
};

static const SheetColumn COLUMNS[] = {FORM_SHEET_COLUMNS, {"verdict"}, {"comment"}, {"reviewer"}};

const Word VERDICTS[] = {
    {"agree", "Agree", "agreed|yes|ok"},
    {"object", "Object", "objection|objected|disagree|no"},
    {"comment", "Comment", "comments|commented"},
};

Grid *review_create_blank(const GPtrArray *requirements)
{
    static const GridChoice CHOICES[] = {
        {"Agree", 0xCDEBD3}, {"Object", 0xF6CBC8}, {"Comment", 0xFCEBB6}, {0}};
    static const GridColumn ANSWERS[] = {
        {"Verdict", 12, CHOICES}, {"Comment", 56}, {"Reviewer", 20}};
    return form_create_blank("Review", requirements, ANSWERS, G_N_ELEMENTS(ANSWERS));
}

Grid *review_create_help(void)
{
    static const char *const STEPS[] = {
        "In the first row, put your name under Reviewer.",
        "For each requirement, choose a Verdict: Agree, Object or Comment. Under Comment, say what "
        "you would change and why.",
        NULL,
    };
    return form_create_help(STEPS);
}

static void reviewer_destroy(void *data)
{
    g_free(((Reviewer *)data)->name);
    g_free(data);
}

static void point_destroy(void *data)
{
    g_free(((OpenPoint *)data)->comment);
    g_free(data);
}

static bool read_row(Sheet *sheet, const Requirement *requirement, void *context, GError **error)
{
    Review *review = context;
    Reviewer *reviewer = review->reviewers->pdata[review->reviewers->len - 1];
    const char *comment = form_text(sheet, COMMENT);
    int verdict = VERDICT_COMMENT;
    if (!form_once(sheet, REVIEWER, &reviewer->name, error) ||
        !form_word(sheet, VERDICT, VERDICTS, VERDICT_COUNT, &verdict, error))
        return false;
    if (!*form_text(sheet, VERDICT) && !*comment)
        return true;
    reviewer->answers[verdict]++;
    reviewer->unanswered--;
    if (verdict != VERDICT_AGREE || *comment) {
        OpenPoint point = {requirement, reviewer, verdict, g_strdup(comment)};
        g_ptr_array_add(review->points, g_memdup2(&point, sizeof point));
    }
    return true;
}

static void read_sheet(Review *review, const char *path, const Contract *contract,
                       Problems *problems)
{
    static const Form FORM = {COLUMNS, G_N_ELEMENTS(COLUMNS), read_row};
    Reviewer *reviewer = g_new0(Reviewer, 1);
    reviewer->unanswered = contract->requirements->len;
    g_ptr_array_add(review->reviewers, reviewer);
    if (form_read(&FORM, path, contract, review, problems) &&
        reviewer->unanswered == contract->requirements->len)
        problems_add(problems->errors, path, 1,
                     "no row has a verdict; fill in the column 'Verdict' of a reviewer's sheet");
    if (!reviewer->name)
        reviewer->name = g_filename_display_name(path);
    for (guint i = 0; i + 1 < review->reviewers->len; i++)
        if (word_same(((Reviewer *)review->reviewers->pdata[i])->name, reviewer->name))
            problems_add(problems->errors, path, 1,
                         "an earlier sheet is from '%.60s' too; pass one sheet for each reviewer",
                         reviewer->name);
}

static int by_requirement(const void *a, const void *b, void *requirements)
{
    guint first = 0;
    guint second = 0;
    g_ptr_array_find(requirements, (*(const OpenPoint *const *)a)->requirement, &first);
    g_ptr_array_find(requirements, (*(const OpenPoint *const *)b)->requirement, &second);
    return (int)first - (int)second;
}

Review *review_read(const GPtrArray *paths, const Contract *contract, Problems *problems)
{
    Review *review = g_new(Review, 1);
    *review = (Review){g_ptr_array_new_with_free_func(reviewer_destroy),
                       g_ptr_array_new_with_free_func(point_destroy)};
    for (guint i = 0; i < paths->len; i++)
        read_sheet(review, paths->pdata[i], contract, problems);
    /* GLib's sort is stable. */
    g_ptr_array_sort_with_data(review->points, by_requirement, contract->requirements);
    return review;
}

void review_destroy(Review *review)
{
    if (!review)
        return;
    g_ptr_array_unref(review->points);
    g_ptr_array_unref(review->reviewers);
    g_free(review);
}
