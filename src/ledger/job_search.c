#include "ledger/job_search.h"

#include "ledger/state.h"

#define OUTLINES "SELECT id, name, namespace, team, user, command, state FROM jobs WHERE "

static bool visit_rows(DbRows rows, OutlineVisitor visit, void *context, GError **error)
{
    while (db_step(&rows)) {
        Record outline = {.id = db_take_int(&rows)};
        outline.name = (char *)db_take_text(&rows);
        outline.namespace = (char *)db_take_text(&rows);
        outline.team = (char *)db_take_text(&rows);
        outline.user = (char *)db_take_text(&rows);
        outline.command = (char *)db_take_text(&rows);
        if (record_parse_state(db_take_text(&rows), &outline.state))
            visit(context, &outline);
        else
            db_fail(rows.db, "a job has an unknown state; restore the file from a backup");
    }
    return db_check(rows.db, error);
}

bool ledger_each_outline(Ledger *ledger, bool ended_too, JobId before, int64_t most,
                         OutlineVisitor visit, void *context, GError **error)
{
    const char *sql = ended_too ? OUTLINES "id < ? ORDER BY id DESC LIMIT ?"
                                : OUTLINES "id < ? AND ended_at IS NULL ORDER BY id DESC LIMIT ?";
    return visit_rows(db_query(ledger->db, sql, DB_VALUES(db_int(before), db_int(most))), visit,
                      context, error);
}

bool ledger_each_outline_after(Ledger *ledger, JobId after, int64_t most, OutlineVisitor visit,
                               void *context, GError **error)
{
    return visit_rows(db_query(ledger->db, OUTLINES "id > ? ORDER BY id LIMIT ?",
                               DB_VALUES(db_int(after), db_int(most))),
                      visit, context, error);
}
