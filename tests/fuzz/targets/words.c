/* Each line goes to every parser of a single value: quantities, durations, dates, periods, Slurm's
 * lists, label selectors, the values of flags and the like. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "base/date.h"
#include "base/quantity.h"
#include "base/text.h"
#include "fuzz/fuzz.h"
#include "input/number.h"
#include "kube/dcgm_source.h"
#include "kube/scope.h"
#include "kubeauth/proxy.h"
#include "kubemodel/cel_value.h"
#include "kubemodel/scalar.h"
#include "kubemodel/selector.h"
#include "ledger/audit_chain.h"
#include "replay/teams.h"
#include "service/listening.h"
#include "service/moment.h"
#include "service/notice_signal.h"
#include "service/usage_period.h"
#include "sim/resize.h"
#include "sim/slurm.h"

#define NOW INT64_C(1896080400000)

enum {
    MOST = 1000000
};

static void try_quantities(const char *text)
{
    GError *error = NULL;
    int64_t value = 0;
    if (fuzz_check(quantity_parse_integer(text, -MOST, MOST, &value, &error), &error))
        g_assert(value >= -MOST && value <= MOST);
    if (fuzz_check(quantity_parse_milli(text, MOST, &value, &error), &error)) {
        int64_t again = -1;
        quantity_parse_milli(quantity_milli(value).text, MOST, &again, NULL);
        g_assert_cmpint(again, ==, value);
    }
    if (fuzz_check(quantity_parse_duration(text, &value, &error), &error))
        g_assert(value >= 0 && *quantity_duration(value).text);
    if (fuzz_check(quantity_parse_memory(text, &value, &error), &error))
        g_assert(value >= 0);
    if (kube_quantity_parse(text, 1, &value) || kube_quantity_parse(text, MILLI, &value))
        g_assert(value >= 0 && value <= UNLIMITED);
    for (const char *mark = ".,"; *mark; mark++) {
        g_autofree char *valid = g_utf8_make_valid(text, -1); /* as every cell is */
        g_autoptr(GString) cell = g_string_new(valid);
        fuzz_check(number_respell(cell, *mark, *mark == ',', &error), &error);
    }
    CelValue fact;
    if (cel_quantity(text, &fact) || cel_version(text, &fact))
        g_assert_cmpint(cel_compare(fact, fact), ==, 0);
    g_free(cel_version_normalise(text));
}

/* Whatever is accepted is shown again, and reported on. */
static void show_moment(Millis moment, GTimeZone *zone)
{
    g_assert(*quantity_moment(moment, zone).text);
}

static void try_period(PeriodWords words, GTimeZone *zone)
{
    GError *error = NULL;
    Period period = {0, NOW};
    if (!fuzz_check(usage_period_parse(words, zone, &period, &error), &error))
        return;
    show_moment(period.from, zone);
    show_moment(period.until, zone);
}

static void try_times(const char *text, GTimeZone *zone)
{
    GError *error = NULL;
    Millis moment = 0;
    if (fuzz_check(quantity_parse_moment(text, &moment, &error), &error))
        show_moment(moment, zone);
    if (fuzz_check(moment_parse(text, zone, NOW, &moment, &error), &error))
        show_moment(moment, zone);
    if (date_read(text, date_orders(text), zone, &moment) == 1)
        show_moment(moment, zone);
    show_moment(kube_time_parse(text), zone);
    try_period((PeriodWords){.period = text}, zone);
    try_period((PeriodWords){.from = text}, zone);
    try_period((PeriodWords){.until = text}, zone);
}

static void try_slurm(const char *text)
{
    GError *error = NULL;
    g_auto(SlurmTres) tres = {0};
    if (fuzz_check(slurm_parse_tres(text, &tres, &error), &error))
        g_assert(tres.gpus >= 0 && tres.cpus >= 0 && tres.memory_mib >= 0);
    g_autoptr(GArray) gres = slurm_parse_gres(text, &error);
    fuzz_check(gres, &error);
    g_autoptr(GPtrArray) hosts = slurm_expand_hosts(text, &error);
    fuzz_check(hosts, &error);
    Millis duration = 0;
    if (slurm_parse_short_duration(text, &duration))
        g_assert(duration >= 0);
}

static void try_options(const char *text)
{
    GError *error = NULL;
    g_autoptr(Selector) selector = selector_parse(text, &error);
    fuzz_check(selector, &error);
    g_auto(GStrv) names = scope_split_names(text, &error);
    fuzz_check(names, &error);
    NodeChange change;
    if (fuzz_check(node_change_parse(text, false, &change, &error), &error))
        g_free(node_change_describe(&change));
    AuditLink link;
    fuzz_check(audit_link_parse(text, &link, &error), &error);
    int signal = 0;
    if (fuzz_check(notice_signal_parse(text, &signal, &error), &error))
        g_assert(notice_signal_name(signal));

    g_autofree char *printable = text_printable(text);
    g_assert(g_utf8_validate(printable, -1, NULL) && !strpbrk(printable, "\033\r\n"));
    g_free(text_suggest(text, (const char *const[]){"vision", "speech", NULL}));
}

STAND_IN_FOR(socket);
int fake_socket(G_GNUC_UNUSED int domain, G_GNUC_UNUSED int type, G_GNUC_UNUSED int protocol)
{
    errno = EPERM;
    return -1;
}

static void try_service_flags(const char *text)
{
    GError *error = NULL;
    fuzz_check(tcp_listen("--listen", text, &(TcpListener){0}, &error), &error);
    const ListenOptions each[] = {
        {.host_names = text}, {.dashboard_url = text}, {.session_life = text}};
    for (size_t i = 0; i < G_N_ELEMENTS(each); i++)
        fuzz_check(listening_check(&each[i], true, &error), &error);
    ProxyOptions proxy = {.ca_path = "unread", .name = "proxy", .user_header = text};
    fuzz_check(proxy_check(&proxy, &error), &error);
    g_auto(GStrv) namespaces = scope_split_namespaces(text, &error);
    if (fuzz_check(namespaces, &error))
        scope_has_namespace(&(Scope){namespaces}, "ml-prod");
    DcgmSource source;
    fuzz_check(dcgm_source_init(&source, &(DcgmOptions){.url = text}, &error), &error);
    dcgm_source_clear(&source);
}

static void try_move(const char *text)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) moves = g_ptr_array_new();
    g_ptr_array_add(moves, (char *)text);
    g_autoptr(Recorded) recorded = recorded_create();
    fuzz_check(teams_check_moves(moves, recorded, &error), &error);
}

void fuzz_target(const char *bytes, G_GNUC_UNUSED size_t size)
{
    static GTimeZone *zone;
    if (!zone)
        zone = g_time_zone_new_identifier("Europe/Berlin");
    g_auto(GStrv) lines = g_strsplit(bytes, "\n", -1);
    for (char **line = lines; *line; line++) {
        try_quantities(*line);
        try_times(*line, zone);
        try_slurm(*line);
        try_options(*line);
        try_service_flags(*line);
        try_move(*line);
    }
}
