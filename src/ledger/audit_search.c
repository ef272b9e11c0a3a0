#include "ledger/audit_search.h"

#include "ledger/state.h"

enum {
    SEARCHED_AT_ONCE = 50000
};

#define SEARCH(condition, order) \
    "SELECT " AUDIT_COLUMNS " FROM audit WHERE " condition " AND seq BETWEEN ?2 AND ?3 " \
    "AND (?4 IS NULL OR kind = ?4 OR instr(kind, ?4 || '.') = 1) AND (?5 IS NULL OR team = ?5) " \
    "AND (?6 IS NULL OR user = ?6 OR actor = ?6) AND at >= ?7 AND at < ?8 " \
    "ORDER BY seq " order " LIMIT ?9"

void audit_filter_clear(AuditFilter *filter)
{
    g_free(filter->kind);
    g_free(filter->team);
    g_free(filter->user);
}

static const char *choose_query(const AuditFilter *filter)
{
    if (filter->job)
        return filter->newest_first ? SEARCH("job = ?1", "DESC") : SEARCH("job = ?1", "ASC");
    return filter->newest_first ? SEARCH("?1 = 0", "DESC") : SEARCH("?1 = 0", "ASC");
}

static int64_t choose_length(const AuditFilter *filter)
{
    if (filter->job)
        return UNLIMITED; /* as its records have an index */
    bool has_period = filter->from || (filter->until && filter->until != NEVER);
    return filter->kind || filter->team || filter->user || has_period ? SEARCHED_AT_ONCE
                                                                      : AUDIT_RECORDS_PER_PAGE;
}

AuditStretch audit_search_stretch(Ledger *ledger, const AuditFilter *filter, int64_t after)
{
    const int64_t first = audit_first(ledger);
    const int64_t last = audit_last(ledger);
    const int64_t reach = choose_length(filter) - 1;
    if (filter->newest_first) {
        int64_t high = after ? MIN(after - 1, last) : last;
        int64_t low = MAX(high - reach, first);
        return (AuditStretch){low, high, low == first ? 0 : low};
    }
    int64_t low = MAX(after + 1, first);
    int64_t high = MIN(low + reach, last);
    return (AuditStretch){low, high, high == last ? 0 : high};
}

bool audit_search(Ledger *ledger, const AuditFilter *filter, AuditStretch *stretch, int64_t most,
                  AuditVisitor visit, void *context, GError **error)
{
    DbRows rows =
        db_query(ledger->db, choose_query(filter),
                 DB_VALUES(db_int(filter->job), db_int(stretch->low), db_int(stretch->high),
                           db_text(filter->kind), db_text(filter->team), db_text(filter->user),
                           db_int(filter->from), db_int(filter->until ? filter->until : NEVER),
                           db_int(most)));
    int64_t reached = filter->newest_first ? stretch->low : stretch->high;
    for (int64_t count = 1; db_step(&rows); count++) {
        AuditRecord record = audit_take_row(&rows);
        visit(context, &record);
        if (count == most)
            reached = record.seq;
    }
    if (filter->newest_first)
        stretch->high = reached - 1;
    else
        stretch->low = reached + 1;
    return db_check(ledger->db, error);
}
