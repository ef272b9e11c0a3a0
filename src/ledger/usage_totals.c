#include "ledger/usage_totals.h"

#include "ledger/history.h"
#include "ledger/state.h"

/* The amounts are in the order of UsageFigure. */
#define SHARE_COLUMNS \
    "team, user, namespace, model, owned, used, guaranteed, borrowed, lent, idle, lost, estimated"

/* One UsageShare for each team, user, namespace and model. */
typedef struct {
    GPtrArray *shares;
    GHashTable *by_key;
    GStringChunk *strings;
} Sums;

Millis usage_totals_end(const Ledger *ledger)
{
    return ledger->totals_end;
}

void usage_totals_load(Ledger *ledger)
{
    ledger->totals_end = db_number(ledger->db, "SELECT max(until) FROM usage_totals");
}

/* One that ends just then goes too, as a span's lost work counts in the stretch that it ends. */
void usage_totals_drop_from(Ledger *ledger, Millis changed_at)
{
    if (changed_at > ledger->totals_end)
        return;
    ledger_change(ledger, "DELETE FROM usage_totals WHERE until >= ?",
                  DB_VALUES(db_int(changed_at)));
    usage_totals_load(ledger);
}

Period usage_totals_find(Ledger *ledger, Millis at)
{
    Period stretch = {NEVER, NEVER};
    DbRows rows = db_query(
        ledger->db, "SELECT since, until FROM usage_totals WHERE until > ? ORDER BY until LIMIT 1",
        DB_VALUES(db_int(at)));
    while (db_step(&rows)) {
        stretch.from = db_take_int(&rows);
        stretch.until = db_take_int(&rows);
    }
    return stretch;
}

void usage_totals_each(Ledger *ledger, Period stretch, UsageVisitor visit, void *context)
{
    DbRows rows = db_query(ledger->db, "SELECT " SHARE_COLUMNS " FROM usage_totals WHERE until = ?",
                           DB_VALUES(db_int(stretch.until)));
    while (db_step(&rows)) {
        UsageShare share = {.team = db_take_text(&rows)};
        share.user = db_take_text(&rows);
        share.namespace = db_take_text(&rows);
        share.model = db_take_text(&rows);
        for (size_t i = 0; i < USAGE_FIGURE_COUNT; i++)
            share.amounts[i] = db_take_int(&rows);
        visit(context, &share);
    }
}

static void save(Ledger *ledger, Period stretch, const UsageShare *share)
{
    const int64_t *amounts = share->amounts;
    ledger_change(ledger,
                  "INSERT INTO usage_totals (since, until, " SHARE_COLUMNS ") "
                  "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  DB_VALUES(db_int(stretch.from), db_int(stretch.until), db_text(share->team),
                            db_text(share->user), db_text(share->namespace), db_text(share->model),
                            db_int(amounts[USAGE_OWNED]), db_int(amounts[USAGE_USED]),
                            db_int(amounts[USAGE_GUARANTEED]), db_int(amounts[USAGE_BORROWED]),
                            db_int(amounts[USAGE_LENT]), db_int(amounts[USAGE_IDLE]),
                            db_int(amounts[USAGE_LOST]), db_int(amounts[USAGE_ESTIMATED])));
}

static guint hash_key(const void *item)
{
    const UsageShare *share = item;
    const char *parts[] = {share->team, share->user, share->namespace, share->model};
    guint hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = hash * 31 + (parts[i] ? g_str_hash(parts[i]) : 0);
    return hash;
}

static gboolean same_key(const void *left, const void *right)
{
    const UsageShare *a = left;
    const UsageShare *b = right;
    return !g_strcmp0(a->team, b->team) && !g_strcmp0(a->user, b->user) &&
           !g_strcmp0(a->namespace, b->namespace) && !g_strcmp0(a->model, b->model);
}

static const char *keep(const Sums *sums, const char *text)
{
    return text ? g_string_chunk_insert(sums->strings, text) : NULL;
}

static void add_to_sums(void *context, const UsageShare *share)
{
    const Sums *sums = context;
    UsageShare *sum = g_hash_table_lookup(sums->by_key, share);
    if (!sum) {
        sum = g_new(UsageShare, 1);
        *sum = (UsageShare){keep(sums, share->team), keep(sums, share->user),
                            keep(sums, share->namespace), keep(sums, share->model)};
        g_hash_table_add(sums->by_key, sum);
        g_ptr_array_add(sums->shares, sum);
    }
    for (size_t i = 0; i < USAGE_FIGURE_COUNT; i++)
        sum->amounts[i] += share->amounts[i];
}

void usage_totals_extend(Ledger *ledger, Period wanted, Millis joins_from)
{
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(hash_key, same_key);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    Sums sums = {shares, by_key, strings};
    Period made = {wanted.from, wanted.from};
    Period last = usage_totals_find(ledger, wanted.from - 1);
    if (last.until == wanted.from && last.from >= joins_from &&
        history_next_change(ledger, HISTORY_PRICES, last.from) > last.until) {
        usage_totals_each(ledger, last, add_to_sums, &sums);
        usage_totals_drop_from(ledger, last.until);
        made.from = last.from;
    }
    if (wanted.from < wanted.until)
        usage_count(ledger, &made.until, wanted.until, add_to_sums, &sums, NULL);
    for (guint i = 0; i < shares->len; i++)
        save(ledger, made, shares->pdata[i]);
    ledger->totals_end = made.until;
}
