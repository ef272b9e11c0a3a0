#include "local/gpus_track.h"

#include "base/quantity.h"
#include "local/gpus_list.h"

/* What the report has in the place of a GPU that it doesn't name; or NULL. */
static const Gpu *find_successor(const GArray *report, const Gpu *known)
{
    const Gpu *nameless = NULL;
    for (guint i = 0; i < report->len; i++) {
        const Gpu *gpu = &g_array_index(report, Gpu, i);
        if (g_strcmp0(gpu->card, known->card) == 0)
            return gpu;
        if (!gpu->card && (gpu->index == known->index || known->files.is_instance))
            nameless = gpu;
    }
    return nameless;
}

static void carry_over(Gpu *gpu, const Gpu *known)
{
    if (!gpu->model)
        gpu->model = g_strdup(known->model);
    if (!gpu->memory_mib)
        gpu->memory_mib = known->memory_mib;
    if (!gpu->files.is_known)
        gpu->files = known->files;
}

static void keep_resting(Gpu *gpu, const Gpu *known, Millis xid_rest, Millis now)
{
    if (gpu->xid) {
        gpu->xid_at = now;
    } else if (known && known->xid_at && now - known->xid_at < xid_rest) {
        gpu->xid = known->xid;
        gpu->xid_at = known->xid_at;
    }
    if (gpu->xid && !gpu->fault)
        gpu->fault = g_strdup_printf("the driver has reported Xid %d; see what 'dmesg' says. It "
                                     "is used again after %s without another",
                                     gpu->xid, quantity_duration(xid_rest).text);
}

static Gpu as_lost(const Gpu *known, const Gpu *successor)
{
    Gpu lost = gpus_list_copy_gpu(known);
    g_free(lost.fault);
    lost.fault = g_strdup(successor ? successor->fault
                                    : "the driver no longer lists it; see what 'dmesg' says");
    lost.xid_at = known->xid_at;
    lost.is_measured = false;
    g_array_set_size(lost.processes, 0);
    return lost;
}

GArray *gpus_track(const GArray *known, const GArray *report, Millis xid_rest, Millis now)
{
    g_autoptr(GPtrArray) replaced = g_ptr_array_new();
    g_autoptr(GArray) lost = g_array_new(FALSE, FALSE, sizeof(Gpu));
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < known->len; i++) {
        const Gpu *gpu = &g_array_index(known, Gpu, i);
        if (!gpu->card || gpus_list_find(report, gpu->uuid))
            continue;
        const Gpu *successor = find_successor(report, gpu);
        if (successor && !successor->fault)
            continue; /* its card has been partitioned anew */
        Gpu kept = as_lost(gpu, successor);
        g_array_append_val(lost, kept);
        g_array_append_val(places, i);
        g_ptr_array_add(replaced, (Gpu *)successor);
    }
    GArray *gpus = gpus_list_create();
    for (guint i = 0; i < report->len; i++) {
        const Gpu *reported = &g_array_index(report, Gpu, i);
        if (g_ptr_array_find(replaced, reported, NULL))
            continue;
        Gpu gpu = gpus_list_copy_gpu(reported);
        const Gpu *before = gpus_list_find(known, gpu.uuid);
        if (before)
            carry_over(&gpu, before);
        keep_resting(&gpu, before, xid_rest, now);
        g_array_append_val(gpus, gpu);
    }
    for (guint i = 0; i < lost->len; i++) {
        guint place = MIN(g_array_index(places, guint, i), gpus->len);
        g_array_insert_vals(gpus, place, &g_array_index(lost, Gpu, i), 1);
    }
    return gpus;
}
