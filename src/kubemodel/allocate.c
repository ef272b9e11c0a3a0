/* Only options and the values of matched attributes are searched for. Which device goes to which
 * request is a bipartite matching, so a request that can't be met fails fast. */
#include "kubemodel/allocate.h"

#include <string.h>

enum {
    NOBODY = -1,
    STEPS_PER_APPLICANT = 50000,
};

/* A request, and what has been decided for it so far. */
typedef struct {
    guint applicant;
    guint spec;
    const DeviceRequest *request;
    const GArray *matches;
    const CelValue **agreed; /* for each of those, shared by its claim's lines; NULL while open */
    guint rank;
    const DeviceOption *option;
    const DeviceClass *class;
    GArray *candidates; /* of guint: positions on the shelf, free ones first */
    int64_t count;
    bool takes_gpus;
} Line;

typedef struct {
    const Shelf *shelf;
    const Applicant *applicants;
    GArray *lines;
    int *owners; /* for each device, its line or NOBODY */
    bool *visited;
    int64_t steps_left;
} Search;

static bool meet(Search *search, guint index);

static Line *line_at(const Search *search, guint index)
{
    return &g_array_index(search->lines, Line, index);
}

static Availability availability_at(const Shelf *shelf, guint position)
{
    return shelf->availability ? shelf->availability[position] : DEVICE_FREE;
}

/* ---- Matched attributes ---- */

static bool match_applies(const DeviceMatch *match, const Line *line)
{
    return !match->requests || list_has_text(match->requests, line->request->name) ||
           list_has_text(match->requests, line->option->name);
}

static const CelValue *matched_value(const Search *search, const DeviceMatch *match, guint position)
{
    const Device *device = search->shelf->devices->pdata[position];
    const CelValue *value = cel_find_fact(device->facts.attributes, match->domain, match->name);
    return value && value->type != CEL_ERROR ? value : NULL;
}

static bool is_same(const CelValue *a, const CelValue *b)
{
    return a && b && a->type == b->type && !cel_compare(*a, *b);
}

static bool agrees(const Search *search, const Line *line, guint position)
{
    for (guint i = 0; line->matches && i < line->matches->len; i++) {
        const DeviceMatch *match = &g_array_index(line->matches, DeviceMatch, i);
        if (match_applies(match, line) &&
            !is_same(line->agreed[i], matched_value(search, match, position)))
            return false;
    }
    return true;
}

/* ---- The matching ---- */

/* Gives the line one more device, if need be by moving other lines to others. */
static bool augment(Search *search, int index)
{
    const Line *line = line_at(search, index);
    search->steps_left -= line->candidates->len;
    for (int moves = 0; moves <= 1; moves++) {
        EACH_ITEM(const guint, position, line->candidates) {
            int owner = search->owners[*position];
            if (search->steps_left < 0 || search->visited[*position] || owner == index ||
                (owner != NOBODY) != moves || !agrees(search, line, *position))
                continue;
            search->visited[*position] = true;
            if (owner == NOBODY || augment(search, owner)) {
                search->owners[*position] = index;
                return true;
            }
        }
    }
    return false;
}

static bool take_devices(Search *search, guint index)
{
    guint count = search->shelf->devices->len;
    g_autofree int *before = g_memdup2(search->owners, count * sizeof(int));
    bool has_all = true;
    for (int64_t i = 0; has_all && i < line_at(search, index)->count; i++) {
        memset(search->visited, 0, count * sizeof(bool));
        has_all = augment(search, (int)index);
    }
    if (has_all && meet(search, index + 1))
        return true;
    memcpy(search->owners, before, count * sizeof(int));
    return false;
}

/* ---- The search ---- */

/* Tries each value for the line's open matches, from the `first` on. */
static bool settle_matches(Search *search, guint index, guint first)
{
    const Line *line = line_at(search, index);
    if (!line->matches || first == line->matches->len)
        return take_devices(search, index);
    const DeviceMatch *match = &g_array_index(line->matches, DeviceMatch, first);
    if (line->agreed[first] || !match_applies(match, line))
        return settle_matches(search, index, first + 1);
    const guint *positions = (const guint *)(void *)line->candidates->data;
    for (guint i = 0; i < line->candidates->len && search->steps_left >= 0; i++) {
        const CelValue *value = matched_value(search, match, positions[i]);
        for (guint earlier = 0; value && earlier < i; earlier++, search->steps_left--)
            if (is_same(value, matched_value(search, match, positions[earlier])))
                value = NULL;
        search->steps_left--;
        line->agreed[first] = value;
        if (value && settle_matches(search, index, first + 1))
            return true;
    }
    line->agreed[first] = NULL;
    return false;
}

/* An option that any GPU of the node suits is met by GPUs alone, so that its count is theirs. */
static void find_candidates(Search *search, Line *line)
{
    const Shelf *shelf = search->shelf;
    g_autoptr(GArray) suitable = g_array_new(false, false, sizeof(guint));
    line->takes_gpus = false;
    search->steps_left -= shelf->devices->len;
    for (guint i = 0; i < shelf->devices->len; i++) {
        Device *device = shelf->devices->pdata[i];
        if (!device->unsupported && device_passes(device, line->class->selectors, NULL) &&
            device_passes(device, line->option->selectors, NULL)) {
            g_array_append_val(suitable, i);
            line->takes_gpus |= device->kind != NULL;
        }
    }
    line->count = line->option->count == ALL_DEVICES ? suitable->len : line->option->count;
    g_array_set_size(line->candidates, 0);
    const char *kind = line->takes_gpus ? search->applicants[line->applicant].kind : NULL;
    for (Availability wanted = DEVICE_FREE; wanted < DEVICE_TAKEN; wanted++)
        EACH_ITEM(const guint, position, suitable) {
            const Device *device = shelf->devices->pdata[*position];
            if (availability_at(shelf, *position) == wanted && device->kind == kind &&
                (kind || !line->takes_gpus))
                g_array_append_val(line->candidates, *position);
        }
}

static bool are_counts_right(const Search *search, guint index)
{
    const Line *line = line_at(search, index);
    int64_t gpus = 0;
    int64_t in_claim = 0;
    for (guint i = index + 1; i-- && line_at(search, i)->applicant == line->applicant;) {
        const Line *other = line_at(search, i);
        gpus += other->takes_gpus ? other->count : 0;
        in_claim += other->spec == line->spec ? other->count : 0;
    }
    int64_t wanted = search->applicants[line->applicant].gpus;
    bool is_last =
        index + 1 == search->lines->len || line_at(search, index + 1)->applicant != line->applicant;
    return in_claim <= MOST_DEVICES_PER_CLAIM &&
           (wanted == ANY_NUMBER || (is_last ? gpus == wanted : gpus <= wanted));
}

static bool meet(Search *search, guint index)
{
    if (index == search->lines->len)
        return true;
    Line *line = line_at(search, index);
    const GArray *options = line->request->options;
    for (line->rank = 0; line->rank < options->len && search->steps_left >= 0; line->rank++) {
        line->option = &g_array_index(options, DeviceOption, line->rank);
        line->class = search->shelf->find_class(search->shelf->context, line->option->class);
        if (!line->class || line->class->problem)
            continue;
        find_candidates(search, line);
        if (line->count && line->count <= line->candidates->len &&
            are_counts_right(search, index) && settle_matches(search, index, 0))
            return true;
    }
    return false;
}

static void clear_line(void *line)
{
    g_array_unref(((Line *)line)->candidates);
}

static void add_lines(Search *search, guint applicant, GPtrArray *agreements)
{
    const GPtrArray *specs = search->applicants[applicant].specs;
    for (guint i = 0; i < specs->len; i++) {
        const ClaimSpec *spec = specs->pdata[i];
        const CelValue **agreed = g_new0(const CelValue *, spec->matches ? spec->matches->len : 0);
        g_ptr_array_add(agreements, agreed);
        EACH_ITEM(const DeviceRequest, request, spec->requests) {
            Line line = {applicant, i,
                         request,   spec->matches,
                         agreed,    .candidates = g_array_new(false, false, sizeof(guint))};
            g_array_append_val(search->lines, line);
        }
    }
}

static GArray *list_picks(const Search *search)
{
    GArray *picks = g_array_new(false, false, sizeof(Pick));
    for (guint index = 0; index < search->lines->len; index++) {
        const Line *line = line_at(search, index);
        EACH_ITEM(const guint, position, line->candidates) {
            Pick pick = {line->applicant, line->spec,  line->option,
                         line->rank,      line->class, search->shelf->devices->pdata[*position]};
            if (search->owners[*position] == (int)index)
                g_array_append_val(picks, pick);
        }
    }
    return picks;
}

GArray *allocate(const Shelf *shelf, const Applicant *applicants, size_t count)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Line));
    g_array_set_clear_func(lines, clear_line);
    g_autoptr(GPtrArray) agreements = g_ptr_array_new_with_free_func(g_free);
    g_autofree int *owners = g_new(int, shelf->devices->len);
    g_autofree bool *visited = g_new(bool, shelf->devices->len);
    for (guint i = 0; i < shelf->devices->len; i++)
        owners[i] = NOBODY;
    Search search = {shelf,  applicants, lines,
                     owners, visited,    (int64_t)count * STEPS_PER_APPLICANT};
    for (guint i = 0; i < count; i++)
        add_lines(&search, i, agreements);
    return meet(&search, 0) ? list_picks(&search) : NULL;
}

/* ---- The result ---- */

static void add_config(json_t *list, const json_t *entry, const char *source, json_t *requests)
{
    json_t *copy = json_deep_copy(entry);
    json_object_set_new(copy, "source", json_string(source));
    if (requests)
        json_object_set_new(copy, "requests", requests);
    json_array_append_new(list, copy);
}

/* A claim's entry is left out if it is only for options that weren't chosen. */
static bool is_config_wanted(const json_t *entry, const json_t *results)
{
    const json_t *names = field_at(entry, "requests");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        for (size_t j = 0; name && j < json_array_size(results); j++)
            if (!strchr(name, '/') || field_is(json_array_get(results, j), "request", name))
                return true;
    }
    return !json_array_size(names);
}

json_t *allocation_write(const GArray *picks, guint applicant, guint index, const ClaimSpec *spec,
                         const char *node)
{
    json_t *results = json_array();
    json_t *config = json_array();
    const DeviceOption *last = NULL;
    size_t i;
    const json_t *entry;
    EACH_ITEM(const Pick, pick, picks) {
        if (pick->applicant != applicant || pick->spec != index)
            continue;
        const Device *device = pick->device;
        json_array_append_new(results, json_pack("{ss ss ss ss}", "request", pick->option->name,
                                                 "driver", device->facts.driver, "pool",
                                                 device->pool, "device", device->name));
        const json_t *entries = pick->option == last ? NULL : pick->class->config;
        json_array_foreach(entries, i, entry)
            add_config(config, entry, "FromClass", json_pack("[s]", pick->option->name));
        last = pick->option;
    }
    json_array_foreach(spec->config, i, entry)
        if (is_config_wanted(entry, results))
            add_config(config, entry, "FromClaim", NULL);
    return json_pack("{s{so so} s{s[{s[{ss ss s[s]}]}]}}", "devices", "results", results, "config",
                     config, "nodeSelector", "nodeSelectorTerms", "matchFields", "key",
                     "metadata.name", "operator", "In", "values", node);
}
