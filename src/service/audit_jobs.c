#include "service/audit_jobs.h"

void audit_job_event(Ledger *ledger, const Record *record, const Event *event)
{
    g_autofree char *kind = g_strconcat("job.", event->kind, NULL);
    AuditRecord entry = {.at = event->at,
                         .kind = kind,
                         .team = record->team,
                         .user = record->user,
                         .job = record->id,
                         .reason = event->reason,
                         .message = event->message};
    audit_append(ledger, entry,
                 json_pack("{so ss}", "name", json_text(record->name), "state",
                           record_state_name(record->state)));
}
