/* Builds the tree from libyaml's events, and refuses what libyaml lets through: duplicate keys,
 * aliases that form a cycle or multiply without bound, deep nesting, and a second document.
 *
 * An alias shares its anchor's value. An anchor is known only once its value is complete, so
 * there can be no cycle. */
#include "input/document.h"

#include <string.h>
#include <yaml.h>

#include "input/file.h"

enum {
    MOST_MIB = 16,
    MOST_DEPTH = 64,
    MOST_VALUES = 1000000,
    MOST_EXPORT_MIB = 256,
    MOST_EXPORT_VALUES = 10000000,
    MOST_REPEATED_VALUES = 1000000,
    MOST_REPEATED_MIB = 16,
};

struct Document {
    GPtrArray *blocks; /* every allocation that the values point to */
    const char *path;
    const Value *root;
};

/* With every alias spelt out. */
typedef struct {
    size_t values;
    size_t bytes; /* of text */
} Size;

typedef struct {
    const Value *value;
    Size size;
} Anchor;

typedef struct {
    Document *document;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    GHashTable *anchors;
    bool takes_several; /* documents */
    Size size;          /* so far */
    Size repeated;      /* the part of that which aliases stand for */
} Builder;

static const Value *build_value(Builder *builder, int depth, GError **error);

static void *keep(Document *document, void *block)
{
    g_ptr_array_add(document->blocks, block);
    return block;
}

static int event_line(const Builder *builder)
{
    return (int)builder->event.start_mark.line + 1;
}

static bool fail_syntax(const Builder *builder, GError **error)
{
    const yaml_parser_t *parser = &builder->parser;
    const char *path = builder->document->path;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR)
        return file_fail(error, path, file_line_at(builder->text, parser->problem_offset),
                         "not valid YAML: %s", problem);
    g_autofree char *context =
        parser->context
            ? g_strdup_printf(" %s from line %zu", parser->context, parser->context_mark.line + 1)
            : g_strdup("");
    return file_fail(error, path, (int)parser->problem_mark.line + 1,
                     "not valid YAML: %s%s; check the spaces (plain spaces, not tabs or no-break "
                     "ones), brackets and quotes",
                     problem, context);
}

static bool advance(Builder *builder, GError **error)
{
    yaml_event_delete(&builder->event);
    return yaml_parser_parse(&builder->parser, &builder->event) || fail_syntax(builder, error);
}

static Value *new_value(Builder *builder)
{
    Value *value = keep(builder->document, g_new(Value, 1));
    *value = (Value){.path = builder->document->path, .line = event_line(builder)};
    return value;
}

static bool fill_scalar(Builder *builder, Value *value, GError **error)
{
    static const char *const NULLS[] = {"", "~", "null", "Null", "NULL", NULL};
    const char *text = (const char *)builder->event.data.scalar.value;
    if (strlen(text) != builder->event.data.scalar.length)
        return value_fail(value, error, "text cannot hold a NUL character; remove it");
    bool is_plain = builder->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    value->kind = is_plain && g_strv_contains(NULLS, text) ? VALUE_EMPTY : VALUE_TEXT;
    value->text = keep(builder->document, g_strdup(text));
    builder->size.bytes += builder->event.data.scalar.length;
    return true;
}

static void set_entries(Builder *builder, Value *value, GArray *entries)
{
    value->count = entries->len;
    value->entries = keep(builder->document, g_array_steal(entries, NULL));
}

static bool fill_list(Builder *builder, Value *list, int depth, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    list->kind = VALUE_LIST;
    while (advance(builder, error)) {
        if (builder->event.type == YAML_SEQUENCE_END_EVENT) {
            set_entries(builder, list, entries);
            return true;
        }
        Entry entry = {.value = build_value(builder, depth + 1, error)};
        if (!entry.value)
            return false;
        g_array_append_val(entries, entry);
    }
    return false;
}

/* Adds what `<<` brings in. A map's own keys win, and then the earlier of several sources. */
static bool merge(const Value *sources, GArray *entries, GHashTable *keys, GError **error)
{
    bool several = sources->kind == VALUE_LIST;
    for (size_t i = 0; i < (several ? sources->count : 1); i++) {
        const Value *source = several ? sources->entries[i].value : sources;
        if (!value_expect(source, VALUE_MAP, "what '<<' merges", "a map, as in <<: *name", error))
            return false;
        for (size_t j = 0; j < source->count; j++)
            if (g_hash_table_add(keys, (char *)source->entries[j].key->text))
                g_array_append_val(entries, source->entries[j]);
    }
    return true;
}

static bool build_entry(Builder *builder, int depth, GHashTable *keys, Entry *entry, GError **error)
{
    const Value *key = entry->key = build_value(builder, depth + 1, error);
    if (!key)
        return false;
    if (!key->text)
        return value_fail(key, error, "a key must be a name, not a list or a map");
    const Value *earlier = g_hash_table_lookup(keys, key->text);
    if (earlier)
        return value_fail(key, error, "'%.60s' is given twice, first on line %d; keep one",
                          key->text, earlier->line);
    g_hash_table_insert(keys, (char *)key->text, (Value *)key);
    entry->value = advance(builder, error) ? build_value(builder, depth + 1, error) : NULL;
    return entry->value != NULL;
}

static bool fill_map(Builder *builder, Value *map, int depth, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    const Value *merged = NULL;
    map->kind = VALUE_MAP;
    while (advance(builder, error)) {
        if (builder->event.type == YAML_MAPPING_END_EVENT) {
            if (merged && !merge(merged, entries, keys, error))
                return false;
            set_entries(builder, map, entries);
            return true;
        }
        Entry entry = {0};
        if (!build_entry(builder, depth, keys, &entry, error))
            return false;
        if (g_str_equal(entry.key->text, "<<"))
            merged = entry.value;
        else
            g_array_append_val(entries, entry);
    }
    return false;
}

static bool count_value(Builder *builder, GError **error)
{
    size_t most = builder->takes_several ? MOST_EXPORT_VALUES : MOST_VALUES;
    return ++builder->size.values - builder->repeated.values <= most ||
           file_fail(error, builder->document->path, event_line(builder),
                     "the file has more than %zu values; make it smaller", most);
}

static bool count_alias(Builder *builder, Size size, GError **error)
{
    builder->size.values += size.values;
    builder->size.bytes += size.bytes;
    builder->repeated.values += size.values;
    builder->repeated.bytes += size.bytes;
    return (builder->repeated.values <= MOST_REPEATED_VALUES &&
            builder->repeated.bytes <= (size_t)MOST_REPEATED_MIB << 20) ||
           file_fail(error, builder->document->path, event_line(builder),
                     "the file's aliases repeat more than %d values or %d MiB; use fewer",
                     MOST_REPEATED_VALUES, MOST_REPEATED_MIB);
}

static const Value *follow_alias(Builder *builder, GError **error)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    const Anchor *anchor = g_hash_table_lookup(builder->anchors, name);
    if (!anchor) {
        file_fail(error, builder->document->path, event_line(builder),
                  "the alias *%.60s needs an anchor &%.60s that ends before it", name, name);
        return NULL;
    }
    return count_alias(builder, anchor->size, error) ? anchor->value : NULL;
}

static const char *anchor_name(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return (const char *)event->data.sequence_start.anchor;
    return (const char *)event->data.mapping_start.anchor;
}

static bool fill_value(Builder *builder, Value *value, int depth, GError **error)
{
    if (depth > MOST_DEPTH)
        return value_fail(value, error, "this is nested more than %d deep; check the brackets",
                          MOST_DEPTH);
    if (builder->event.type == YAML_SCALAR_EVENT)
        return fill_scalar(builder, value, error);
    if (builder->event.type == YAML_SEQUENCE_START_EVENT)
        return fill_list(builder, value, depth, error);
    return fill_map(builder, value, depth, error);
}

/* Starts at the value's first event, and ends at its last. */
static const Value *build_value(Builder *builder, int depth, GError **error)
{
    if (builder->event.type == YAML_ALIAS_EVENT)
        return follow_alias(builder, error);
    g_autofree char *name = g_strdup(anchor_name(&builder->event));
    Size before = builder->size;
    Value *value = new_value(builder);
    if (!count_value(builder, error) || !fill_value(builder, value, depth, error))
        return NULL;
    if (name) {
        Anchor anchor = {
            value, {builder->size.values - before.values, builder->size.bytes - before.bytes}};
        g_hash_table_insert(builder->anchors, g_steal_pointer(&name),
                            g_memdup2(&anchor, sizeof anchor));
    }
    return value;
}

/* Documents with nothing in them, as a stray `---` makes, don't count. */
static bool build_documents(Builder *builder, GArray *roots, GError **error)
{
    while (advance(builder, error)) {
        if (builder->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (builder->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        Entry root = {.value = advance(builder, error) ? build_value(builder, 0, error) : NULL};
        if (!root.value)
            return false;
        if (root.value->kind == VALUE_EMPTY)
            continue;
        if (roots->len && !builder->takes_several)
            return value_fail(root.value, error, "a second document starts here; remove the '---'");
        g_array_append_val(roots, root);
    }
    return false;
}

static bool build_root(Builder *builder, GError **error)
{
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(Entry));
    Value *all = new_value(builder);
    if (!build_documents(builder, roots, error))
        return false;
    set_entries(builder, all, roots);
    all->kind = builder->takes_several ? VALUE_LIST : VALUE_EMPTY;
    builder->document->root = builder->takes_several || !all->count ? all : all->entries->value;
    return true;
}

static Document *parse(const char *path, const char *text, bool takes_several, GError **error)
{
    g_autoptr(Document) document = g_new0(Document, 1);
    document->blocks = g_ptr_array_new_with_free_func(g_free);
    document->path = keep(document, g_strdup(path));

    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Builder builder = {
        .document = document, .text = text, .anchors = anchors, .takes_several = takes_several};
    if (!yaml_parser_initialize(&builder.parser))
        g_error("out of memory");
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)text, strlen(text));
    bool built = build_root(&builder, error);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    return built ? g_steal_pointer(&document) : NULL;
}

Document *document_parse(const char *path, const char *text, GError **error)
{
    return parse(path, text, false, error);
}

Document *document_read(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, MOST_MIB, error);
    return text ? parse(path, text, false, error) : NULL;
}

Document *document_read_all(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, MOST_EXPORT_MIB, error);
    return text ? parse(path, text, true, error) : NULL;
}

void document_destroy(Document *document)
{
    if (!document)
        return;
    g_ptr_array_unref(document->blocks);
    g_free(document);
}

const Value *document_root(const Document *document)
{
    return document->root;
}
