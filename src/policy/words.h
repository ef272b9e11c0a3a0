/* The one place where the engine's data becomes words. */
#pragma once

#include "base/quantity.h"
#include "policy/catalog.h"

/* Stable names for events, JSON and the ledger: "standard", "guaranteed", "team-limit". */
const char *words_class(JobClass class);
const char *words_tier(Tier tier);
const char *words_reason_code(ReasonCode code);

/* "1 GPU", "0.5 GPUs", "8 GPUs" */
QuantityText words_gpus(int64_t gpu_milli);

/* As a policy has it, without its model: "16", "25%", "2x8" */
QuantityText words_amount(const PolicyAmount *amount);

/* "week" or "month"; "stop-borrowing" or "stop-starting" */
const char *words_budget_period(const PolicyBudget *budget);
const char *words_budget_effect(const PolicyBudget *budget);

bool words_parse_class(const char *text, JobClass *class, GError **error);

typedef struct {
    const Catalog *catalog;
    /* How to mention another job, such as "job 12 of ana". The caller frees the result. */
    char *(*name_job)(const void *context, JobId job);
    const void *context;
    /* May be NULL. For a job that the reader may know only by its team, that team; else NULL. */
    const char *(*conceal_job)(const void *context, JobId job);
} Names;

/* Each returns a clause with no capital and no full stop, which the caller frees. Spans of time
 * are counted from `now`. */
char *words_reason(const Names *names, const Reason *reason, Millis now);

/* Why engine_check() refuses a job, and what to change. */
char *words_rejection(const Names *names, const Reason *reason);

/* Why a job waits: why it can't have its team's GPUs, then why it can't borrow. */
char *words_wait(const Names *names, const Reason *reason, const Reason *ownership, Millis now);

/* What a team is promised in a pool: "2 whole nodes + 4 GPUs; largest guaranteed job 2 × 8". */
char *words_promise(Engine *engine, TeamId team, PoolId pool);
