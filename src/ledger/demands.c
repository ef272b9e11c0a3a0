#include "ledger/demands.h"

#include "ledger/state.h"

/* As many of the largest pod as hold the same GPUs. */
static PodSet even_out(const GArray *sets, bool *is_mixed)
{
    PodSet largest = g_array_index(sets, PodSet, 0);
    int64_t gpu_milli = 0;
    int32_t count = 0;
    for (guint i = 0; i < sets->len; i++) {
        const PodSet *set = &g_array_index(sets, PodSet, i);
        gpu_milli += set->count * set->each.gpu_milli;
        count += set->count;
        *is_mixed |= set->each.gpu_milli != largest.each.gpu_milli;
        if (set->each.gpu_milli > largest.each.gpu_milli)
            largest = *set;
    }
    largest.count = gpu_milli ? (int32_t)(gpu_milli / largest.each.gpu_milli) : count;
    return largest;
}

static void note_pods(Ledger *ledger, const Record *record)
{
    const Demand *demand = &record->demand;
    bool is_mixed = false;
    PodSet pods = even_out(demand->sets, &is_mixed);
    ledger_change(ledger,
                  "UPDATE demands SET replicas = ?, gpu_milli = ?, cpu_milli = ?, memory_mib = ?,"
                  " is_mixed = ?, topology = ?, needs_topology = ?, never_preempts = ? "
                  "WHERE job = ?",
                  DB_VALUES(db_int(pods.count), db_int(pods.each.gpu_milli),
                            db_int(pods.each.cpu_milli), db_int(pods.each.memory_mib),
                            db_int(is_mixed), db_text(demand->topology),
                            db_int(demand->together == TOGETHER_REQUIRED),
                            db_int(demand->never_preempts), db_int(record->id)));
}

void demands_note(Ledger *ledger, const Record *record)
{
    if (record->state != STATE_WAITING || record->restarts)
        return;
    bool is_held = record->demand.hold || record->batch.held_by || record->batch.is_blocked;
    ledger_change(
        ledger,
        "INSERT INTO demands (job, first_queued_at) VALUES (?1, ?2) "
        "ON CONFLICT (job) DO UPDATE SET first_queued_at = ?2 "
        /* A start that came to nothing counts as no restart, but has ended the first wait. */
        "WHERE NOT EXISTS (SELECT 1 FROM events WHERE job = ?1 AND kind = 'started')",
        DB_VALUES(db_int(record->id), db_int_or_null(is_held ? NEVER : record->queued_at, NEVER)));
    if (record->demand.sets && record->demand.sets->len)
        note_pods(ledger, record);
}

/* For a command, and for pods that never were all there. */
static PodSet replicas_of(const Record *record)
{
    int32_t count = record->namespace ? 1 : record_process_count(record);
    int64_t gpu_milli = record->gpu_milli / MAX(count, 1);
    if (gpu_milli > MILLI)
        gpu_milli -= gpu_milli % MILLI;
    return (PodSet){count, {gpu_milli, record->cpu_milli, record->memory_mib}};
}

FirstDemand demands_find(Ledger *ledger, const Record *record)
{
    FirstDemand demand = {.queued_at = record->submitted_at, .replicas = replicas_of(record)};
    DbRows rows = db_query(ledger->db,
                           "SELECT first_queued_at, replicas, gpu_milli, cpu_milli, memory_mib,"
                           " is_mixed, topology, needs_topology, never_preempts "
                           "FROM demands WHERE job = ?",
                           DB_VALUES(db_int(record->id)));
    while (db_step(&rows)) {
        demand.queued_at = db_take_int_or(&rows, NEVER);
        int32_t count = (int32_t)db_take_int_or(&rows, 0);
        if (!count)
            continue;
        demand.replicas.count = count;
        demand.replicas.each.gpu_milli = db_take_int(&rows);
        demand.replicas.each.cpu_milli = db_take_int(&rows);
        demand.replicas.each.memory_mib = db_take_int(&rows);
        demand.is_mixed = db_take_int(&rows);
        demand.topology = g_intern_string(db_take_text(&rows));
        demand.needs_topology = db_take_int(&rows);
        demand.never_preempts = db_take_int(&rows);
    }
    return demand;
}
