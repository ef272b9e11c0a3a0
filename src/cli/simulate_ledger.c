#include "cli/simulate_ledger.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "cli/client.h"
#include "export/output.h"
#include "ledger/history.h"
#include "service/clock.h"
#include "service/history_route.h"
#include "service/state_dir.h"

enum {
    STATE = 0x400,
    PERIOD,
    FROM,
    MOVE,
    TOLERANCE
};

static const struct argp_option OPTIONS[] = {
    {"period", PERIOD, "PERIOD", 0,
     "Replay 2030-01, 2030-01-31, day, week, month, last-day, last-week, last-month or all"},
    {"from", FROM, "TIME", 0, "Or from this time to --until: -2h, 2030-01-31, '2030-01-31 09:00'"},
    {"state", STATE, "DIR", 0,
     "Read the ledger in this folder, or this copy of it, rather than ask the service"},
    {"move", MOVE, "OLD=NEW", 0,
     "Under --policy, jobs of team OLD (or user:NAME, or namespace:NAME) go to team NEW"},
    {"tolerance", TOLERANCE, "TIME", 0, "How far off a replayed start may be, and count as right"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    LedgerOptions *options = state->input;
    switch (key) {
    case STATE:
        options->state = value;
        return 0;
    case PERIOD:
        options->period = value;
        return 0;
    case FROM:
        options->from = value;
        return 0;
    case MOVE:
        options->moves = options->moves ? options->moves : g_ptr_array_new();
        g_ptr_array_add(options->moves, value);
        return 0;
    case TOLERANCE:
        if (!quantity_parse_duration(value, &options->tolerance, NULL) || !options->tolerance ||
            options->tolerance > DAY_MS)
            argp_error(state, "--tolerance needs a time such as 30s or 5m, of at most a day");
        return 0;
    case ARGP_KEY_END:
        if ((options->moves || options->tolerance) && !simulate_ledger_is_wanted(options))
            argp_error(state, "--move and --tolerance are for a ledger; add --period or --state");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp SIMULATE_LEDGER_PARSER = {OPTIONS, parse_option};

void ledger_options_clear(LedgerOptions *options)
{
    g_clear_pointer(&options->moves, g_ptr_array_unref);
}

bool simulate_ledger_is_wanted(const LedgerOptions *options)
{
    return options->state || options->period || options->from;
}

static char *find_ledger(const char *state)
{
    return g_file_test(state, G_FILE_TEST_IS_REGULAR)
               ? g_strdup(state)
               : g_build_filename(state, STATE_DIR_LEDGER, NULL);
}

bool simulate_ledger_owns_file(const LedgerOptions *options, const char *path)
{
    static const char *const ENDINGS[] = {"", "-wal", "-shm"};
    if (!options->state)
        return false;
    g_autofree char *ledger = find_ledger(options->state);
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        g_autofree char *part = g_strconcat(ledger, ENDINGS[i], NULL);
        if (output_is_same_file(path, part))
            return true;
    }
    return false;
}

/* Where no service runs, what the ledger leaves open is known only until its last write. */
static Millis find_latest(Ledger *ledger, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *socket = g_build_filename(folder, STATE_DIR_SOCKET, NULL);
    bool is_served =
        g_str_has_suffix(path, STATE_DIR_LEDGER) && g_file_test(socket, G_FILE_TEST_EXISTS);
    return is_served ? clock_now() : ledger_last_alive(ledger) + 1;
}

static json_t *begin_with_file(Ledger *ledger, const char *path, const LedgerOptions *options,
                               GError **error)
{
    g_autoptr(json_t) source = history_at(ledger, HISTORY_POLICY, NEVER);
    g_autoptr(Policy) policy = recorded_parse_policy(source, error);
    PeriodWords words = {options->period, options->from, options->until};
    Period period = {0, NEVER};
    PastPage page;
    if (!policy || !ledger_commit(ledger, error) ||
        !usage_period_parse(words, policy->timezone, &period, error) ||
        !history_route_first_page(ledger, period, find_latest(ledger, path), &page, error))
        return NULL;
    return past_read_page(ledger, page, error);
}

static void add_parameter(GString *path, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(path, "%s=", name);
    g_string_append_uri_escaped(path, value, NULL, FALSE);
    g_string_append_c(path, '&');
}

static json_t *begin_with_service(const LedgerOptions *options, GError **error)
{
    g_autoptr(GString) path = g_string_new("/history?");
    add_parameter(path, "period", options->period);
    add_parameter(path, "from", options->from);
    add_parameter(path, "until", options->until);
    return client_get(path->str, error);
}

/* `ledger` is NULL for the service. */
static json_t *read_next(Ledger *ledger, const json_t *last, GError **error)
{
    const json_t *next = json_object_get(last, "next");
    PastPage page = {client_integer(last, "from_ms"), client_integer(last, "until_ms"),
                     client_integer(next, "after_job"), client_integer(next, "after_change")};
    if (ledger)
        return past_read_page(ledger, page, error);
    g_autofree char *path =
        g_strdup_printf("/history?from_ms=%" PRId64 "&until_ms=%" PRId64 "&after_job=%" PRId64
                        "&after_change=%" PRId64,
                        page.from, page.until, page.after_job, page.after_change);
    return client_get(path, error);
}

static Recorded *read_pages(const LedgerOptions *options, GError **error)
{
    g_autofree char *path = options->state ? find_ledger(options->state) : NULL;
    g_autoptr(Ledger) ledger = path ? ledger_open_to_read(path, error) : NULL;
    if (path && !ledger)
        return NULL;
    g_autoptr(Recorded) recorded = recorded_create();
    g_autoptr(json_t) page =
        ledger ? begin_with_file(ledger, path, options, error) : begin_with_service(options, error);
    while (page && recorded_add_page(recorded, page, error)) {
        if (!json_is_object(json_object_get(page, "next")))
            return g_steal_pointer(&recorded);
        json_t *next = read_next(ledger, page, error);
        json_decref(page);
        page = next;
    }
    return NULL;
}

Replay *simulate_ledger_read(const LedgerOptions *options, GError **error)
{
    Recorded *recorded = read_pages(options, error);
    return recorded ? replay_create(recorded, options->moves, options->tolerance, error) : NULL;
}
