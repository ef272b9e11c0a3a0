/* Redraws one line, a few times a second. */
#include "cli/progress.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum {
    WIDTH = 24,
    REDRAW_US = 100 * 1000,
};

struct ProgressBar {
    bool shown;
    const char *things;
    int64_t total;
    int64_t done;
    int64_t drawn_at_us;
};

static void draw(ProgressBar *bar)
{
    char cells[WIDTH + 1] = "";
    for (int64_t i = 0; i < WIDTH; i++)
        cells[i] = i < WIDTH * bar->done / bar->total ? '#' : '.';
    fprintf(stderr, ERASE_LINE "[%s] %" PRId64 " of %" PRId64 " %s", cells, bar->done, bar->total,
            bar->things);
    bar->drawn_at_us = g_get_monotonic_time();
}

ProgressBar *progress_create(int64_t total, const char *things)
{
    ProgressBar *bar = g_new(ProgressBar, 1);
    bool on_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    *bar = (ProgressBar){.shown = on_terminal && total > 0, .things = things, .total = total};
    if (bar->shown)
        draw(bar);
    return bar;
}

void progress_destroy(ProgressBar *bar)
{
    if (bar && bar->shown)
        fputs(ERASE_LINE, stderr);
    g_free(bar);
}

void progress_step(ProgressBar *bar)
{
    bar->done++;
    if (bar->shown && g_get_monotonic_time() - bar->drawn_at_us >= REDRAW_US)
        draw(bar);
}
