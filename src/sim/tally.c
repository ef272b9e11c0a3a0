#include "sim/tally.h"

#include <inttypes.h>

typedef struct {
    const Remark *remark;
    int64_t rows;
    int first_line;
} Count;

struct Tally {
    GArray *counts;
};

Tally *tally_create(void)
{
    Tally *tally = g_new(Tally, 1);
    tally->counts = g_array_new(FALSE, FALSE, sizeof(Count));
    return tally;
}

void tally_destroy(Tally *tally)
{
    if (!tally)
        return;
    g_array_unref(tally->counts);
    g_free(tally);
}

static Count *count_at(const Tally *tally, guint index)
{
    return &g_array_index(tally->counts, Count, index);
}

void tally_add(Tally *tally, const Remark *remark, int line)
{
    guint index = 0;
    while (index < tally->counts->len && count_at(tally, index)->remark != remark)
        index++;
    if (index == tally->counts->len)
        g_array_append_vals(tally->counts, &(Count){remark, 0, line}, 1);
    count_at(tally, index)->rows++;
}

int64_t tally_skipped(const Tally *tally)
{
    int64_t rows = 0;
    for (guint i = 0; i < tally->counts->len; i++)
        rows += count_at(tally, i)->remark->is_skipped ? count_at(tally, i)->rows : 0;
    return rows;
}

void tally_warn(const Tally *tally, const char *path, GPtrArray *warnings)
{
    for (guint i = 0; i < tally->counts->len; i++) {
        const Count *count = count_at(tally, i);
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s: %s %" PRId64 " %s line %d): %s", path,
                                        count->remark->is_skipped ? "skipped" : "kept", count->rows,
                                        count->rows == 1 ? "row (on" : "rows (first on",
                                        count->first_line, count->remark->words));
    }
}

json_t *tally_json(const Tally *tally, bool is_skipped)
{
    json_t *list = json_array();
    for (guint i = 0; i < tally->counts->len; i++) {
        const Count *count = count_at(tally, i);
        if (count->remark->is_skipped == is_skipped)
            json_array_append_new(list,
                                  json_pack("{ss sI si ss}", "reason", count->remark->code, "rows",
                                            (json_int_t)count->rows, "first_line",
                                            count->first_line, "message", count->remark->words));
    }
    return list;
}
