/* A booking gives a team more cells for a while. It has them a little early, for its keeper: a
 * claim of the engine's own that never starts. The keeper gives borrowers notice just in time, and
 * keeps their GPUs empty until the team's jobs take them or `keep_booked_free` has passed. */
#pragma once

#include "engine/state.h"

/* No keeper may have a claim meanwhile. */
void bookings_configure(Engine *engine, const EngineConfig *config);

/* Shares the pool's unpromised GPUs among its bookings, and sets Pool.changes_at. Returns how many
 * of the rest later bookings will need. */
int64_t bookings_allot(Engine *engine, Pool *pool);

/* Those of its booked GPUs that only keepers may use so far. */
int64_t bookings_not_begun_gpus(const Engine *engine, const Account *account);

/* What the bookings that have begun would give it with every GPU healthy. */
int64_t bookings_due_gpus(const Engine *engine, const Account *account);

/* Of the booking at this index; or NULL. */
Job *bookings_keeper(const Engine *engine, size_t index);

typedef struct Aside Aside;

/* Lifts the team's keepers, so that its jobs may take their place. NULL if nothing is kept. */
Aside *bookings_step_aside(Engine *engine, Team *team);

/* Puts back the keepers that nothing has disturbed, removes the others, and frees `aside`. */
void bookings_step_back(Engine *engine, Team *team, Aside *aside);

/* Makes the keepers that are missing. Comes after all owners, whose guarantees go first. */
void bookings_keep_free(Engine *engine);

Millis bookings_start_for(const Engine *engine, const Job *keeper);

/* The last moment at which these victims (or NULL) can have notice, and be gone in time. */
Millis bookings_notice_at(const Engine *engine, const Job *keeper, const GPtrArray *victims);
Millis bookings_kept_until(const Engine *engine, const Job *keeper);

/* When one next begins, or is no longer kept free; or NEVER. */
Millis bookings_next_change(const Engine *engine);
