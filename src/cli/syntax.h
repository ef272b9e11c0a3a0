/* What a command takes, read from its own argp tables. Suggestions, completion and the manual all
 * come from this, so three habits in those tables have a meaning:
 *
 *   - a usage line that begins with a word in lower case names a subcommand, as OPTION_DOC does;
 *   - COMMAND in a usage line says that the options end at the first argument;
 *   - an option's value is FILE, DIR, or its choices, as in csv|json. */
#pragma once

#include <argp.h>
#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name;   /* "gpuaas audit verify" */
    GPtrArray *usages;  /* what may follow the name and the options; at least one, maybe "" */
    GPtrArray *options; /* of struct argp_option; one with no name is a heading */
    GPtrArray *verbs;   /* of struct argp_option: the subcommands, whose `doc` may be NULL */
    GString *about;     /* the help before the options */
    GString *notes;     /* and after them. In both, a line that is indented is code. */
    bool takes_command;
    bool takes_any_word; /* whether the first argument may be something other than a verb */
    GPtrArray *owned;
} Syntax;

/* It borrows from both. */
Syntax syntax_of(const char *name, const struct argp *parser);
void syntax_clear(Syntax *syntax);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Syntax, syntax_clear)

bool syntax_has_verb(const Syntax *syntax, const char *word);

/* The option's letter, or 0. */
char syntax_letter(const struct argp_option *option);

/* How far some words have got. */
typedef struct {
    const char *unknown;                /* the first that looks like an option, and is none */
    const struct argp_option *awaiting; /* the last is this option, and its value comes next */
    const char *first_argument;
    bool options_have_ended;
} Reading;

Reading syntax_read(const Syntax *syntax, char *const *words, int count);

/* The first option that "--name" or "--name=value" is the name of, or else the start of; or NULL.
 */
const struct argp_option *syntax_find_option(const Syntax *syntax, const char *word);

/* A message about an unknown option or a misspelt subcommand, or NULL. The caller frees it. */
char *syntax_find_misspelling(const Syntax *syntax, char *const *words, int count);
