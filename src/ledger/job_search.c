#include "ledger/job_search.h"

#include "ledger/state.h"

#define OUTLINES "SELECT id, name, namespace, team, user, command, state FROM jobs WHERE id < ? "

bool ledger_each_outline(Ledger *ledger, bool ended_too, JobId before, int64_t most,
                         OutlineVisitor visit, void *context, GError **error)
{
    const char *sql = ended_too ? OUTLINES "ORDER BY id DESC LIMIT ?"
                                : OUTLINES "AND ended_at IS NULL ORDER BY id DESC LIMIT ?";
    DbRows rows = db_query(ledger->db, sql, DB_VALUES(db_int(before), db_int(most)));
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
            db_fail(ledger->db, "a job has an unknown state; restore the file from a backup");
    }
    return db_check(ledger->db, error);
}
