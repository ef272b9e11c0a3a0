#include "requirements/contract.h"

#include "requirements/fields.h"
#include "requirements/folder.h"
#include "requirements/wording.h"

static void category_destroy(void *data)
{
    Category *category = data;
    g_free(category->name);
    g_free(category->summary);
    g_free(category);
}

static void requirement_destroy(void *data)
{
    Requirement *requirement = data;
    g_free(requirement->number);
    g_free(requirement->title);
    g_free(requirement->sentence);
    g_free(requirement->meaning);
    g_free(requirement->rationale);
    g_free(requirement->acceptance);
    g_free(requirement->place);
    g_free(requirement);
}

static void read_backends(Requirement *requirement, const Value *map, Problems *problems)
{
    const Value *list = field_entries(map, "applies_to", VALUE_LIST, problems);
    for (Venue backend = 0; backend < BACKEND_COUNT; backend++)
        requirement->applies_to[backend] = !list->count;
    for (size_t i = 0; i < list->count; i++) {
        const Value *name = list->entries[i].value;
        GError *error = NULL;
        int backend = word_parse(VENUES, BACKEND_COUNT, name->text ? name->text : "", &error);
        if (backend >= 0)
            requirement->applies_to[backend] = true;
        else
            value_blame(name, "applies_to", &error);
        problems_take(problems, &error);
    }
}

static void index_number(Contract *contract, Requirement *requirement, const Value *map,
                         Problems *problems)
{
    const char *number = requirement->number;
    const Requirement *earlier = contract_find(contract, number, NULL);
    if (!g_regex_match_simple("^[A-Z]+-[0-9]+$", number, 0, 0))
        problems_add(problems->errors, map->path, map->line,
                     "the number '%.60s' must be capitals, a dash and digits, such as OWN-01",
                     number);
    else if (earlier)
        problems_add(problems->errors, map->path, map->line,
                     "%s is a duplicate number, first used at %s; give this one a new number",
                     number, earlier->place);
    else
        g_hash_table_insert(contract->by_number, word_fold(number), requirement);
}

static void read_requirement(Contract *contract, const Category *category, const Value *map,
                             Problems *problems)
{
    static const char *const KEYS[] = {"number",      "title",      "keyword",
                                       "requirement", "meaning",    "rationale",
                                       "acceptance",  "applies_to", NULL};
    if (!fields_check(map, KEYS, "a requirement", problems))
        return;
    Requirement *requirement = g_new0(Requirement, 1);
    g_ptr_array_add(contract->requirements, requirement);
    requirement->category = category;
    requirement->place = g_strdup_printf("%s:%d", map->path, map->line);
    requirement->number = field_optional(map, "number", "a requirement", problems);
    index_number(contract, requirement, map, problems);

    const char *number = requirement->number;
    requirement->title = field_required(map, "title", number, problems);
    requirement->keyword = field_word(map, "keyword", KEYWORDS, KEYWORD_COUNT, number, problems);
    requirement->sentence = field_required(map, "requirement", number, problems);
    requirement->meaning = field_required(map, "meaning", number, problems);
    requirement->rationale = field_required(map, "rationale", number, problems);
    requirement->acceptance = field_required(map, "acceptance", number, problems);
    read_backends(requirement, map, problems);
    wording_check(requirement, map, problems);
}

static void read_category(Contract *contract, const Value *map, Problems *problems)
{
    static const char *const KEYS[] = {"category", "kind", "summary", "requirements", NULL};
    const char *owner = "the category";
    if (!fields_check(map, KEYS, owner, problems))
        return;
    Category *category = g_new(Category, 1);
    g_ptr_array_add(contract->categories, category);
    category->name = field_required(map, "category", owner, problems);
    category->kind = field_word(map, "kind", KINDS, KIND_COUNT, owner, problems);
    category->summary = field_required(map, "summary", owner, problems);
    const Value *list = field_entries(map, "requirements", VALUE_LIST, problems);
    if (!list->count)
        problems_add(problems->flaws, map->path, map->line,
                     "the category has no requirements; add one, or remove the file");
    for (size_t i = 0; i < list->count; i++)
        read_requirement(contract, category, list->entries[i].value, problems);
}

Contract *contract_read(const char *folder, Problems *problems)
{
    Contract *contract = g_new(Contract, 1);
    *contract = (Contract){g_ptr_array_new_with_free_func(category_destroy),
                           g_ptr_array_new_with_free_func(requirement_destroy),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    GError *error = NULL;
    g_autoptr(GPtrArray) names = folder_list(folder, "categories", &error);
    if (!error && !names->len)
        error_set(&error, ERROR_INPUT,
                  "%s has no categories/*.yaml; 'gpuaas requirements copy DIR' makes a folder to "
                  "start from",
                  folder ? folder : "this program");
    problems_take(problems, &error);
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(Document) document = folder_read_document(folder, names->pdata[i], &error);
        problems_take(problems, &error);
        if (document)
            read_category(contract, document_root(document), problems);
    }
    return contract;
}

void contract_destroy(Contract *contract)
{
    if (!contract)
        return;
    g_hash_table_unref(contract->by_number);
    g_ptr_array_unref(contract->requirements);
    g_ptr_array_unref(contract->categories);
    g_free(contract);
}

const Requirement *contract_find(const Contract *contract, const char *number, GError **error)
{
    g_autofree char *key = word_fold(number);
    const Requirement *requirement = g_hash_table_lookup(contract->by_number, key);
    if (!requirement)
        error_set(error, ERROR_INPUT, "there is no requirement '%.60s'", number);
    return requirement;
}
