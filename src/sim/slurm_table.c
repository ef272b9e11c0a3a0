#include "sim/slurm_table.h"

#include <stdint.h>
#include <string.h>

#include "input/file.h"

/* Users choose what is in these, so they may hold the separator. */
static const char *const FREE_TEXT[] = {"jobname",      "comment",       "constraints", "workdir",
                                        "admincomment", "systemcomment", "submitline",  "extra",
                                        "reason",       "wckey",         NULL};
/* These still look right when they are cut short. */
static const char *const CUT_UNSEEN[] = {"gres", "nodelist", "hostnames", "cpus", "memory", NULL};

typedef struct {
    const char *path;
    char separator;
    GStrv headings; /* in lower case */
    guint width;
    const char *header;
    bool may_be_cut;
} Printout;

GStrv slurm_table_split(const char *text, char separator)
{
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    GStrv cells = g_strsplit(line, (char[]){separator, '\0'}, -1);
    char **kept = cells;
    for (char **cell = cells; *cell; cell++) {
        if (*g_strstrip(*cell) || separator != ' ')
            *kept++ = *cell;
        else
            g_free(*cell);
    }
    *kept = NULL;
    return cells;
}

/* The column that extra cells belong to, if the free text is all in one place; otherwise -1. */
static int find_free_text(const Printout *printout)
{
    int last = -1;
    for (int i = 0; printout->headings[i]; i++) {
        if (!g_strv_contains(FREE_TEXT, printout->headings[i]))
            continue;
        if (last >= 0 && last != i - 1)
            return -1;
        last = i;
    }
    return last;
}

/* How wide a column is, if its heading is padded; otherwise SIZE_MAX. */
static size_t find_room(const Printout *printout, guint column)
{
    const char *at = printout->header;
    size_t before = 0;
    for (guint i = 0; i <= column; i++) {
        at += i && printout->separator != ' ' ? strcspn(at, "|") + 1 : 0;
        before = strspn(at, " ");
        at += before + strlen(printout->headings[i]);
    }
    /* One space between two columns is no padding. */
    size_t after = strspn(at, " ");
    after -= after && column + 1 < printout->width;
    size_t padding = after ? after : before - (before && column);
    return padding ? strlen(printout->headings[column]) + padding : SIZE_MAX;
}

static bool check_uncut(const Printout *printout, guint column, const char *cell, int line,
                        GError **error)
{
    return !g_strv_contains(CUT_UNSEEN, printout->headings[column]) ||
           strlen(cell) < find_room(printout, column) ||
           file_fail(error, printout->path, line,
                     "'%.60s' fills its column, and may have been cut short", cell);
}

static void append_cell(GString *csv, const char *cell)
{
    g_string_append_c(csv, '"');
    for (; *cell; cell++)
        g_string_append_len(csv, *cell == '"' ? "\"\"" : cell, *cell == '"' ? 2 : 1);
    g_string_append(csv, "\",");
}

/* Of free text that holds the separator, only the first part is kept. */
static bool append_row(const Printout *printout, const char *text, int line, GString *csv,
                       GError **error)
{
    if (text[strspn(text, " \t|")] == '\n')
        return true;
    g_auto(GStrv) cells = slurm_table_split(text, printout->separator);
    guint count = g_strv_length(cells);
    int free_text = count > printout->width ? find_free_text(printout) : -1;
    if (count != printout->width && free_text < 0)
        return file_fail(error, printout->path, line,
                         "the row has %u cells and the header %u, so a value was cut short or "
                         "holds the separator",
                         count, printout->width);
    guint surplus = count - printout->width;
    for (guint i = 0; i < printout->width; i++) {
        const char *cell = cells[i + ((int)i > free_text ? surplus : 0)];
        if (printout->may_be_cut && !check_uncut(printout, i, cell, line, error))
            return false;
        append_cell(csv, cell);
    }
    g_string_truncate(csv, csv->len - 1);
    return true;
}

char *slurm_table_to_csv(const char *path, const char *text, int line, char separator,
                         bool may_be_cut, GError **error)
{
    g_autofree char *header = g_ascii_strdown(text, (gssize)strcspn(text, "\n"));
    g_auto(GStrv) headings = slurm_table_split(header, separator);
    Printout printout = {path, separator, headings, g_strv_length(headings), header, may_be_cut};
    g_autoptr(GString) csv = g_string_new(NULL);
    for (; *text; text = strchr(text, '\n') + 1, line++) {
        if (!append_row(&printout, text, line, csv, error))
            return NULL;
        g_string_append_c(csv, '\n');
    }
    return g_string_free(g_steal_pointer(&csv), FALSE);
}
