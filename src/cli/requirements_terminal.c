#include "cli/requirements_terminal.h"

#include <string.h>

#include "cli/wrap.h"

enum {
    INDENT = 2,
    NOTE_INDENT = 6,
    GAP = 2,
    KEYWORD_WIDTH = 6,
    MARK_WIDTH = 4,
    NARROWEST_TITLE = 20,
    COMFORTABLE_TITLE = 30,
    WIDEST_NAME = 16,
};

static const char *const MARKS[SUPPORT_COUNT] = {"yes", "part", "NO", "?"};

/* Where each column of the matrix starts. */
typedef struct {
    int keyword;
    int title;
    int title_width;
    GPtrArray *names; /* of the technologies: printable, and cut short if need be */
    GArray *marks;    /* of int, from the end of the title */
} Layout;

/* Returns how far the columns reach. Narrow ones leave their names to overlap. */
static int space_marks(Layout *layout, bool is_narrow)
{
    int next = GAP;
    int reach = 0;
    g_array_set_size(layout->marks, 0);
    for (guint i = 0; i < layout->names->len; i++) {
        int width = wrap_text_width(layout->names->pdata[i]);
        width = MAX(width, MARK_WIDTH);
        g_array_append_val(layout->marks, next);
        reach = MAX(reach, next + width);
        next += is_narrow ? MARK_WIDTH + 1 : width + GAP;
    }
    return reach;
}

static Layout lay_out(const Comparison *comparison)
{
    Layout layout = {.names = g_ptr_array_new_with_free_func(g_free),
                     .marks = g_array_new(FALSE, FALSE, sizeof(int))};
    int widest_title = 0;
    for (guint i = 0; i < comparison->requirements->len; i++) {
        const Requirement *requirement = comparison->requirements->pdata[i];
        layout.keyword = MAX(layout.keyword, (int)strlen(requirement->number) + 1);
        widest_title = MAX(widest_title, wrap_text_width(requirement->title));
    }
    for (guint i = 0; i < comparison->technologies->len; i++) {
        const Technology *technology = comparison->technologies->pdata[i];
        g_auto(GStrv) lines = wrap_lines(technology->name, WIDEST_NAME);
        g_ptr_array_add(layout.names, g_strconcat(lines[0], lines[1] ? "…" : "", NULL));
    }
    layout.title = layout.keyword + KEYWORD_WIDTH + 1;
    int room = wrap_terminal_width() - layout.title;
    layout.title_width = room - space_marks(&layout, false);
    if (layout.title_width < MIN(widest_title, COMFORTABLE_TITLE))
        layout.title_width = room - space_marks(&layout, true);
    layout.title_width = MAX(MIN(layout.title_width, widest_title), NARROWEST_TITLE);
    return layout;
}

static int mark_column(const Layout *layout, guint technology)
{
    return layout->title + layout->title_width + g_array_index(layout->marks, int, technology);
}

/* Each name starts above its column, on the first line that has room for it. */
static void add_names(GString *out, const Layout *layout)
{
    g_autofree bool *is_placed = g_new0(bool, layout->names->len);
    for (guint placed = 0; placed < layout->names->len; g_string_append_c(out, '\n')) {
        int end = 0;
        for (guint i = 0; i < layout->names->len; i++) {
            if (mark_column(layout, i) <= end)
                continue;
            const char *text = is_placed[i] ? "|" : layout->names->pdata[i];
            wrap_pad(out, mark_column(layout, i));
            g_string_append(out, text);
            end = mark_column(layout, i) + wrap_text_width(text);
            placed += !is_placed[i];
            is_placed[i] = true;
        }
    }
}

static void add_row(GString *out, const Layout *layout, const Comparison *comparison,
                    const Requirement *requirement)
{
    g_auto(GStrv) title = wrap_lines(requirement->title, layout->title_width);
    g_string_append_printf(out, "%-*s%-*s %s", layout->keyword, requirement->number, KEYWORD_WIDTH,
                           KEYWORDS[requirement->keyword].label, title[0]);
    for (guint i = 0; i < comparison->technologies->len; i++) {
        Rating rating = technology_rating(comparison->technologies->pdata[i], requirement);
        wrap_pad(out, mark_column(layout, i));
        g_string_append(out, MARKS[rating.support]);
    }
    g_string_append_c(out, '\n');
    for (char **line = title + 1; *line; line++)
        g_string_append_printf(out, "%*s%s\n", layout->title, "", *line);
}

static void add_matrix(GString *out, const Comparison *comparison)
{
    Layout layout = lay_out(comparison);
    for (guint i = 0; i < comparison->requirements->len; i++) {
        const Category *category = comparison_category_opened(comparison, i);
        if (category) {
            wrap_add(out, 0, "%s%s", i ? "\n" : "", category->name);
            add_names(out, &layout);
        }
        add_row(out, &layout, comparison, comparison->requirements->pdata[i]);
    }
    g_array_unref(layout.marks);
    g_ptr_array_unref(layout.names);
    g_autoptr(GString) key = g_string_new(NULL);
    for (Support support = 0; support < SUPPORT_COUNT; support++)
        g_string_append_printf(key, "%s: %s. ", MARKS[support], SUPPORTS[support].label);
    wrap_add(out, 0, "\n%s\nAdd --notes for each rating's note and source.\n", key->str);
}

static void add_heading(GString *out, const Requirement *requirement)
{
    wrap_add(out, 0, "%s %s (%s)", requirement->number, requirement->title,
             requirement->category->name);
    wrap_add(out, INDENT, "%s", requirement->sentence);
}

static void add_notes(GString *out, const Comparison *comparison, const Requirement *requirement)
{
    add_heading(out, requirement);
    if (comparison->requirements->len == 1)
        wrap_add(out, INDENT, "\nMeaning: %s\nRationale: %s\nAcceptance: %s\n",
                 requirement->meaning, requirement->rationale, requirement->acceptance);
    for (guint i = 0; i < comparison->technologies->len; i++) {
        const Technology *technology = comparison->technologies->pdata[i];
        Rating rating = technology_rating(technology, requirement);
        wrap_add(out, INDENT, "%s: %s", technology->name, SUPPORTS[rating.support].label);
        if (*rating.note)
            wrap_add(out, NOTE_INDENT, "%s", rating.note);
        if (*rating.source)
            wrap_add(out, NOTE_INDENT, "Source: %s", rating.source);
    }
    g_string_append_c(out, '\n');
}

static void add_standing(GString *out, const Comparison *comparison, const Technology *technology)
{
    g_autoptr(Standing) standing = standing_create(comparison, technology);
    const size_t *counts = standing->counts;
    wrap_add(out, 0, "\n%s, version %s", technology->name, technology->version);
    wrap_add(out, INDENT, "%zu supported, %zu partially, %zu not supported, %zu not evaluated.",
             counts[SUPPORT_FULL], counts[SUPPORT_PARTIAL], counts[SUPPORT_NONE],
             counts[SUPPORT_NOT_EVALUATED]);
    if (!standing_failed_count(standing))
        wrap_add(out, INDENT, "Failed MUSTs: none");
    for (const MustList *list = MUST_LISTS; list->label; list++) {
        g_autofree char *numbers = standing_join_musts(standing, list->support);
        if (!*numbers)
            continue;
        wrap_add(out, INDENT, "%s (%u):", list->label, standing->musts[list->support]->len);
        wrap_add(out, NOTE_INDENT, "%s", numbers);
    }
    wrap_add(out, INDENT, "Basis: %s", technology->basis);
}

void terminal_add_comparison(GString *out, const Comparison *comparison, bool with_notes)
{
    if (!with_notes)
        add_matrix(out, comparison);
    for (guint i = 0; with_notes && i < comparison->requirements->len; i++)
        add_notes(out, comparison, comparison->requirements->pdata[i]);
    g_autofree char *scope = comparison_describe_scope(comparison);
    wrap_add(out, 0, "%s", scope);
    for (guint i = 0; i < comparison->technologies->len; i++)
        add_standing(out, comparison, comparison->technologies->pdata[i]);
}

void terminal_add_review(GString *out, const Review *review)
{
    const Requirement *current = NULL;
    for (guint i = 0; i < review->points->len; i++) {
        const OpenPoint *point = review->points->pdata[i];
        if (point->requirement != current)
            add_heading(g_string_append(out, current ? "\n" : ""), point->requirement);
        current = point->requirement;
        wrap_add(out, INDENT, "%s: %s", point->reviewer->name, VERDICTS[point->verdict].label);
        wrap_add(out, NOTE_INDENT, "%s", *point->comment ? point->comment : "(no reason given)");
    }
    wrap_add(out, 0, "%sOpen points: %u", current ? "\n" : "", review->points->len);
    for (guint i = 0; i < review->reviewers->len; i++) {
        const Reviewer *reviewer = review->reviewers->pdata[i];
        wrap_add(out, INDENT, "%s: %zu agree, %zu object, %zu comment, %zu unanswered",
                 reviewer->name, reviewer->answers[VERDICT_AGREE],
                 reviewer->answers[VERDICT_OBJECT], reviewer->answers[VERDICT_COMMENT],
                 reviewer->unanswered);
    }
}
