#include "ledger/usage.h"

#include "ledger/history.h"
#include "ledger/spans.h"
#include "ledger/state.h"
#include "ledger/usage_lending.h"
#include "ledger/usage_totals.h"
#include "policy/model.h"

enum {
    SPANS_AT_ONCE = 2000,
    NO_PRICE = -1,
};

/* In thousandths of the currency for a GPU-hour. */
typedef struct {
    int64_t guaranteed;
    int64_t borrowed;
    int64_t idle;
} Rates;

/* A stretch in which prices don't change; nor does ownership, if it is counted from the spans. */
typedef struct {
    Millis from;
    Millis until;
    json_t *prices;
    GHashTable *rates;    /* by model */
    GHashTable *lendings; /* by model */
    UsageVisitor visit;
    void *context;
} Window;

/* An exact name beats a part of one, and otherwise the last that fits counts. */
static int64_t find_price(const json_t *list, const char *model, int64_t otherwise)
{
    ModelMatch best = MATCH_PART;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *price = json_array_get(list, i);
        const char *asked = json_string_value(json_object_get(price, "model"));
        ModelMatch match = model_match_price(asked, model);
        if (match >= best) {
            best = match;
            otherwise = json_integer_value(json_object_get(price, "milli"));
        }
    }
    return otherwise;
}

static const Rates *rates_of(const Window *window, const char *model)
{
    Rates *rates = g_hash_table_lookup(window->rates, model);
    if (rates)
        return rates;
    rates = g_new(Rates, 1);
    rates->guaranteed = find_price(json_object_get(window->prices, "guaranteed"), model, NO_PRICE);
    rates->borrowed =
        find_price(json_object_get(window->prices, "borrowed"), model, rates->guaranteed);
    rates->idle = find_price(json_object_get(window->prices, "idle"), model, 0);
    g_hash_table_insert(window->rates, g_strdup(model), rates);
    return rates;
}

static void charge(UsageShare *share, UsageFigure figure, int64_t rate)
{
    if (rate == NO_PRICE)
        share->is_unpriced |= share->amounts[figure] > 0;
    else
        share->cost += (double)share->amounts[figure] / USAGE_PER_GPU_HOUR * (double)rate / MILLI;
}

static void price_and_visit(void *context, const UsageShare *share)
{
    const Window *window = context;
    UsageShare priced = *share;
    priced.currency = json_string_value(json_object_get(window->prices, "currency"));
    const Rates *rates = rates_of(window, share->model ? share->model : "");
    charge(&priced, USAGE_GUARANTEED, rates->guaranteed);
    charge(&priced, USAGE_BORROWED, rates->borrowed);
    charge(&priced, USAGE_IDLE, rates->idle);
    window->visit(window->context, &priced);
}

static void count_span(void *context, const Span *span)
{
    Window *window = context;
    Millis from = MAX(span->from, window->from);
    Millis until = MIN(span->until, window->until);
    int64_t amount = span->gpu_milli * (until - from);
    if (!amount)
        return;
    UsageShare share = {span->team, span->user, span->namespace, span->model};
    share.amounts[USAGE_USED] = amount;
    share.amounts[span->tier == TIER_GUARANTEED ? USAGE_GUARANTEED : USAGE_BORROWED] = amount;
    share.amounts[USAGE_ESTIMATED] = span->is_estimated ? amount : 0;
    share.amounts[USAGE_LOST] = span->until == until ? span->gpu_milli * span->lost_ms : 0;
    price_and_visit(window, &share);
    Lending *lending = span->model ? g_hash_table_lookup(window->lendings, span->model) : NULL;
    if (lending)
        lending_add_use(lending, span->team, span->gpu_milli, from, until);
}

static Millis end_of_window(Ledger *ledger, Millis from, Millis until)
{
    const Millis ends[] = {history_next_change(ledger, HISTORY_OWNERSHIP, from),
                           history_next_change(ledger, HISTORY_PRICES, from),
                           spans_nth_end(ledger, from, SPANS_AT_ONCE)};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        until = MIN(until, ends[i]);
    return until;
}

Millis usage_earliest(Ledger *ledger)
{
    Millis owned = history_next_change(ledger, HISTORY_OWNERSHIP, 0);
    Millis used = spans_earliest(ledger);
    return MIN(owned, used);
}

static void count_capacity(Window *window, const char *model, json_t *owners)
{
    int64_t gpus = json_integer_value(json_object_get(owners, "unowned"));
    const char *team;
    json_t *holding;
    json_object_foreach(json_object_get(owners, "teams"), team, holding)
        gpus += json_integer_value(json_object_get(holding, "owned"));
    UsageShare all = {.model = model};
    all.amounts[USAGE_OWNED] = gpus * MILLI * (window->until - window->from);
    price_and_visit(window, &all);
}

static void count_from_spans(Ledger *ledger, Window *window)
{
    g_autoptr(json_t) ownership = history_at(ledger, HISTORY_OWNERSHIP, window->from);
    window->lendings =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)lending_destroy);
    const char *model;
    json_t *owners;
    json_object_foreach(ownership, model, owners)
        g_hash_table_insert(window->lendings, (char *)model, lending_create(owners));
    spans_each_within(ledger, window->from, window->until, count_span, window);
    json_object_foreach(ownership, model, owners) {
        lending_count(g_hash_table_lookup(window->lendings, model), window->from, window->until,
                      (UsageShare){.model = model}, price_and_visit, window);
        count_capacity(window, model, owners);
    }
    g_hash_table_unref(window->lendings);
}

bool usage_count(Ledger *ledger, Millis *from, Millis until, UsageVisitor visit, void *context,
                 GError **error)
{
    g_autoptr(json_t) prices = history_at(ledger, HISTORY_PRICES, *from);
    g_autoptr(GHashTable) rates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Window window = {*from, .prices = prices, .rates = rates, .visit = visit, .context = context};
    Period summed = usage_totals_find(ledger, *from);
    if (summed.from == *from && summed.until <= until) {
        window.until = summed.until;
        usage_totals_each(ledger, summed, price_and_visit, &window);
    } else {
        Millis next_edge = summed.from > *from ? summed.from : summed.until;
        window.until = end_of_window(ledger, *from, MIN(until, next_edge));
        count_from_spans(ledger, &window);
    }
    *from = window.until;
    return db_check(ledger->db, error);
}
