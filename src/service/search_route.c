/* The call's job is how far down the search has come, and its draft holds what it has found. Each
 * turn reads one stretch of the ledger, so a search that finds little holds up no scheduling. */
#include "service/search_route.h"

#include <inttypes.h>
#include <string.h>

#include "ledger/job_search.h"
#include "service/address.h"
#include "service/job_view.h"

enum {
    USUAL_LIMIT = 50,
    HIGHEST_LIMIT = 500,
    LONGEST_TEXT = 200,
    JOBS_PER_TURN = 2000,
    LIVE_STATES = 1U << STATE_WAITING | 1U << STATE_RUNNING | 1U << STATE_STOPPING,
};

typedef struct {
    const Caller *caller;
    GStrv words;
    char *team;
    char *user;
    unsigned states; /* a bit for each RecordState */
    int64_t limit;

    GArray *matches; /* of JobId, in this turn's stretch */
    int64_t read_count;
    JobId last_read;
} Search;

static void search_clear(Search *search)
{
    g_strfreev(search->words);
    g_free(search->team);
    g_free(search->user);
    g_array_unref(search->matches);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool read_states(const Call *call, unsigned *states, GError **error)
{
    g_autofree char *text = http_parameter(call->request, "state");
    g_auto(GStrv) names = g_strsplit(text ? text : "", ",", -1);
    *states = *names ? 0 : ~0U;
    for (char **name = names; *name; name++) {
        RecordState state = STATE_WAITING;
        if (!record_parse_state(*name, &state))
            return error_set(error, ERROR_INPUT,
                             "state: '%.40s' is none of waiting, running, stopping, succeeded, "
                             "failed and cancelled",
                             *name);
        *states |= 1U << state;
    }
    return true;
}

static bool read_search(const Call *call, Search *search, GError **error)
{
    g_autofree char *text = http_parameter(call->request, "q");
    *search = (Search){.caller = &call->caller,
                       .words = g_strsplit(text ? text : "", " ", -1),
                       .team = http_parameter(call->request, "team"),
                       .user = http_parameter(call->request, "user"),
                       .limit = USUAL_LIMIT,
                       .matches = g_array_new(FALSE, FALSE, sizeof(JobId))};
    if (text && strlen(text) > LONGEST_TEXT)
        return error_set(error, ERROR_INPUT, "q: search for at most %d bytes", LONGEST_TEXT);
    if (!read_states(call, &search->states, error) ||
        !address_read_number(call, "limit", &search->limit, error))
        return false;
    return (search->limit >= 1 && search->limit <= HIGHEST_LIMIT) ||
           error_set(error, ERROR_INPUT, "limit: give a number from 1 to %d", HIGHEST_LIMIT);
}

static bool contains(const char *text, const char *word)
{
    return text && strcasestr(text, word);
}

static bool has_word(const Caller *caller, const Record *job, const char *word)
{
    char id[24];
    g_snprintf(id, sizeof id, "%" PRId64, job->id);
    return g_str_equal(id, word) || contains(job->name, word) || contains(job->user, word) ||
           contains(job->team, word) || contains(job->namespace, word) ||
           (access_sees_command(caller, job) && contains(job->command, word));
}

static bool matches(const Search *search, const Record *job)
{
    if (!(search->states & 1U << job->state) ||
        (search->team && !g_str_equal(search->team, job->team)) ||
        (search->user && !g_str_equal(search->user, job->user)) ||
        !access_sees(search->caller, job))
        return false;
    for (char **word = search->words; *word; word++)
        if (!has_word(search->caller, job, *word))
            return false;
    return true;
}

static void consider(void *context, const Record *outline)
{
    Search *search = context;
    search->read_count++;
    search->last_read = outline->id;
    if (matches(search, outline))
        g_array_append_val(search->matches, outline->id);
}

bool search_route_begin(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    call->draft = json_array();
    call->job = UNLIMITED;
    return address_read_number(call, "before", &call->job, error);
}

static json_t *page_view(const Call *call, bool has_more)
{
    const json_t *last = json_array_get(call->draft, json_array_size(call->draft) - 1);
    return json_pack("{sO sO?}", "jobs", call->draft, "next",
                     has_more ? json_object_get(last, "id") : NULL);
}

json_t *search_route_continue(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_auto(Search) search = {0};
    if (!read_search(call, &search, error) ||
        !ledger_each_outline(service_ledger(call->service), search.states & ~(unsigned)LIVE_STATES,
                             call->job, JOBS_PER_TURN, consider, &search, error) ||
        access_is_in_doubt(&call->caller))
        return NULL;
    for (guint i = 0; i < search.matches->len; i++) {
        if ((int64_t)json_array_size(call->draft) == search.limit)
            return page_view(call, true);
        if (!job_view_add_to_page(call, g_array_index(search.matches, JobId, i), error))
            return NULL;
    }
    call->job = search.last_read;
    return search.read_count < JOBS_PER_TURN ? page_view(call, false) : NULL;
}
