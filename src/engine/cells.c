#include "engine/cells.h"

#include "engine/bookings.h"
#include "engine/elastic.h"
#include "engine/homes.h"
#include "engine/job.h"
#include "engine/resources.h"
#include "engine/room.h"
#include "engine/space.h"
#include "engine/tenure.h"
#include "engine/usage.h"

static int by_team_then_larger_first(const void *left, const void *right, void *none G_GNUC_UNUSED)
{
    const Cell *a = left;
    const Cell *b = right;
    int order = ORDER(a->account->team->id, b->account->team->id);
    order = order ? order : resources_compare(b->size, a->size);
    return order ? order : ORDER(b->ends_at, a->ends_at);
}

void cells_sort(Cells cells)
{
    g_qsort_with_data(cells.items, (int)cells.count, sizeof(Cell), by_team_then_larger_first, NULL);
}

bool cells_may_use_card(const Cell *cell, const Card *card)
{
    return card->cell ? card->cell == cell : cells_spare(cell).gpu_milli > 0;
}

static void room_in_cell(Room *room, const Cell *cell, Occasion occasion)
{
    room_of_size(room, occasion == WHEN_IDLE ? cell->size : cells_spare(cell));
    if (occasion == WHEN_IDLE || !cell->replica_count)
        return;
    room->residents = cell->used.gpu_milli || cell->used.alone;
    room->loners = cell->used.alone;
    const Node *node = cell->home->node;
    for (size_t i = 0; i < node->card_count; i++)
        if (node->cards[i].cell == cell)
            room->free_milli[room->card_count++] = MILLI - node->cards[i].guaranteed_milli;
}

static bool could_be_alone(const Cell *cell, Resources need)
{
    return !need.alone ||
           (cell->whole_node && (!need.gpu_milli || need.gpu_milli == cell->size.gpu_milli));
}

static bool fits_in_cells(const Engine *engine, Cells cells, const Job *job, Occasion occasion)
{
    g_auto(Packing) packing = packing_create(job);
    /* A gang's members with no GPU need no cell on a node that nobody can own. */
    for (size_t set = 0; engine->gpuless_node_count && set < job->spec.set_count; set++)
        if (!job_set(job, set)->each.gpu_milli)
            packing_skip(&packing, set);
    int64_t least_milli = job_set(job, job->spec.set_count - 1)->each.gpu_milli;
    for (size_t i = 0; i < cells.count && packing.total_left; i++) {
        const Cell *cell = &cells.items[i];
        Resources most = occasion == WHEN_IDLE ? cell->size : cells_spare(cell);
        if ((least_milli >= MILLI && most.gpu_milli < least_milli) ||
            (occasion == AT_PRESENT && !tenure_allows(engine, cell, job)))
            continue;
        Room room;
        room_in_cell(&room, cell, occasion);
        for (size_t set = 0; set < job->spec.set_count; set++)
            if (could_be_alone(cell, job_set(job, set)->each))
                packing_fill(&packing, set, &room);
    }
    return !packing.total_left;
}

bool cells_could_hold(const Engine *engine, Cells cells, const Job *job)
{
    return cells.count && fits_in_cells(engine, cells, job, WHEN_IDLE);
}

bool cells_could_hold_anywhere(const Engine *engine, const Job *job)
{
    for (size_t i = 0; job->gpu_milli && i < job_pool_count(engine, job); i++)
        if (cells_could_hold(engine, account_of(job->team, job_pool(engine, job, i))->cells, job))
            return true;
    return false;
}

/* Needed beside the cells, since a shortfall can leave guaranteed jobs outside any. */
bool cells_are_within_guarantee(const Engine *engine, const Account *account, const Job *job)
{
    int64_t kept_milli = job->spec.is_heir ? 0 : account->heirs_milli;
    if (!job_is_keeper(job))
        kept_milli += bookings_not_begun_gpus(engine, account) * MILLI;
    /* As tenure_allows(), where owned and booked GPUs are in one cell. */
    if (job->spec.class == CLASS_PROTECTED &&
        account->protected_milli + job->gpu_milli >
            (account->owned_gpus - account->booked_gpus) * MILLI)
        return false;
    return account->used_milli[TIER_GUARANTEED] + kept_milli + job->gpu_milli <=
           account->owned_gpus * MILLI;
}

bool cells_have_room(const Engine *engine, const Account *account, const Job *job)
{
    return cells_are_within_guarantee(engine, account, job) &&
           fits_in_cells(engine, account->cells, job, AT_PRESENT);
}

Cell *cells_bring(Engine *engine, const Job *job, Bank *bank, Resources need)
{
    const Account *account = account_of(job->team, bank->pool);
    if (!resources_fit(need, resources_minus(bank->size, bank->tied)))
        return NULL;
    /* One that is at home here needs no packing to be found, so it can't be missed. */
    Cell *at_home = NULL;
    for (Cell *cell = bank->cells; cell; cell = cell->next)
        if (cell->account == account && !cell->replica_count && resources_fit(need, cell->size))
            at_home = MAX(at_home, cell);

    const Cell *failed = NULL;
    for (size_t i = account->cells.count; i-- > 0;) {
        Cell *cell = &account->cells.items[i];
        if (cell->replica_count || !resources_fit(need, cell->size) ||
            (failed && !resources_compare(cell->size, failed->size)))
            continue;
        failed = cell;
        if (!tenure_allows(engine, cell, job))
            continue;
        if (at_home && !resources_compare(cell->size, at_home->size))
            return at_home;
        if (homes_move(engine, cell, bank))
            return cell;
    }
    return NULL;
}

void cells_pin(Engine *engine, Cell *cell, int sign)
{
    bank_renew_version(engine, cell->home);
    bool was_tied = cell->replica_count;
    TRAIL_ADD(&engine->trail, cell->replica_count, sign);
    if (was_tied != (cell->replica_count > 0))
        resources_add(&engine->trail, &cell->home->tied, cell->size, sign);
}

static void account_for(Engine *engine, const Replica *replica, Cell *cell, int sign)
{
    Trail *trail = &engine->trail;
    Resources each = replica->set->each;
    Resources used = {0, each.cpu_milli, each.memory_mib};
    for (size_t i = 0; i < replica->card_count; i++) {
        Card *card = &replica->node->cards[replica->cards[i]];
        TRAIL_ADD(trail, card->guaranteed_milli, sign * resources_per_card(each));
        Cell *user = card->guaranteed_milli ? cell : NULL;
        used.gpu_milli += card->cell == user ? 0 : MILLI;
        TRAIL_SET(trail, card->cell, user);
    }
    resources_add(trail, &cell->used, used, sign);
    if (each.alone)
        TRAIL_SET(trail, cell->used.alone, sign > 0);
    if (replica->is_protected)
        TRAIL_ADD(trail, cell->protected_count, sign);
    cells_pin(engine, cell, sign);
}

void cells_enter(Engine *engine, Replica *replica, Cell *cell)
{
    TRAIL_SET(&engine->trail, replica->is_protected, replica->job->spec.class == CLASS_PROTECTED);
    account_for(engine, replica, cell, 1);
    TRAIL_SET(&engine->trail, replica->cell, cell);
}

void cells_leave(Engine *engine, Job *job)
{
    for (size_t i = 0; i < job->replica_count; i++) {
        Replica *replica = &job->replicas[i];
        if (replica->cell) {
            account_for(engine, replica, replica->cell, -1);
            TRAIL_SET(&engine->trail, replica->cell, NULL);
        }
    }
}

Bank *cells_bank_under(const Replica *replica)
{
    const Node *node = replica->node;
    for (size_t i = 0; i < replica->card_count; i++)
        if (!node->cards[replica->cards[i]].bank ||
            node->cards[replica->cards[i]].bank->pool != replica->job->pool)
            return NULL;
    return pool_bank_on(node, replica->job->pool);
}

/* What the replica would add to `cell`, or to an empty one if that is NULL. */
static Resources footprint(const Replica *replica, const Cell *cell)
{
    Resources need = replica->set->each;
    need.gpu_milli = 0;
    for (size_t i = 0; i < replica->card_count; i++) {
        const Cell *user = replica->node->cards[replica->cards[i]].cell;
        if (user && user != cell)
            return (Resources){.gpu_milli = UNLIMITED};
        need.gpu_milli += user ? 0 : MILLI;
    }
    if (need.alone)
        need.gpu_milli = replica->node->size.gpu_milli;
    return need;
}

static bool enter_in_place(Engine *engine, Replica *replica)
{
    if (!replica->card_count && !replica->node->size.gpu_milli)
        return true;
    Bank *bank = cells_bank_under(replica);
    if (!bank)
        return false;
    const Account *account = account_of(replica->job->team, bank->pool);
    Cell *best = NULL;
    for (Cell *cell = bank->cells; cell; cell = cell->next)
        if (cell->account == account && cell->replica_count &&
            resources_fit(footprint(replica, cell), cells_spare(cell)) &&
            tenure_allows(engine, cell, replica->job))
            best = MAX(best, cell);
    if (!best)
        best = cells_bring(engine, replica->job, bank, footprint(replica, NULL));
    if (best)
        cells_enter(engine, replica, best);
    return best;
}

bool cells_enter_in_place(Engine *engine, Job *job)
{
    TrailMark mark = trail_begin(&engine->trail);
    bool entered = true;
    /* Replicas with GPUs first: they decide which cells come to the nodes. */
    for (int with_gpus = 1; with_gpus >= 0; with_gpus--)
        for (size_t i = 0; entered && i < job->replica_count; i++)
            if (!job->replicas[i].cell && (job->replicas[i].card_count > 0) == with_gpus)
                entered = enter_in_place(engine, &job->replicas[i]);
    return trail_end(&engine->trail, mark, entered);
}

static void set_tier(Engine *engine, Job *job, Tier tier)
{
    usage_charge(engine, job, -1);
    TRAIL_SET(&engine->trail, job->tier, tier);
    usage_charge(engine, job, 1);
}

/* An owner may be waiting for the job's min_runtime to end, and was promised no longer a wait. */
static bool is_claimed_by_owner(const Engine *engine, const Job *job)
{
    Job *claim;
    EACH_JOB(claim, engine->loose_claims) {
        if (!claim->counted || claim->tier != TIER_GUARANTEED)
            continue;
        for (size_t i = 0; i < job->replica_count; i++)
            EACH(Replica, other, job->replicas[i].node->replicas)
                if (other->job == claim)
                    return space_is_overdrawn(job, SOON);
    }
    return false;
}

bool cells_promote(Engine *engine, Job *job)
{
    if (!elastic_may_own(engine, job) ||
        !cells_are_within_guarantee(engine, account_of(job->team, job->pool), job) ||
        is_claimed_by_owner(engine, job) || !cells_enter_in_place(engine, job))
        return false;
    set_tier(engine, job, TIER_GUARANTEED);
    return true;
}

void cells_demote(Engine *engine, Job *job)
{
    cells_leave(engine, job);
    set_tier(engine, job, TIER_BORROWED);
}
