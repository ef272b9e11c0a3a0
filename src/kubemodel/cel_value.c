#include "kubemodel/cel_value.h"

#include <string.h>

#include "kubemodel/scalar.h"

#define DIGITS "0123456789"
#define SIGN(a, b) (((a) > (b)) - ((a) < (b)))

enum {
    VERSION_PARTS = 3,
    MOST_DIGITS = 18,
};

bool cel_quantity(const char *text, CelValue *value)
{
    *value = (CelValue){CEL_QUANTITY};
    return kube_quantity_parse(text, 1, &value->number) && value->number < UNLIMITED &&
           kube_quantity_parse(text, MILLI, &value->thousandths);
}

static bool is_plain_number(const char *text, size_t length)
{
    return length && length <= MOST_DIGITS && (length == 1 || *text != '0');
}

/* Returns where the dotted names end, or NULL. */
static const char *skip_names(const char *text, bool may_have_zeros)
{
    for (;; text++) {
        size_t length = 0;
        while (g_ascii_isalnum(text[length]) || text[length] == '-')
            length++;
        bool is_number = strspn(text, DIGITS) == length;
        if (!length || (is_number && !may_have_zeros && !is_plain_number(text, length)))
            return NULL;
        text += length;
        if (*text != '.')
            return text;
    }
}

bool cel_version(const char *text, CelValue *value)
{
    *value = (CelValue){CEL_VERSION, .text = text};
    for (int part = 0; part < VERSION_PARTS; part++) {
        if (part && *text++ != '.')
            return false;
        size_t length = strspn(text, DIGITS);
        if (!is_plain_number(text, length))
            return false;
        text += length;
    }
    if (*text == '-')
        text = skip_names(text + 1, false);
    if (text && *text == '+')
        text = skip_names(text + 1, true);
    return text && !*text;
}

char *cel_version_normalise(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text + (*text == 'v'), ".", VERSION_PARTS);
    guint count = g_strv_length(parts);
    GString *version = g_string_new(NULL);
    for (guint i = 0; count && i < VERSION_PARTS; i++) {
        const char *part = i < count ? parts[i] : "0";
        while (*part == '0' && g_ascii_isdigit(part[1]))
            part++;
        g_string_append_printf(version, "%s%s", i ? "." : "", part);
    }
    return g_string_free(version, false);
}

int64_t cel_version_part(CelValue version, int part)
{
    const char *text = version.text;
    while (part--)
        text += strcspn(text, ".") + 1;
    return g_ascii_strtoll(text, NULL, 10);
}

/* Numbers come before words, and compare by value. */
static int compare_names(const char *a, size_t a_length, const char *b, size_t b_length)
{
    bool a_is_word = strspn(a, DIGITS) < a_length;
    bool b_is_word = strspn(b, DIGITS) < b_length;
    if (a_is_word != b_is_word)
        return SIGN(a_is_word, b_is_word);
    int order = a_is_word || a_length == b_length ? memcmp(a, b, MIN(a_length, b_length)) : 0;
    return order ? SIGN(order, 0) : SIGN(a_length, b_length);
}

/* As semver.org has it: a release follows its pre-releases, and a build's name doesn't count. */
static int compare_versions(CelValue left, CelValue right)
{
    for (int part = 0; part < VERSION_PARTS; part++)
        if (cel_version_part(left, part) != cel_version_part(right, part))
            return SIGN(cel_version_part(left, part), cel_version_part(right, part));
    const char *a = left.text + strcspn(left.text, "-+");
    const char *b = right.text + strcspn(right.text, "-+");
    if (*a != '-' || *b != '-')
        return SIGN(*a != '-', *b != '-');
    do {
        size_t a_length = strcspn(++a, ".+");
        size_t b_length = strcspn(++b, ".+");
        int order = compare_names(a, a_length, b, b_length);
        if (order)
            return order;
        a += a_length;
        b += b_length;
    } while (*a == '.' && *b == '.');
    return SIGN(*a == '.', *b == '.');
}

int cel_compare(CelValue a, CelValue b)
{
    if (a.type == CEL_VERSION)
        return compare_versions(a, b);
    if (a.type == CEL_STRING) {
        int order = strcmp(a.text, b.text);
        return SIGN(order, 0);
    }
    return a.number != b.number ? SIGN(a.number, b.number) : SIGN(a.thousandths, b.thousandths);
}

const char *cel_type_name(CelType type)
{
    static const char *const names[] = {
        [CEL_ERROR] = "an error",
        [CEL_BOOL] = "a bool",
        [CEL_INT] = "an int",
        [CEL_STRING] = "a string",
        [CEL_QUANTITY] = "a quantity",
        [CEL_VERSION] = "a version",
        [CEL_LIST] = "a list",
        [CEL_DEVICE] = "a device",
        [CEL_DOMAINS] = "a map",
        [CEL_FACTS] = "a map",
        [CEL_NOTHING] = "an empty optional",
    };
    return names[type];
}
