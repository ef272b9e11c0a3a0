/* The comparison for programs. */
#include "requirements/report.h"

static json_t *technology_json(const Comparison *comparison, const Technology *technology)
{
    g_autoptr(Standing) standing = standing_create(comparison, technology);
    json_t *counts = json_object();
    for (Support support = 0; support < SUPPORT_COUNT; support++)
        json_object_set_new(counts, SUPPORTS[support].name,
                            json_integer((json_int_t)standing->counts[support]));
    json_t *failed = json_array();
    json_t *unknown = json_array();
    for (guint i = 0; i < comparison->requirements->len; i++) {
        const Requirement *requirement = comparison->requirements->pdata[i];
        Support support = technology_rating(technology, requirement).support;
        if (requirement->keyword == KEYWORD_MUST && support != SUPPORT_FULL)
            json_array_append_new(support_fails(support) ? failed : unknown,
                                  json_text(requirement->number));
    }
    return json_pack("{so so so so so so}", "name", json_text(technology->name), "version",
                     json_text(technology->version), "basis", json_text(technology->basis),
                     "counts", counts, "failed_musts", failed, "musts_not_evaluated", unknown);
}

static json_t *ratings_json(const Comparison *comparison, const Requirement *requirement)
{
    json_t *ratings = json_object();
    for (guint i = 0; i < comparison->technologies->len; i++) {
        const Technology *technology = comparison->technologies->pdata[i];
        Rating rating = technology_rating(technology, requirement);
        json_object_set_new(ratings, technology->name,
                            json_pack("{ss so so}", "status", SUPPORTS[rating.support].name, "note",
                                      json_text(rating.note), "source", json_text(rating.source)));
    }
    return ratings;
}

static json_t *requirement_json(const Comparison *comparison, const Requirement *requirement)
{
    const char *const fields[][2] = {
        {"number", requirement->number},
        {"title", requirement->title},
        {"category", requirement->category->name},
        {"kind", KINDS[requirement->category->kind].name},
        {"keyword", KEYWORDS[requirement->keyword].name},
        {"requirement", requirement->sentence},
        {"meaning", requirement->meaning},
        {"rationale", requirement->rationale},
        {"acceptance", requirement->acceptance},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(object, fields[i][0], json_text(fields[i][1]));
    json_t *backends = json_array();
    for (Venue backend = 0; backend < BACKEND_COUNT; backend++)
        if (requirement->applies_to[backend])
            json_array_append_new(backends, json_text(VENUES[backend].name));
    json_object_set_new(object, "applies_to", backends);
    json_object_set_new(object, "ratings", ratings_json(comparison, requirement));
    return object;
}

json_t *report_json(const Comparison *comparison)
{
    json_t *technologies = json_array();
    for (guint i = 0; i < comparison->technologies->len; i++)
        json_array_append_new(technologies,
                              technology_json(comparison, comparison->technologies->pdata[i]));
    json_t *requirements = json_array();
    for (guint i = 0; i < comparison->requirements->len; i++)
        json_array_append_new(requirements,
                              requirement_json(comparison, comparison->requirements->pdata[i]));
    return json_pack("{so so}", "technologies", technologies, "requirements", requirements);
}
