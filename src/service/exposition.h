/* Prometheus's text format. A family's samples follow its declaration. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "base/units.h"

#define EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

typedef struct {
    GString *text;
    const char *family;
} Exposition;

/* Names and values in turn. */
#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    MOST_BUCKETS = 12
};

typedef struct {
    const double *bounds; /* rising, and ending with 0 */
    int64_t counts[MOST_BUCKETS + 1];
    double sum;
} Histogram;

void histogram_observe(Histogram *histogram, double value);

/* `type` is "gauge", "counter" or "histogram". */
void exposition_declare(Exposition *out, const char *family, const char *type, const char *help);
/* `labels` may be NULL. */
void exposition_add(Exposition *out, const char *const *labels, double value);
void exposition_add_histogram(Exposition *out, const char *const *labels,
                              const Histogram *histogram);
/* A family of one sample. */
void exposition_gauge(Exposition *out, const char *family, const char *help, double value);
