#include "service/exposition.h"

void histogram_observe(Histogram *histogram, double value)
{
    size_t bucket = 0;
    while (histogram->bounds[bucket] > 0 && value > histogram->bounds[bucket])
        bucket++;
    g_assert(bucket <= MOST_BUCKETS);
    histogram->counts[bucket]++;
    histogram->sum += value;
}

void exposition_declare(Exposition *out, const char *family, const char *type, const char *help)
{
    out->family = family;
    g_string_append_printf(out->text, "# HELP %s %s\n# TYPE %s %s\n", family, help, family, type);
}

static void add_label(GString *text, const char *name, const char *value)
{
    g_autofree char *valid = g_utf8_make_valid(value, -1);
    g_string_append_printf(text, "%s=\"", name);
    for (const char *at = valid; *at; at++) {
        if (*at == '\\' || *at == '"' || *at == '\n')
            g_string_append_c(text, '\\');
        g_string_append_c(text, *at == '\n' ? 'n' : *at);
    }
    g_string_append(text, "\",");
}

static void add_sample(Exposition *out, const char *suffix, const char *const *labels,
                       const char *bound, double value)
{
    GString *text = out->text;
    g_string_append_printf(text, "%s%s{", out->family, suffix);
    for (; labels && *labels; labels += 2)
        add_label(text, labels[0], labels[1]);
    if (bound)
        add_label(text, "le", bound);
    gboolean has_labels = text->str[text->len - 1] == ',';
    g_string_truncate(text, text->len - 1);
    g_string_append_printf(text, "%s %.15g\n", has_labels ? "}" : "", value);
}

void exposition_add(Exposition *out, const char *const *labels, double value)
{
    add_sample(out, "", labels, NULL, value);
}

void exposition_add_histogram(Exposition *out, const char *const *labels,
                              const Histogram *histogram)
{
    int64_t count = 0;
    for (size_t i = 0; i == 0 || histogram->bounds[i - 1] > 0; i++) {
        g_autofree char *bound = g_strdup_printf("%g", histogram->bounds[i]);
        count += histogram->counts[i];
        add_sample(out, "_bucket", labels, histogram->bounds[i] > 0 ? bound : "+Inf",
                   (double)count);
    }
    add_sample(out, "_sum", labels, NULL, histogram->sum);
    add_sample(out, "_count", labels, NULL, (double)count);
}

void exposition_gauge(Exposition *out, const char *family, const char *help, double value)
{
    exposition_declare(out, family, "gauge", help);
    exposition_add(out, NULL, value);
}
