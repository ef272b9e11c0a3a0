/* The reference as docs/cli.md. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "cli/manual.h"

static void put(const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            putchar('\\');
        putchar(*text);
    }
}

static void put_prose(const char *text)
{
    put(text, "\\`*<[|~$");
}

static void begin(const char *tagline G_GNUC_UNUSED)
{
    puts("# Commands\n\n"
         "This page, `man gpuaas`, `--help` and completion all come from the program's option "
         "tables.\nTo rewrite it: `build/strict/gpuaas manual markdown > docs/cli.md`.");
}

static void section(const char *title)
{
    printf("\n## %s\n", title);
}

static void command(const char *name)
{
    printf("\n### %s\n", name);
}

static void paragraph(const char *text)
{
    putchar('\n');
    put_prose(text);
    putchar('\n');
}

static void code(const char *lines)
{
    printf("\n```\n%s```\n", lines);
}

static void begin_terms(const char *heading)
{
    printf("\n| %s | |\n| --- | --- |\n", heading);
}

static void term(const char *name, const char *meaning)
{
    fputs("| `", stdout);
    put(name, "|");
    fputs("` | ", stdout);
    put_prose(meaning);
    puts(" |");
}

const ManualForm MANUAL_MARKDOWN = {"markdown", begin, section,     command,
                                    paragraph,  code,  begin_terms, term};
