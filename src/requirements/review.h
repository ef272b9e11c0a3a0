/* The sheets on which reviewers agree, object or comment, and the open points that they leave. */
#pragma once

#include "base/json.h"
#include "requirements/contract.h"

typedef enum {
    VERDICT_AGREE,
    VERDICT_OBJECT,
    VERDICT_COMMENT,
    VERDICT_COUNT,
} Verdict;

extern const Word VERDICTS[];

typedef struct {
    char *name;
    size_t answers[VERDICT_COUNT];
    size_t unanswered;
} Reviewer;

/* Any answer but agreement with nothing added. */
typedef struct {
    const Requirement *requirement;
    const Reviewer *reviewer;
    Verdict verdict;
    char *comment;
} OpenPoint;

typedef struct {
    GPtrArray *reviewers;
    GPtrArray *points; /* by requirement, and then in the order of the sheets */
} Review;

Grid *review_create_blank(const GPtrArray *requirements);
Grid *review_create_help(void);

/* Merges filled sheets. A reviewer that a sheet doesn't name goes by its path. Never NULL. */
Review *review_read(const GPtrArray *paths, const Contract *contract, Problems *problems);
void review_destroy(Review *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_destroy)

/* In review_report.c. */
Grid *review_points_grid(const Review *review);
Grid *review_reviewers_grid(const Review *review);
json_t *review_json(const Review *review);
