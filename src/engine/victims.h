/* Who may be displaced by a plan, at what cost, and the cheapest choice among them. */
#pragma once

#include "engine/plan.h"
#include "engine/room.h"
#include "engine/sieve.h"
#include "engine/usage.h"

/* In order of importance: a cost is lower if the first part that differs is. */
typedef enum {
    COST_COSTLY_JOBS,
    COST_STANDARD_WORK, /* GPUs × time since the start or last checkpoint */
    COST_STANDARD_GPUS,
    COST_STANDARD_JOBS,
    COST_OPPORTUNISTIC_WORK,
    COST_OPPORTUNISTIC_GPUS,
    COST_OPPORTUNISTIC_JOBS,
    COST_CLAIMS,
    COST_PART_COUNT,
} CostPart;

typedef struct {
    Millis ready_at; /* comes before all the parts */
    int64_t parts[COST_PART_COUNT];
} Cost;

int cost_compare(const Cost *a, const Cost *b);

/* How a replica values a victim that frees more than it needs. */
typedef enum {
    NO_NEW_VICTIMS,
    FULL_PRICE,
    SHARED_PRICE, /* split among the replicas that could use the rest */
} Pricing;

typedef struct {
    const Node *node;
    Resources need;
    size_t sharers;    /* replicas that may share a victim's price; 1 for the full price */
    const Cost *bound; /* anything dearer is of no use; may be NULL */
} Shortage;

/* Finds the cheapest jobs whose leaving makes `need` fit in the room, which is left as it was.
 * Returns them, or NULL. Nothing is lifted. */
GPtrArray *victims_choose(const Plan *plan, const Shortage *shortage, Room *room, Cost *cost);

/* The banks where displacing jobs could make room for a replica. The caller frees the set. NULL
 * if that could be any. */
BankSet *victims_banks(const Plan *plan);

/* Every job that the plan may displace. The caller frees the array. */
GPtrArray *victims_list_all(const Plan *plan);

void victims_lift(Plan *plan, Job *victim);
void victims_put_back(Plan *plan, Job *victim);

/* Lifts the cheapest job that counts against the breached limit, if the plan may displace any. */
bool victims_lift_for_limit(Plan *plan, const Breach *breach);

/* Cheapest first. */
void victims_sort(const Plan *plan, GPtrArray *victims);

/* `victims` may be NULL. */
Cost victims_total_cost(const Plan *plan, const GPtrArray *victims);

/* At least the rules' own. `victims` may be NULL. */
Millis victims_longest_grace(const Engine *engine, const GPtrArray *victims);
