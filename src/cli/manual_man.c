/* The reference as a man page. */
#include <glib.h>
#include <stdio.h>

#include "cli/manual.h"

/* What can be typed must come out as it went in, and no line may pass for a request. */
static void put(const char *text)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        if (letter == '-')
            fputs("\\-", stdout);
        else if (letter == '\\')
            fputs("\\e", stdout);
        else if (letter == '\'')
            fputs("\\(aq", stdout);
        else if (letter == '~')
            fputs("\\(ti", stdout);
        else if (letter > '~')
            printf("\\[u%04X]", letter);
        else
            putchar((int)letter);
    }
}

static void put_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    put(text);
    fputs(after, stdout);
}

static void begin(const char *tagline)
{
    put_between(".TH GPUAAS 1 \"\" \"gpuaas " GPUAAS_VERSION "\" \"User Commands\"\n"
                ".nh\n.ad l\n.SH NAME\ngpuaas \\- ",
                tagline, "\n");
}

static void section(const char *title)
{
    g_autofree char *upper = g_ascii_strup(title, -1);
    put_between(".SH ", upper, "\n");
}

static void command(const char *name)
{
    put_between(".SS ", name, "\n");
}

static void paragraph(const char *text)
{
    put_between(".PP\n", text, "\n");
}

static void code(const char *lines)
{
    put_between(".PP\n.RS 2\n.EX\n", lines, ".EE\n.RE\n");
}

static void begin_terms(const char *heading G_GNUC_UNUSED)
{
}

static void term(const char *name, const char *meaning)
{
    put_between(".TP\n\\fB", name, "\\fR\n");
    put_between("", meaning, "\n");
}

const ManualForm MANUAL_MAN = {"man", begin, section, command, paragraph, code, begin_terms, term};
