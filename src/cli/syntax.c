#include "cli/syntax.h"

#include <string.h>

#include "base/text.h"

static void *own(Syntax *syntax, void *memory)
{
    g_ptr_array_add(syntax->owned, memory);
    return memory;
}

static struct argp_option *new_entry(Syntax *syntax, const char *name, const char *doc)
{
    struct argp_option *entry = own(syntax, g_new(struct argp_option, 1));
    *entry = (struct argp_option){.name = name, .doc = doc};
    return entry;
}

bool syntax_has_verb(const Syntax *syntax, const char *word)
{
    for (guint i = 0; i < syntax->verbs->len; i++)
        if (g_ascii_strcasecmp(((struct argp_option *)syntax->verbs->pdata[i])->name, word) == 0)
            return true;
    return false;
}

static void add_usage(Syntax *syntax, const char *line)
{
    g_ptr_array_add(syntax->usages, own(syntax, g_strdup(line)));
    syntax->takes_command |= strstr(line, "COMMAND") != NULL;
    if (!g_ascii_islower(*line)) {
        syntax->takes_any_word |= *line && *line != '-';
        return;
    }
    g_autofree char *first = g_strndup(line, strcspn(line, " "));
    g_auto(GStrv) names = g_strsplit(first, "|", -1);
    syntax->takes_any_word |= names[1] != NULL; /* a value, which the command judges */
    for (char **name = names; *name; name++)
        if (!syntax_has_verb(syntax, *name))
            g_ptr_array_add(syntax->verbs, new_entry(syntax, own(syntax, g_strdup(*name)), NULL));
}

static void add_doc(Syntax *syntax, const char *doc)
{
    size_t before = strcspn(doc, "\v");
    if (!syntax->about->len)
        g_string_append_len(syntax->about, doc, (gssize)before);
    if (doc[before])
        g_string_append_printf(syntax->notes, "%s\n", doc + before + 1);
}

static void add_parser(Syntax *syntax, const struct argp *parser)
{
    g_auto(GStrv) usages = g_strsplit(parser->args_doc ? parser->args_doc : "", "\n", -1);
    for (char **usage = usages; *usage; usage++)
        add_usage(syntax, *usage);
    if (parser->doc)
        add_doc(syntax, parser->doc);
    for (const struct argp_option *option = parser->options;
         option && (option->name || option->key || option->doc); option++)
        if (option->name || !option->key)
            g_ptr_array_add(option->flags & OPTION_DOC ? syntax->verbs : syntax->options,
                            (void *)option);
}

Syntax syntax_of(const char *name, const struct argp *parser)
{
    Syntax syntax = {name,
                     g_ptr_array_new(),
                     g_ptr_array_new(),
                     g_ptr_array_new(),
                     g_string_new(NULL),
                     g_string_new(NULL),
                     .owned = g_ptr_array_new_with_free_func(g_free)};
    const struct argp_child root = {parser};
    GQueue left = G_QUEUE_INIT;
    for (const struct argp_child *next = &root; next; next = g_queue_pop_head(&left)) {
        if (next->header)
            g_ptr_array_add(syntax.options, new_entry(&syntax, NULL, next->header));
        add_parser(&syntax, next->argp);
        const struct argp_child *children = next->argp->children;
        /* Depth first, but those with a heading last, so that no others come under it. */
        for (int i = 0, at = 0; children && children[i].argp; i++)
            g_queue_push_nth(&left, (void *)&children[i], children[i].header ? -1 : at++);
    }
    if (!syntax.usages->len)
        add_usage(&syntax, "");
    return syntax;
}

void syntax_clear(Syntax *syntax)
{
    g_ptr_array_unref(syntax->usages);
    g_ptr_array_unref(syntax->options);
    g_ptr_array_unref(syntax->verbs);
    g_string_free(syntax->about, TRUE);
    g_string_free(syntax->notes, TRUE);
    g_ptr_array_unref(syntax->owned);
}

char syntax_letter(const struct argp_option *option)
{
    return (char)(option->key > ' ' && option->key <= '~' ? option->key : 0);
}

const struct argp_option *syntax_find_option(const Syntax *syntax, const char *word)
{
    const char *name = word + strlen("--");
    size_t length = strcspn(name, "=");
    const struct argp_option *begun = NULL;
    for (guint i = 0; i < syntax->options->len; i++) {
        const struct argp_option *option = syntax->options->pdata[i];
        if (!option->name || strncmp(option->name, name, length) != 0)
            continue;
        if (!option->name[length])
            return option;
        begun = begun ? begun : option;
    }
    return begun;
}

static const struct argp_option *find_letter(const Syntax *syntax, char letter)
{
    for (guint i = 0; i < syntax->options->len; i++)
        if (syntax_letter(syntax->options->pdata[i]) == letter)
            return syntax->options->pdata[i];
    return NULL;
}

static void read_option(const Syntax *syntax, const char *word, Reading *reading)
{
    const struct argp_option *option = NULL;
    bool has_value = false;
    if (word[1] == '-') {
        option = syntax_find_option(syntax, word);
        has_value = strchr(word, '=') != NULL;
    } else {
        const char *letter = word + 1;
        while ((option = find_letter(syntax, *letter)) && !option->arg && letter[1])
            letter++;
        has_value = letter[1] != '\0';
    }
    if (!option && !reading->unknown)
        reading->unknown = word;
    if (option && option->arg && !has_value && !(option->flags & OPTION_ARG_OPTIONAL))
        reading->awaiting = option;
}

Reading syntax_read(const Syntax *syntax, char *const *words, int count)
{
    Reading reading = {0};
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        if (reading.awaiting) {
            reading.awaiting = NULL;
        } else if (reading.options_have_ended || word[0] != '-' || !word[1]) {
            reading.first_argument = reading.first_argument ? reading.first_argument : word;
            reading.options_have_ended |= syntax->takes_command;
        } else if (g_str_equal(word, "--")) {
            reading.options_have_ended = true;
        } else {
            read_option(syntax, word, &reading);
        }
    }
    return reading;
}

static const char *find_nearest(const GPtrArray *entries, const char *word)
{
    g_autofree const char **names = g_new0(const char *, entries->len + 1);
    for (guint i = 0, count = 0; i < entries->len; i++) {
        const struct argp_option *entry = entries->pdata[i];
        if (entry->name && !(entry->flags & OPTION_HIDDEN))
            names[count++] = entry->name;
    }
    return text_nearest(word, names);
}

char *syntax_find_misspelling(const Syntax *syntax, char *const *words, int count)
{
    Reading reading = syntax_read(syntax, words, count);
    const char *verb = reading.first_argument;
    bool needs_verb = verb && !syntax->takes_any_word && !syntax->takes_command;
    const char *meant =
        needs_verb && !syntax_has_verb(syntax, verb) ? find_nearest(syntax->verbs, verb) : NULL;
    if (meant)
        return g_strdup_printf("unknown command '%.60s'; did you mean '%s %s'?", verb, syntax->name,
                               meant);
    if (!reading.unknown)
        return NULL;
    /* Without its value, which may be a secret. */
    g_autofree char *option = g_strndup(reading.unknown, strcspn(reading.unknown, "="));
    meant = find_nearest(syntax->options, option + strspn(option, "-"));
    return meant ? g_strdup_printf("unknown option '%.60s'; did you mean '--%s'?", option, meant)
                 : g_strdup_printf("unknown option '%.60s'; '%s --help' lists them", option,
                                   syntax->name);
}
