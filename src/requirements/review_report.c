/* The open points of a review, as tables and as JSON. */
#include "requirements/review.h"

Grid *review_points_grid(const Review *review)
{
    static const GridColumn COLUMNS[] = {
        {"Number", 11, .is_frozen = true},
        {"Keyword", 12},
        {"Requirement", 56},
        {"Reviewer", 20},
        {"Verdict", 12},
        {"Comment", 64},
    };
    Grid *grid = grid_create("Open points");
    grid_add_columns(grid, COLUMNS, G_N_ELEMENTS(COLUMNS));
    for (guint i = 0; i < review->points->len; i++) {
        const OpenPoint *point = review->points->pdata[i];
        grid_add(grid, point->requirement->number);
        grid_add(grid, KEYWORDS[point->requirement->keyword].label);
        grid_add(grid, point->requirement->sentence);
        grid_add(grid, point->reviewer->name);
        grid_add(grid, VERDICTS[point->verdict].label);
        grid_add(grid, point->comment);
    }
    return grid;
}

Grid *review_reviewers_grid(const Review *review)
{
    Grid *grid = grid_create("Reviewers");
    grid_add_columns(grid, &(GridColumn){"Reviewer", 28}, 1);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        grid_add_columns(grid, &(GridColumn){VERDICTS[verdict].label, 13, .is_number = true}, 1);
    grid_add_columns(grid, &(GridColumn){"Unanswered", 15, .is_number = true}, 1);
    for (guint i = 0; i < review->reviewers->len; i++) {
        const Reviewer *reviewer = review->reviewers->pdata[i];
        grid_add(grid, reviewer->name);
        for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            grid_add_count(grid, reviewer->answers[verdict]);
        grid_add_count(grid, reviewer->unanswered);
    }
    return grid;
}

static json_t *reviewer_json(const Reviewer *reviewer)
{
    json_t *object = json_pack("{so}", "name", json_text(reviewer->name));
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_object_set_new(object, VERDICTS[verdict].name,
                            json_integer((json_int_t)reviewer->answers[verdict]));
    json_object_set_new(object, "unanswered", json_integer((json_int_t)reviewer->unanswered));
    return object;
}

json_t *review_json(const Review *review)
{
    json_t *reviewers = json_array();
    for (guint i = 0; i < review->reviewers->len; i++)
        json_array_append_new(reviewers, reviewer_json(review->reviewers->pdata[i]));
    json_t *points = json_array();
    for (guint i = 0; i < review->points->len; i++) {
        const OpenPoint *point = review->points->pdata[i];
        json_array_append_new(
            points, json_pack("{ss so ss so}", "number", point->requirement->number, "reviewer",
                              json_text(point->reviewer->name), "verdict",
                              VERDICTS[point->verdict].name, "comment", json_text(point->comment)));
    }
    return json_pack("{so so}", "reviewers", reviewers, "open_points", points);
}
