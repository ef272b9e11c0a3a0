/* A policy in plain words: a team's promise on one line, and its terms below. */
#include "cli/policy_report.h"

#include <stdio.h>

#include "cli/client.h"
#include "cli/print.h"
#include "policy/prose.h"

static void print_indented(const json_t *lines)
{
    for (size_t i = 0; i < json_array_size(lines); i++)
        print_line("  %s", json_string_value(json_array_get(lines, i)));
}

static void print_team(const json_t *team)
{
    const char *name = client_text(team, "name");
    size_t i;
    const json_t *promise;
    json_array_foreach(json_object_get(team, "promises"), i, promise) {
        const char *pool = client_text(promise, "pool");
        print_line("%s%s%s%s: %s", *name ? name : "each user who is in no team", *pool ? " (" : "",
                   pool, *pool ? ")" : "", client_text(promise, "message"));
    }
    print_indented(json_object_get(team, "terms"));
    print_indented(json_object_get(team, "people"));
}

static void print_section(const json_t *section)
{
    putchar('\n');
    print_line("%s", client_text(section, "title"));
    size_t i;
    const json_t *rule;
    json_array_foreach(json_object_get(section, "rules"), i, rule)
        print_line("  %s", client_text(rule, "message"));
}

void policy_report_prose(const json_t *prose)
{
    size_t i;
    const json_t *item;
    json_array_foreach(json_object_get(prose, "teams"), i, item)
        print_team(item);
    json_array_foreach(json_object_get(prose, "sections"), i, item)
        print_section(item);
}

void policy_report_text(const Catalog *catalog, Engine *engine)
{
    g_autoptr(json_t) prose = json_pack("{so so}", "teams", prose_teams(catalog, engine),
                                        "sections", prose_sections(catalog, engine));
    policy_report_prose(prose);
    putchar('\n');
    print_line(engine ? "%s is valid, and these nodes can keep its promises."
                      : "%s is valid. Add --nodes FILE to check its models and totals, and to "
                        "see each promise in nodes.",
               catalog_policy(catalog)->path);
}
