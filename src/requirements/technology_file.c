#include "requirements/technology_file.h"

#include <yaml.h>

#include "requirements/fields.h"

enum {
    LONGEST_FILE_STEM = 60
};

static void parse_rating(Technology *technology, const Entry *entry, const Contract *contract,
                         Problems *problems)
{
    static const char *const KEYS[] = {"status", "note", "source", NULL};
    const Value *map = entry->value;
    const char *number = entry->key->text;
    const Requirement *requirement = contract_find(contract, number, NULL);
    /* Only a flaw, so that one's own copy still works after dropping a requirement. */
    if (!requirement)
        problems_add(problems->flaws, map->path, entry->key->line,
                     "there is no requirement '%.60s'; correct or remove its rating", number);
    if (!requirement || !fields_check(map, KEYS, number, problems))
        return;
    if (g_hash_table_contains(technology->ratings, requirement))
        problems_add(problems->errors, map->path, entry->key->line, "%s is rated twice; keep one",
                     requirement->number);
    g_autofree char *note = field_optional(map, "note", number, problems);
    g_autofree char *source = field_optional(map, "source", number, problems);
    Rating rating = {field_word(map, "status", SUPPORTS, SUPPORT_COUNT, number, problems), note,
                     source};
    rating_check(rating, requirement, map->path, entry->key->line, problems);
    technology_rate(technology, requirement, rating);
}

Technology *technology_file_parse(const Document *document, const Contract *contract,
                                  Problems *problems)
{
    static const char *const KEYS[] = {"technology", "version", "basis", "ratings", NULL};
    const char *owner = "the technology";
    const Value *map = document_root(document);
    fields_check(map, KEYS, owner, problems);
    g_autofree char *name = field_optional(map, "technology", owner, problems);
    if (!*name)
        problems_add(problems->errors, map->path, map->line,
                     "the technology has no name; add 'technology: NAME'");
    g_autofree char *version = field_required(map, "version", owner, problems);
    g_autofree char *basis = field_required(map, "basis", owner, problems);
    Technology *technology = technology_create(name, version, basis);
    const Value *ratings = field_entries(map, "ratings", VALUE_MAP, problems);
    for (size_t i = 0; i < ratings->count; i++)
        parse_rating(technology, &ratings->entries[i], contract, problems);
    return technology;
}

static int collect(void *out, unsigned char *bytes, size_t size)
{
    g_string_append_len(out, (const char *)bytes, (gssize)size);
    return 1;
}

/* libyaml does the quoting; the layout, which makes a changed row one changed line, is ours. */
static void add_quoted(GString *out, const char *before, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) quoted = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_document_t document;
    if (!yaml_emitter_initialize(&emitter) ||
        !yaml_document_initialize(&document, NULL, NULL, NULL, true, true))
        g_error("out of memory");
    yaml_emitter_set_output(&emitter, collect, quoted);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    if (!yaml_document_add_scalar(&document, NULL, (yaml_char_t *)valid, -1,
                                  YAML_DOUBLE_QUOTED_SCALAR_STYLE) ||
        !yaml_emitter_dump(&emitter, &document))
        g_error("out of memory");
    yaml_emitter_delete(&emitter);
    g_string_append_printf(out, "%s%s", before, g_strchomp(quoted->str));
}

void technology_file_add(GString *out, const Technology *technology, const Contract *contract)
{
    add_quoted(out, "technology: ", technology->name);
    add_quoted(out, "\nversion: ", technology->version);
    add_quoted(out, "\nbasis: ", technology->basis);
    g_string_append(out, "\nratings:\n");
    for (guint i = 0; i < contract->requirements->len; i++) {
        const Requirement *requirement = contract->requirements->pdata[i];
        Rating rating = technology_rating(technology, requirement);
        g_string_append_printf(out, "  %s: {status: %s", requirement->number,
                               SUPPORTS[rating.support].name);
        if (*rating.note)
            add_quoted(out, ", note: ", rating.note);
        if (*rating.source)
            add_quoted(out, ", source: ", rating.source);
        g_string_append(out, "}\n");
    }
}

char *technology_file_name(const char *technology)
{
    g_autofree char *valid = g_utf8_make_valid(technology, -1);
    g_autoptr(GString) stem = g_string_new(NULL);
    bool after_gap = false;
    for (const char *at = valid; *at && stem->len < LONGEST_FILE_STEM; at = g_utf8_next_char(at)) {
        gunichar letter = g_unichar_tolower(g_utf8_get_char(at));
        if (g_unichar_isalnum(letter))
            g_string_append_unichar(g_string_append(stem, after_gap ? "-" : ""), letter);
        after_gap = stem->len && !g_unichar_isalnum(letter);
    }
    return g_strdup_printf("technologies/%s.yaml", stem->len ? stem->str : "unnamed");
}
