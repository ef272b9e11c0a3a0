#include "service/usage_route.h"

#include "base/guess.h"
#include "export/csv.h"
#include "export/xlsx.h"
#include "policy/model.h"
#include "service/clock.h"
#include "service/usage_grid.h"
#include "service/usage_period.h"
#include "service/usage_rows.h"

enum {
    SLICE_US = 10000,
    MOST_ROWS = 100000,
    /* A file is written in one piece, while decisions wait. */
    MOST_ROWS_IN_FILE = 10000,
};

typedef enum {
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_XLSX,
} Format;

typedef struct {
    bool by_team;
    bool by_user;
    bool by_model;
    PeriodUnit unit;
    Format format;
    /* Only these, unless they are NULL. */
    char *team;
    char *user;
    char *model;
} Question;

static void question_clear(Question *question)
{
    g_free(question->team);
    g_free(question->user);
    g_free(question->model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

typedef struct {
    const Question *question;
    const char *period;
    json_t *draft;
    int64_t capacity;
} Slice;

static const char *const GROUPINGS[] = {"team", "user", "model", "hour",
                                        "day",  "week", "month", NULL};

static bool read_grouping(const char *word, Question *question, GError **error)
{
    if (g_str_equal(word, "team"))
        question->by_team = true;
    else if (g_str_equal(word, "user"))
        question->by_user = true;
    else if (g_str_equal(word, "model"))
        question->by_model = true;
    else if (question->unit == UNIT_NONE && usage_period_unit(word) != UNIT_NONE)
        question->unit = usage_period_unit(word);
    else
        return error_set(error, ERROR_INPUT,
                         "by: cannot group by '%.40s'; choose from team, user, model, and one of "
                         "hour, day, week and month%s",
                         word, guess_at(word, GROUPINGS).text);
    return true;
}

static bool read_format(const Call *call, Format *format, GError **error)
{
    static const char *const NAMES[] = {"json", "csv", "xlsx"};
    g_autofree char *name = http_parameter(call->request, "format");
    for (*format = FORMAT_JSON; *format <= FORMAT_XLSX; (*format)++)
        if (!name || g_str_equal(name, NAMES[*format]))
            return true;
    return error_set(error, ERROR_INPUT, "format: '%.40s' is none of json, csv and xlsx", name);
}

static bool read_question(const Call *call, Question *question, GError **error)
{
    *question = (Question){.unit = UNIT_NONE,
                           .team = http_parameter(call->request, "team"),
                           .user = http_parameter(call->request, "user"),
                           .model = http_parameter(call->request, "model")};
    g_autofree char *by = http_parameter(call->request, "by");
    g_auto(GStrv) words = g_strsplit(by && *by ? by : "team", ",", -1);
    for (char **word = words; *word; word++)
        if (!read_grouping(*word, question, error))
            return false;
    return read_format(call, &question->format, error);
}

static Millis moment_in(const json_t *draft, const char *key)
{
    return json_integer_value(json_object_get(draft, key));
}

bool usage_route_begin(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    Millis now = clock_now();
    Period period = usage_period_around(service_policy(call->service)->timezone, UNIT_MONTH, now);
    if (!usage_period_read(call, &period, error))
        return false;
    period.until = MAX(MIN(period.until, now), period.from);
    Millis earliest = usage_earliest(service_ledger(call->service));
    call->draft = json_pack("{sI sI sI s{} s{} s{} s[]}", "from", (json_int_t)period.from,
                            "reached", (json_int_t)MAX(period.from, earliest), "until",
                            (json_int_t)period.until, "rows", "currencies", "unpriced", "periods");
    return true;
}

static bool is_asked_for(const Question *question, const UsageShare *share)
{
    return (!question->team || g_str_equal(question->team, share->team)) &&
           (!question->user || g_strcmp0(question->user, share->user) == 0) &&
           (!question->model || (share->model && model_match(question->model, share->model)));
}

/* Until it is known what the caller may see, the rows keep all that decides it. */
static void add_share(void *context, const UsageShare *share)
{
    Slice *slice = context;
    const Question *question = slice->question;
    if (!share->team && (!question->model || model_match(question->model, share->model)))
        slice->capacity += share->amounts[USAGE_OWNED];
    if (!share->team || !is_asked_for(question, share))
        return;
    UsageKey key = {slice->period, share->team, .model = question->by_model ? share->model : NULL};
    if (question->by_user || question->user) {
        key.user = share->user;
        key.namespace = share->namespace;
    }
    usage_rows_add(json_object_get(slice->draft, "rows"), &key, share);
    if (share->currency)
        json_object_set(json_object_get(slice->draft, "currencies"), share->currency, json_true());
    if (share->is_unpriced)
        json_object_set(json_object_get(slice->draft, "unpriced"),
                        share->model ? share->model : "unknown", json_true());
}

/* The last of the periods is made to be the slice's, and to reach that far. */
static void extend_periods(const Slice *slice, Millis from, Millis until)
{
    json_t *periods = json_object_get(slice->draft, "periods");
    json_t *last = json_array_get(periods, json_array_size(periods) - 1);
    if (!last || g_strcmp0(json_string_value(json_object_get(last, "period")), slice->period)) {
        last = json_pack("{ss? so sf}", "period", slice->period, "from", json_seconds(from),
                         "capacity", 0.0);
        json_array_append_new(periods, last);
    }
    json_object_set_new(last, "until", json_seconds(until));
    json_t *capacity = json_object_get(last, "capacity");
    json_real_set(capacity,
                  json_real_value(capacity) + (double)slice->capacity / USAGE_PER_GPU_HOUR);
}

/* Counting may begin before there was anything, which would draw an empty bar. */
static void drop_empty_start(json_t *draft)
{
    json_t *periods = json_object_get(draft, "periods");
    if (!json_object_size(json_object_get(draft, "rows")) &&
        json_real_value(json_object_get(json_array_get(periods, 0), "capacity")) == 0)
        json_array_remove(periods, 0);
}

static bool count_window(const Call *call, const Question *question, GError **error)
{
    GTimeZone *zone = service_policy(call->service)->timezone;
    Millis reached = moment_in(call->draft, "reached");
    Millis until = moment_in(call->draft, "until");
    g_autofree char *name = NULL;
    if (question->unit != UNIT_NONE) {
        Period period = usage_period_around(zone, question->unit, reached);
        name = usage_period_name(zone, question->unit, period);
        until = MIN(until, period.until);
    }
    Slice slice = {question, name, call->draft};
    Millis from = reached;
    if (!usage_count(service_ledger(call->service), &reached, until, add_share, &slice, error))
        return false;
    extend_periods(&slice, from, reached);
    drop_empty_start(call->draft);
    json_object_set_new(call->draft, "reached", json_integer(reached));
    if (json_object_size(json_object_get(call->draft, "currencies")) > 1)
        return error_set(error, ERROR_INPUT,
                         "the policy's currency changed in this period, so its costs can't be "
                         "added; 'gpuaas audit --kind policy' says when");
    return MAX(json_object_size(json_object_get(call->draft, "rows")),
               json_array_size(json_object_get(call->draft, "periods"))) <= MOST_ROWS ||
           error_set(error, ERROR_INPUT,
                     "the report would have over %d rows; choose a shorter period, or one team",
                     MOST_ROWS);
}

/* The users whom the caller may not see are merged into their team's own row. */
static json_t *rows_for_caller(const Call *call, const Question *question, UsageShare *total)
{
    json_t *shown = json_object();
    json_t *rows = json_object_get(call->draft, "rows");
    for (void *at = json_object_iter(rows); at; at = json_object_iter_next(rows, at)) {
        UsageKey key;
        UsageShare share;
        usage_rows_read(json_object_iter_value(at), &key, &share);
        bool is_seen =
            key.user && access_sees_work(&call->caller, key.team, key.user, key.namespace);
        if (question->user && !is_seen)
            continue;
        key.team = question->by_team ? key.team : NULL;
        key.user = question->by_user && is_seen ? key.user : NULL;
        key.namespace = NULL;
        usage_rows_add(shown, &key, &share);
        usage_rows_sum(total, &share);
    }
    return shown;
}

static json_t *list_keys(json_t *object)
{
    json_t *list = json_array();
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append_new(list, json_string(json_object_iter_key(at)));
    return list;
}

static json_t *list_grouping(const Question *question)
{
    return json_pack("[s* s* s* s*]", question->unit != UNIT_NONE ? "period" : NULL,
                     question->by_team ? "team" : NULL, question->by_user ? "user" : NULL,
                     question->by_model ? "model" : NULL);
}

static json_t *finish(const Call *call, const Question *question)
{
    UsageShare total = {0};
    g_autoptr(json_t) rows = rows_for_caller(call, question, &total);
    g_autoptr(json_t) currencies = list_keys(json_object_get(call->draft, "currencies"));
    /* With no rows, even these would tell of a user whom the caller may not see. */
    json_t *currency = json_object_size(rows) ? json_array_get(currencies, 0) : NULL;
    json_t *unpriced = currency ? json_object_get(call->draft, "unpriced") : NULL;
    return json_pack(
        "{so so so so sO? so so so sO}", "from", json_seconds(moment_in(call->draft, "from")),
        "until", json_seconds(moment_in(call->draft, "until")), "timezone",
        json_text(g_time_zone_get_identifier(service_policy(call->service)->timezone)), "by",
        list_grouping(question), "currency", currency, "unpriced_models", list_keys(unpriced),
        "rows", usage_rows_view(rows, currency), "total", usage_rows_view_share(&total, currency),
        "periods", json_object_get(call->draft, "periods"));
}

static json_t *answer_file(Call *call, const json_t *usage, Format format, GError **error)
{
    if (json_array_size(json_object_get(usage, "rows")) > MOST_ROWS_IN_FILE) {
        error_set(error, ERROR_INPUT,
                  "the file would have over %d rows; choose a shorter period or one team, or use "
                  "'gpuaas usage --output FILE'",
                  MOST_ROWS_IN_FILE);
        return NULL;
    }
    g_autoptr(Grid) grid = usage_grid_create(usage, true);
    g_autoptr(GString) content = g_string_new(NULL);
    if (format == FORMAT_CSV)
        csv_add_grid(content, grid);
    else if (!xlsx_add_grids(content, (const Grid *[]){grid, NULL}, error))
        return NULL;
    return api_answer_bytes(
        call,
        format == FORMAT_CSV ? "text/csv; charset=utf-8"
                             : "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        g_string_free_to_bytes(g_steal_pointer(&content)));
}

json_t *usage_route_continue(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_auto(Question) question = {0};
    if (!read_question(call, &question, error))
        return NULL;
    int64_t began_us = g_get_monotonic_time();
    while (moment_in(call->draft, "reached") < moment_in(call->draft, "until"))
        if (g_get_monotonic_time() - began_us > SLICE_US || !count_window(call, &question, error))
            return NULL;
    g_autoptr(json_t) usage = finish(call, &question);
    return question.format == FORMAT_JSON ? g_steal_pointer(&usage)
                                          : answer_file(call, usage, question.format, error);
}
