/* The names behind the engine's ids, and the policy applied to the hardware: which pools a model
 * name means, and so what each team owns. An id, once given, never changes. Names that are
 * returned belong to the catalog. */
#pragma once

#include "engine/engine.h"
#include "policy/policy.h"

typedef struct Catalog Catalog;

/* Takes the policy over. */
Catalog *catalog_create(Policy *policy);
void catalog_destroy(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_destroy)

const Policy *catalog_policy(const Catalog *catalog);

/* To add or drop bookings and drains. Follow a change of bookings with catalog_configure(), and
 * one of drains by setting the engine's nodes again. */
Policy *catalog_edit_policy(Catalog *catalog);

/* ---- Hardware ---- */

/* Counts `gpus` more (or fewer) GPUs of this model and memory (0: unknown) on a node, and returns
 * their pool. Nodes that are dedicated to a team, or listed in a named pool, have pools of their
 * own. */
PoolId catalog_add_gpus(Catalog *catalog, const char *node, const char *model,
                        int64_t gpu_memory_mib, int64_t gpus);

/* The same for GPUs that failed before they could be identified: they only take up an index. */
void catalog_add_slots(Catalog *catalog, const char *node, int64_t slots);

/* Starts with the same pools as another, with the same ids and no GPUs. */
void catalog_inherit_pools(Catalog *catalog, const Catalog *from);

size_t catalog_pool_count(const Catalog *catalog);
int64_t catalog_pool_gpus(const Catalog *catalog, PoolId pool);
int64_t catalog_pool_memory_mib(const Catalog *catalog, PoolId pool);
const char *catalog_pool_model(const Catalog *catalog, PoolId pool);

/* NO_ID unless its nodes are dedicated. */
TeamId catalog_pool_team(const Catalog *catalog, PoolId pool);

/* When the policy has a node's GPUs drained: an array of Drain, which the caller frees. */
GArray *catalog_drains(const Catalog *catalog, const char *node);

/* Whether any of the patterns finds a node that has had GPUs. */
bool catalog_has_node(const Catalog *catalog, char *const *patterns);

/* The model, with its memory where another pool has the same model. */
const char *catalog_pool_name(const Catalog *catalog, PoolId pool);

/* The PoolIds that "H100|A100" accepts, best first; the caller frees the array. Names match by
 * whole tokens in any case: "h100" finds "NVIDIA H100 80GB HBM3", and "A10" never finds "A100".
 * An exact name finds only itself. A vendor or a named pool will do too. It is an error if none is
 * found. */
GArray *catalog_find_pools(const Catalog *catalog, const char *models, GError **error);

/* The pools of `models` (any, if that is NULL) whose GPUs are known to have this much memory. */
GArray *catalog_choose_pools(const Catalog *catalog, const char *models, int64_t gpu_memory_mib,
                             GError **error);

/* For a job that asks for this much of one GPU's memory: the pools, as above, and the share that
 * this is of the smallest of their cards, rounded up. */
GArray *catalog_choose_share(const Catalog *catalog, const char *models, int64_t gpu_memory_mib,
                             int64_t *gpu_milli, GError **error);

/* For NodeSpec.domains: the same id for the same name at a level of the policy's topology; NO_ID
 * for NULL or "". */
int32_t catalog_domain(Catalog *catalog, int32_t level, const char *name);

/* Gives an engine with no nodes one for each that the catalog has counted, with its GPUs alone. */
void catalog_sketch_nodes(const Catalog *catalog, Engine *engine);

/* ---- People ---- */

/* The policy's teams come first, in its order. A PolicyTeam moves when a team is added. */
size_t catalog_team_count(const Catalog *catalog);
const PolicyTeam *catalog_team(const Catalog *catalog, TeamId team);

/* NO_ID and an error with the nearest name, if there is no such team. */
TeamId catalog_find_team(const Catalog *catalog, const char *name, GError **error);

/* See policy_add_undeclared_team(). Follow it with catalog_configure(). */
TeamId catalog_add_team(Catalog *catalog, const char *name);

/* The same id for the same name; NO_ID for NULL or "". */
UserId catalog_user(Catalog *catalog, const char *name);

/* ---- Policy against hardware; add the hardware first ---- */

/* Each way in which the two disagree (an unknown model, more promised than there is), as
 * "FILE:LINE: cause". `policy check` calls them errors and a service warnings. The array frees
 * its strings. */
GPtrArray *catalog_problems(const Catalog *catalog);

/* Whether one more booking, or drain, could be had beside what the policy has. The error says how
 * many GPUs could be, or which node or GPU there isn't. */
bool catalog_check_booking(const Catalog *catalog, const PolicyBooking *booking, GError **error);
bool catalog_check_drain(const Catalog *catalog, const PolicyDrain *drain, GError **error);

/* Both leave out whatever can't be resolved. The caller sets the engine's nodes. */
Engine *catalog_create_engine(const Catalog *catalog);
void catalog_configure(const Catalog *catalog, Engine *engine);
