#include "engine/prospects.h"

#include "engine/rebalance.h"
#include "engine/request.h"

static void survey_slot(const Engine *engine, Prospects *prospects, size_t slot)
{
    if (slot == NO_REQUEST_SLOT)
        request_set_add(&prospects->may_start, slot);
    for (const GSList *at = engine->request_slots[slot]; at; at = at->next) {
        Request *request = at->data;
        const Findings *findings = request_findings(engine, request);
        bool others_yield =
            engine->opportunistic_count && request->sample->spec.class == CLASS_STANDARD;
        if (findings->no_free_room != engine->turn ||
            (others_yield && findings->no_room_by_yielding != engine->turn))
            request_set_add(&prospects->may_start, slot);
        if (findings->no_room_for_one != engine->turn)
            request_set_add(&prospects->has_room, slot);
    }
}

static void survey(const Engine *engine, Prospects *prospects, const RequestSet *requests)
{
    for (size_t i = 0; i < G_N_ELEMENTS(requests->words); i++) {
        for (uint64_t left = requests->words[i] & ~prospects->known.words[i]; left;
             left &= left - 1)
            survey_slot(engine, prospects, i * 64 + __builtin_ctzll(left));
        prospects->known.words[i] |= requests->words[i];
    }
}

static bool overlap(const RequestSet *a, const RequestSet *b)
{
    uint64_t both = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(a->words); i++)
        both |= a->words[i] & b->words[i];
    return both;
}

bool prospects_are_none(Engine *engine, Prospects *prospects, const Team *team, JobClass class)
{
    const ClassLines *lines = &team->lineup.classes[class];
    survey(engine, prospects, &lines->requests);
    if (overlap(&lines->requests, &prospects->may_start) ||
        overlap(&lines->outranking,
                lines->displacing_failed ? &prospects->has_room : &lines->outranking))
        return false;
    int64_t least_milli = team->lineup.least_rebalancing_milli;
    return class != CLASS_STANDARD || least_milli == UNLIMITED ||
           (!overlap(&lines->requests, &prospects->has_room) &&
            !rebalance_may_help_team(engine, team, least_milli));
}

void prospects_forget(Prospects *prospects, const RequestSet *requests)
{
    for (size_t i = 0; i < G_N_ELEMENTS(requests->words); i++) {
        /* What is sure to fail stays so for the whole turn. */
        uint64_t stale =
            requests->words[i] & (prospects->may_start.words[i] | prospects->has_room.words[i]);
        prospects->known.words[i] &= ~stale;
        prospects->may_start.words[i] &= ~stale;
        prospects->has_room.words[i] &= ~stale;
    }
}
