#include "ledger/borrowing.h"

#include "ledger/state.h"

/* A second of one GPU, at the default half-life, is 0.008 thousandths. */
#define NANO_PER_MILLI 1e6
#define MOST_NANO 9e18

static void clear_borrowing(void *borrowing)
{
    g_free(((Borrowing *)borrowing)->team);
}

GArray *borrowing_list_create(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Borrowing));
    g_array_set_clear_func(list, clear_borrowing);
    return list;
}

GArray *borrowing_load(Ledger *ledger, GError **error)
{
    g_autoptr(GArray) list = borrowing_list_create();
    DbRows rows = db_query(ledger->db,
                           "SELECT team, nano_gpus, at FROM recent_borrowing "
                           "WHERE team NOT NULL AND nano_gpus >= 0 ORDER BY team",
                           NULL);
    while (db_step(&rows)) {
        Borrowing borrowing = {.team = g_strdup(db_take_text(&rows))};
        borrowing.milli = (double)db_take_int(&rows) / NANO_PER_MILLI;
        borrowing.at = db_take_int(&rows);
        g_array_append_val(list, borrowing);
    }
    return db_check(ledger->db, error) ? g_steal_pointer(&list) : NULL;
}

void borrowing_save(Ledger *ledger, const GArray *list)
{
    ledger_change(ledger, "DELETE FROM recent_borrowing", NULL);
    for (guint i = 0; i < list->len; i++) {
        const Borrowing *borrowing = &g_array_index(list, Borrowing, i);
        int64_t nano = (int64_t)MIN(borrowing->milli * NANO_PER_MILLI, MOST_NANO);
        if (nano > 0)
            ledger_change(ledger,
                          "INSERT INTO recent_borrowing (team, nano_gpus, at) VALUES (?, ?, ?)",
                          DB_VALUES(db_text(borrowing->team), db_int(nano), db_int(borrowing->at)));
    }
}
