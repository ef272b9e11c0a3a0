#include "service/batch_view.h"

#include "service/notice_signal.h"

static json_t *id_view(JobId id)
{
    return id == NO_ID ? json_null() : json_integer(id);
}

void batch_view_add(json_t *view, const Record *record)
{
    const BatchState *batch = &record->batch;
    json_t *after = json_array();
    for (guint i = 0; batch->after && i < batch->after->len; i++)
        json_array_append_new(after, id_view(g_array_index(batch->after, JobId, i)));
    const char *signal = record->namespace ? NULL : notice_signal_name(batch->notice_signal);
    json_object_set_new(view, "after", after);
    json_object_set_new(view, "regardless", json_boolean(batch->regardless));
    json_object_set_new(view, "held_by", json_text(batch->held_by));
    json_object_set_new(view, "sweep", id_view(batch->sweep));
    json_object_set_new(view, "rerun_of", id_view(batch->rerun_of));
    json_object_set_new(view, "signal", json_text(signal));
    json_object_set_new(view, "saved_at", json_seconds(batch->saved_at ? batch->saved_at : NEVER));
}
