/* The values of a device's attributes and of the expressions over them, and how they compare. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CEL_ERROR, /* `text` says what is wrong */
    CEL_BOOL,
    CEL_INT,
    CEL_STRING,
    CEL_QUANTITY,
    CEL_VERSION,
    CEL_LIST,
    CEL_DEVICE,
    CEL_DOMAINS, /* device.attributes or device.capacity */
    CEL_FACTS,   /* those of the domain in `text` */
    CEL_NOTHING, /* an optional with no value */
} CelType;

/* It owns nothing. */
typedef struct {
    CelType type;
    int64_t number;      /* a bool, an int, or a quantity rounded up */
    int64_t thousandths; /* a quantity, if it is small enough */
    const char *text;
    const GArray *items; /* of CelValue for a list, and of CelFact for the two kinds of map */
    bool is_optional;
} CelValue;

/* Each is false if the text is not one. A quantity is from 0 to below a Pi. */
bool cel_quantity(const char *text, CelValue *value);
bool cel_version(const char *text, CelValue *value);

/* "v8.0" as "8.0.0". The caller frees it. */
char *cel_version_normalise(const char *text);
/* The major, minor or patch number, for 0, 1 or 2. */
int64_t cel_version_part(CelValue version, int part);

/* -1, 0 or 1, for two values of one type from CEL_BOOL to CEL_VERSION. */
int cel_compare(CelValue a, CelValue b);

/* "a string" */
const char *cel_type_name(CelType type);
