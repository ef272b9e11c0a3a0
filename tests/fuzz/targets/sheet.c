/* CSV: headers, delimiters, quotes, and each kind of cell. */
#include "input/sheet.h"
#include "fuzz/fuzz.h"

enum {
    NAME,
    COUNT,
    SHARE,
    TIME,
    MEMORY,
    FLAG,
    MOST = 1000000,
};

static const SheetColumn COLUMNS[] = {
    [NAME] = {"name", true}, [COUNT] = {"count"},   [SHARE] = {"share", false, "1"},
    [TIME] = {"time_limit"}, [MEMORY] = {"memory"}, [FLAG] = {"flag"},
};

static bool read_row(Sheet *sheet, void *context, GError **error)
{
    int *last_line = context;
    g_assert_cmpint(sheet_line(sheet), >, *last_line);
    *last_line = sheet_line(sheet);
    g_assert(*sheet_text(sheet, NAME) && g_utf8_validate(sheet_text(sheet, NAME), -1, NULL));

    GError *fault = NULL;
    int64_t number = 0;
    bool flag = false;
    if (fuzz_check(sheet_integer(sheet, COUNT, -MOST, MOST, &number, &fault), &fault))
        g_assert(number >= -MOST && number <= MOST);
    if (fuzz_check(sheet_milli(sheet, SHARE, MOST, &number, &fault), &fault))
        g_assert(number >= 0 && number <= MOST * MILLI);
    fuzz_check(sheet_duration(sheet, TIME, &number, &fault), &fault);
    fuzz_check(sheet_memory(sheet, MEMORY, &number, &fault), &fault);
    fuzz_check(sheet_boolean(sheet, FLAG, &flag, &fault), &fault);
    return sheet_check_unique(sheet, NAME, error);
}

void fuzz_target(const char *bytes, size_t size)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) warnings = fuzz_strings();
    g_autoptr(Sheet) sheet = sheet_open(fuzz_file("sheet.csv", bytes, size), COLUMNS,
                                        G_N_ELEMENTS(COLUMNS), warnings, &error);
    int last_line = 0;
    fuzz_check(sheet && sheet_read(sheet, read_row, &last_line, &error), &error);
}
