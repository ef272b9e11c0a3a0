#include "ledger/spans.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "ledger/state.h"
#include "ledger/usage_totals.h"
#include "policy/words.h"

/* begin() and read_span() follow this order. */
#define SPAN_COLUMNS \
    "job, team, user, model, gpu_milli, tier, since, until, namespace, lost_ms, estimated"
#define OPEN_SPANS "SELECT " SPAN_COLUMNS " FROM spans WHERE until IS NULL"

enum {
    /* A span of scale N lasted less than 2^N ms, so the index by scale and end bounds its start. */
    LARGEST_SCALE = 48
};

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
    span.namespace = db_take_text(row);
    span.lost_ms = db_take_int(row);
    span.is_estimated = db_take_int(row);
    return span;
}

static DbRows query_open_span(Ledger *ledger, JobId job)
{
    return db_query(ledger->db, OPEN_SPANS " AND job = ?", DB_VALUES(db_int(job)));
}

static void audit_span(Ledger *ledger, const Span *span)
{
    bool is_over = span->until < NEVER;
    g_autofree char *length =
        is_over ? g_strconcat(" for ", span->is_estimated ? "an estimated " : "",
                              quantity_duration(span->until - span->from).text, NULL)
                : g_strdup("");
    g_autofree char *message =
        g_strdup_printf("job %" PRId64 " %s %s%s, %s", span->job, is_over ? "held" : "holds",
                        words_gpus(span->gpu_milli).text, length, words_tier(span->tier));
    AuditRecord entry = {.at = is_over ? span->until : span->from,
                         .kind = is_over ? "usage.ended" : "usage.began",
                         .team = span->team,
                         .user = span->user,
                         .job = span->job,
                         .message = message};
    audit_append(ledger, entry,
                 json_pack("{so so so ss so so so sb}", "namespace", json_text(span->namespace),
                           "model", json_text(span->model), "gpus", json_milli(span->gpu_milli),
                           "tier", words_tier(span->tier), "from", json_seconds(span->from),
                           "until", json_seconds(span->until), "lost", json_seconds(span->lost_ms),
                           "estimated", span->is_estimated));
}

static bool says_the_same(const Span *span, const Record *record)
{
    return g_str_equal(span->team, record->team) && g_str_equal(span->user, record->user) &&
           (!record_model(record) || g_strcmp0(span->model, record_model(record)) == 0) &&
           span->gpu_milli == record_held_milli(record) && span->tier == record->tier;
}

static void begin(Ledger *ledger, const Record *record, Millis at)
{
    Span span = {
        record->id,   record->team, record->user, record_model(record), record_held_milli(record),
        record->tier, at,           NEVER,        record->namespace};
    ledger_change(
        ledger, "INSERT INTO spans (" SPAN_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?, 0, 0)",
        DB_VALUES(db_int(span.job), db_text(span.team), db_text(span.user), db_text(span.model),
                  db_int(span.gpu_milli), db_text(words_tier(span.tier)), db_int(at),
                  db_text(span.namespace)));
    audit_span(ledger, &span);
    usage_totals_drop_from(ledger, at);
    ledger->span_revision++;
}

/* One that took no time, or less because the clock was set back, is dropped. */
void spans_end(Ledger *ledger, JobId job, Millis at, bool is_estimated)
{
    Millis length = 0;
    for (DbRows rows = query_open_span(ledger, job); db_step(&rows);) {
        Span span = read_span(&rows);
        length = MAX(at - span.from, 0);
        span.until = span.from + length;
        span.lost_ms = length ? span.lost_ms : 0;
        span.is_estimated = is_estimated;
        audit_span(ledger, &span);
        usage_totals_drop_from(ledger, is_estimated ? span.from : span.until);
    }
    if (length)
        ledger_change(
            ledger,
            "UPDATE spans SET until = ?, estimated = ?, scale = ? WHERE job = ? AND until IS NULL",
            DB_VALUES(db_int(at), db_int(is_estimated), db_int(g_bit_storage((gulong)length)),
                      db_int(job)));
    else
        ledger_change(ledger, "DELETE FROM spans WHERE job = ? AND until IS NULL",
                      DB_VALUES(db_int(job)));
    ledger->span_revision++;
}

void spans_note_loss(Ledger *ledger, JobId job, Millis lost_ms)
{
    ledger_change(ledger, "UPDATE spans SET lost_ms = lost_ms + ? WHERE job = ? AND until IS NULL",
                  DB_VALUES(db_int(lost_ms), db_int(job)));
}

void spans_follow(Ledger *ledger, const Record *record, Millis at)
{
    bool holds = record_has_gpus(record);
    bool is_open = false;
    bool is_current = false;
    for (DbRows rows = query_open_span(ledger, record->id); db_step(&rows);) {
        Span span = read_span(&rows);
        is_open = true;
        is_current = holds && says_the_same(&span, record);
        /* The GPUs of a pod that was found running are worked out later; it had them all along. */
        bool was_unknown = span.gpu_milli && !span.model && record_model(record);
        at = holds && was_unknown ? span.from : MAX(at, span.from);
    }
    if (is_open && !is_current)
        spans_end(ledger, record->id, at, false);
    if (holds && !is_current)
        begin(ledger, record, at);
}

int64_t spans_revision(const Ledger *ledger)
{
    return ledger->span_revision;
}

static void visit_rows(DbRows rows, SpanVisitor visit, void *context)
{
    while (db_step(&rows)) {
        Span span = read_span(&rows);
        visit(context, &span);
    }
}

void spans_each_within(Ledger *ledger, Millis from, Millis until, SpanVisitor visit, void *context)
{
    visit_rows(db_query(ledger->db, OPEN_SPANS " AND since < ?", DB_VALUES(db_int(until))), visit,
               context);
    for (int scale = 1; scale <= LARGEST_SCALE; scale++)
        visit_rows(db_query(ledger->db,
                            "SELECT " SPAN_COLUMNS " FROM spans WHERE scale = ?1 AND until > ?2 "
                            "AND until < ?3 + (1 << ?1) AND since < ?3",
                            DB_VALUES(db_int(scale), db_int(from), db_int(until))),
                   visit, context);
}

Millis spans_earliest(Ledger *ledger)
{
    Millis earliest = NEVER;
    DbRows rows = db_query(ledger->db, "SELECT min(since) FROM spans WHERE until IS NULL", NULL);
    while (db_step(&rows))
        earliest = db_take_int_or(&rows, NEVER);
    for (int scale = 1; scale <= LARGEST_SCALE; scale++) {
        rows = db_query(ledger->db, "SELECT min(until) - (1 << ?1) FROM spans WHERE scale = ?1",
                        DB_VALUES(db_int(scale)));
        while (db_step(&rows)) {
            Millis bound = db_take_int_or(&rows, NEVER);
            earliest = MIN(earliest, bound);
        }
    }
    return earliest;
}

Millis spans_nth_end(Ledger *ledger, Millis from, int64_t count)
{
    Millis end = NEVER;
    DbRows rows = db_query(
        ledger->db, "SELECT until FROM spans WHERE until > ? ORDER BY until LIMIT 1 OFFSET ?",
        DB_VALUES(db_int(from), db_int(count - 1)));
    while (db_step(&rows))
        end = db_take_int(&rows);
    return end;
}
