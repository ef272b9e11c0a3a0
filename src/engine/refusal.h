/* Why a line can't borrow. Most lines of a backlog are never tried, so this is worked out when it
 * is to be said: by a try on free room, which is then taken back. */
#pragma once

#include "engine/state.h"

/* Why the job may not borrow, whatever room there is; or REASON_NONE. */
Reason refusal_bar(const Engine *engine, const Job *job);

/* Brings Line.refusal up to date. One that could start, as between an event and its pass, keeps
 * what it has. A protected line has none. */
void refusal_renew(Engine *engine, Line *line);

/* Cheaper: it is enough that nothing has happened since which could let the line in. */
void refusal_renew_for_round(Engine *engine, Line *line);
