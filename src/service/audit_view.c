#include "service/audit_view.h"

/* A search may pass over many records, so this reads no more of one than it must. */
static bool is_seen(const Caller *caller, const AuditRecord *record)
{
    if (!record->team)
        return false;
    g_autoptr(json_t) details = caller->rights ? json_loads(record->details, 0, NULL) : NULL;
    return access_sees_work(caller, record->team, record->user,
                            json_string_value(json_object_get(details, "namespace")));
}

json_t *audit_view(const Caller *caller, const AuditRecord *record)
{
    if (access_is_admin(caller))
        return audit_record_json(record);
    if (!is_seen(caller, record))
        return NULL;
    json_t *view = audit_record_json(record);
    /* That may be another team's job, and could be guessed from the hash. */
    if (json_object_del(json_object_get(view, "details"), "for") == 0)
        json_object_set_new(view, "hash", json_null());
    return view;
}
