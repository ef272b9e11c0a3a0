#include "ledger/spans.h"

#include "ledger/state.h"
#include "policy/words.h"

/* begin() and read_span() follow this order. */
#define SPAN_COLUMNS "job, team, user, model, gpu_milli, tier, since, until"

static Span read_span(DbRows *row)
{
    Span span = {.job = db_take_int(row)};
    span.team = db_take_text(row);
    span.user = db_take_text(row);
    span.model = db_take_text(row);
    span.gpu_milli = db_take_int(row);
    bool guaranteed = g_str_equal(db_take_text(row), words_tier(TIER_GUARANTEED));
    span.tier = guaranteed ? TIER_GUARANTEED : TIER_BORROWED;
    span.from = db_take_int(row);
    span.until = db_take_int_or(row, NEVER);
    return span;
}

static bool says_the_same(const Span *span, const Record *record)
{
    return g_str_equal(span->team, record->team) && g_str_equal(span->user, record->user) &&
           (!record_model(record) || g_strcmp0(span->model, record_model(record)) == 0) &&
           span->gpu_milli == record_held_milli(record) && span->tier == record->tier;
}

static void begin(Ledger *ledger, const Record *record, Millis at)
{
    ledger_change(ledger, "INSERT INTO spans (" SPAN_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
                  DB_VALUES(db_int(record->id), db_text(record->team), db_text(record->user),
                            db_text(record_model(record)), db_int(record_held_milli(record)),
                            db_text(words_tier(record->tier)), db_int(at)));
    ledger->span_revision++;
}

/* One that took no time, or less because the clock was set back, is dropped. */
void spans_end(Ledger *ledger, JobId job, Millis at)
{
    ledger_change(ledger,
                  "UPDATE spans SET until = ?1 WHERE job = ?2 AND until IS NULL AND since < ?1",
                  DB_VALUES(db_int(at), db_int(job)));
    ledger_change(ledger, "DELETE FROM spans WHERE job = ? AND until IS NULL",
                  DB_VALUES(db_int(job)));
    ledger->span_revision++;
}

void spans_follow(Ledger *ledger, const Record *record, Millis at)
{
    bool holds = record_has_gpus(record);
    bool is_open = false;
    bool is_current = false;
    DbRows rows =
        db_query(ledger->db, "SELECT " SPAN_COLUMNS " FROM spans WHERE job = ? AND until IS NULL",
                 DB_VALUES(db_int(record->id)));
    while (db_step(&rows)) {
        Span span = read_span(&rows);
        is_open = true;
        is_current = holds && says_the_same(&span, record);
        /* The GPUs of a pod that was found running are worked out later; it had them all along. */
        at = holds && !span.model && record_model(record) ? span.from : MAX(at, span.from);
    }
    if (is_open && !is_current)
        spans_end(ledger, record->id, at);
    if (holds && !is_current)
        begin(ledger, record, at);
}

int64_t spans_revision(const Ledger *ledger)
{
    return ledger->span_revision;
}

void spans_each(Ledger *ledger, Millis since, SpanVisitor visit, void *context)
{
    DbRows rows = db_query(ledger->db,
                           "SELECT " SPAN_COLUMNS " FROM spans WHERE until > ? UNION ALL "
                           "SELECT " SPAN_COLUMNS " FROM spans WHERE until IS NULL",
                           DB_VALUES(db_int(since)));
    while (db_step(&rows)) {
        Span span = read_span(&rows);
        visit(context, &span);
    }
}
