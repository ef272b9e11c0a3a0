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
    const size_t *rooms; /* by column; NULL if nothing can have been cut */
} Printout;

GStrv slurm_table_split(const char *text, char separator)
{
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    GStrv cells = g_strsplit_set(line, (char[]){separator, '\0'}, -1);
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

/* The width of each column that could hide a cut, if its heading is padded; otherwise SIZE_MAX. */
static size_t *find_rooms(const Printout *printout, const char *header)
{
    size_t *rooms = g_new(size_t, printout->width);
    for (guint i = 0; i < printout->width; i++) {
        header += i && printout->separator != ' ' ? strcspn(header, "|") + 1 : 0;
        size_t before = strspn(header, " ");
        size_t length = strlen(printout->headings[i]);
        header += before + length;
        /* One space between two columns, or alone at the end, is no padding. */
        size_t after = strspn(header, " ");
        after -= after && (i + 1 < printout->width || after == 1);
        size_t padding = after ? after : before - (before && i);
        bool hides_cut = padding && g_strv_contains(CUT_UNSEEN, printout->headings[i]);
        rooms[i] = hides_cut ? length + padding : SIZE_MAX;
    }
    return rooms;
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
        if (printout->rooms && strlen(cell) >= printout->rooms[i])
            return file_fail(error, printout->path, line,
                             "'%.60s' fills its column, and may have been cut short", cell);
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
    Printout printout = {path, separator, headings, g_strv_length(headings)};
    g_autofree size_t *rooms = may_be_cut ? find_rooms(&printout, header) : NULL;
    printout.rooms = rooms;
    g_autoptr(GString) csv = g_string_new(NULL);
    for (; *text; text = strchr(text, '\n') + 1, line++) {
        if (!append_row(&printout, text, line, csv, error))
            return NULL;
        g_string_append_c(csv, '\n');
    }
    return g_string_free(g_steal_pointer(&csv), FALSE);
}
