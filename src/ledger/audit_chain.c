#include "ledger/audit_chain.h"

#include <inttypes.h>
#include <string.h>

#include "base/quantity.h"
#include "ledger/state.h"

#define PRUNED "audit.pruned"

enum {
    VERIFIED_AT_ONCE = 5000,
    PRUNED_AT_ONCE = 1000,
};

typedef struct {
    AuditLink good; /* the last record that has been found sound */
    AuditLink saved;
    Millis before; /* it halts at a record that isn't older */
    bool has_halted;
    char *fault;
} Walk;

bool audit_link_parse(const char *text, AuditLink *link, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    if (!g_regex_match_simple("^[0-9]+:[0-9a-f]{64}\\z", text, G_REGEX_RAW, 0) ||
        !quantity_parse_integer(parts[0], 1, UNLIMITED, &link->seq, NULL))
        return error_set(error, ERROR_INPUT,
                         "'%.90s' is not a head as 'gpuaas audit verify' prints it: a number, a "
                         "colon and 64 hexadecimal digits",
                         text);
    g_strlcpy(link->hash.text, parts[1], sizeof link->hash.text);
    return true;
}

/* The last record that was pruned. The one that says so is part of the chain, and is checked. */
static AuditLink find_anchor(Ledger *ledger)
{
    AuditLink anchor = {0};
    DbRows rows = db_query(
        ledger->db, "SELECT details FROM audit WHERE kind = '" PRUNED "' ORDER BY seq DESC LIMIT 1",
        NULL);
    while (db_step(&rows)) {
        g_autoptr(json_t) details = json_loads(db_take_text(&rows), 0, NULL);
        const char *through = json_string_value(json_object_get(details, "through"));
        if (through)
            audit_link_parse(through, &anchor, NULL);
    }
    return anchor;
}

static char *link_text(const AuditLink *link)
{
    return g_strdup_printf("%" PRId64 ":%s", link->seq, link->hash.text);
}

static void compare_saved(Walk *walk)
{
    if (walk->saved.seq == walk->good.seq &&
        !g_str_equal(walk->saved.hash.text, walk->good.hash.text))
        walk->fault = g_strdup_printf("record %" PRId64 " does not have the saved hash: the log up "
                                      "to there was rewritten, or the head is another log's",
                                      walk->good.seq);
}

static void step(void *context, const AuditRecord *record)
{
    Walk *walk = context;
    if (walk->fault || walk->has_halted)
        return;
    AuditHash hash = audit_hash(walk->good.hash.text, record);
    if (record->seq != walk->good.seq + 1)
        walk->fault = g_strdup_printf("record %" PRId64 " is missing; the next one is %" PRId64,
                                      walk->good.seq + 1, record->seq);
    else if (g_strcmp0(hash.text, record->hash) != 0)
        walk->fault = g_strdup_printf("record %" PRId64 " does not match its hash: it was edited "
                                      "or moved, or the one before it was replaced",
                                      record->seq);
    walk->has_halted = walk->fault || record->at >= walk->before;
    if (walk->has_halted)
        return;
    walk->good = (AuditLink){record->seq, hash};
    compare_saved(walk);
}

static void start_at(Walk *walk, AuditLink anchor, Ledger *ledger)
{
    walk->good = anchor;
    if (audit_last(ledger) <= 0)
        walk->fault = g_strdup("the log has no records, though every start of the service is one");
    else if (audit_first(ledger) <= anchor.seq)
        walk->fault = g_strdup_printf("record %" PRId64 " stands before the start of the chain",
                                      audit_first(ledger));
    else
        compare_saved(walk);
}

static char *judge_end(const Walk *walk, const AuditLink *anchor)
{
    if (walk->saved.seq > walk->good.seq)
        return g_strdup_printf("the log ends at record %" PRId64 ", and the saved head is %" PRId64
                               ": it was shortened",
                               walk->good.seq, walk->saved.seq);
    if (walk->saved.seq && walk->saved.seq < anchor->seq)
        return g_strdup_printf("the saved head cannot be checked, as the log says that the records "
                               "up to %" PRId64 " have expired; use a later one",
                               anchor->seq);
    return NULL;
}

json_t *audit_chain_verify(Ledger *ledger, AuditLink after, AuditLink saved, GError **error)
{
    AuditLink anchor = find_anchor(ledger);
    Walk walk = {after, saved, .before = INT64_MAX};
    if (after.seq <= anchor.seq)
        start_at(&walk, anchor, ledger);
    bool is_read = audit_read(ledger, walk.good.seq, VERIFIED_AT_ONCE, step, &walk, error);
    bool is_done = walk.fault || walk.good.seq >= audit_last(ledger);
    /* Else a log that has lost its end under a running service would be asked for it for ever. */
    if (!is_done && walk.good.seq == MAX(after.seq, anchor.seq)) {
        walk.fault =
            g_strdup_printf("the records from %" PRId64 " on are missing", walk.good.seq + 1);
        is_done = true;
    }
    g_autofree char *fault = is_done && !walk.fault ? judge_end(&walk, &anchor) : walk.fault;
    g_autofree char *head = walk.good.seq ? link_text(&walk.good) : NULL;
    return is_read ? json_pack("{sb so sI sI so}", "done", is_done, "fault", json_text(fault),
                               "first", (json_int_t)anchor.seq + 1, "last",
                               (json_int_t)walk.good.seq, "head", json_text(head))
                   : NULL;
}

bool audit_chain_prune(Ledger *ledger, Millis before, Millis now, GError **error)
{
    AuditLink anchor = find_anchor(ledger);
    Walk walk = {anchor, .before = before};
    audit_read(ledger, anchor.seq, PRUNED_AT_ONCE, step, &walk, NULL);
    g_autofree char *fault = walk.fault;
    if (walk.good.seq > anchor.seq) {
        g_autofree char *through = link_text(&walk.good);
        g_autofree char *message = g_strdup_printf(
            "records %" PRId64 " to %" PRId64 " have expired", anchor.seq + 1, walk.good.seq);
        ledger_change(ledger, "DELETE FROM audit WHERE seq > ? AND seq <= ?",
                      DB_VALUES(db_int(anchor.seq), db_int(walk.good.seq)));
        audit_append(ledger, (AuditRecord){now, PRUNED, .message = message},
                     json_pack("{ss so}", "through", through, "before", json_seconds(before)));
    }
    if (fault)
        return error_set(error, ERROR_FAILED, "old audit records are no longer removed, because %s",
                         fault);
    return walk.good.seq - anchor.seq == PRUNED_AT_ONCE;
}
