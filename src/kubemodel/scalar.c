/* A quantity is worked out digit by digit, since no floating-point or integer type holds all that
 * can be written. */
#include "kubemodel/scalar.h"

#include <glib.h>
#include <string.h>

enum {
    MOST_DIGITS = 100,
    MOST_GROWTH = 24, /* the digits that multiplying by an Ei and by MILLI can add */
    MOST_EXPONENT = 1000000,
};

typedef struct {
    uint8_t digits[MOST_DIGITS + MOST_GROWTH]; /* least significant first */
    int count;
    int exponent; /* of ten */
} Decimal;

static void multiply(Decimal *number, int64_t factor)
{
    int64_t carry = 0;
    for (int i = 0; i < number->count || carry; i++) {
        carry += number->digits[i] * factor;
        number->digits[i] = (uint8_t)(carry % 10);
        carry /= 10;
        number->count = MAX(number->count, i + 1);
    }
}

static bool read_digits(const char *text, size_t length, Decimal *number)
{
    bool has_point = false;
    while (length--) {
        if (text[length] != '.' && number->count < MOST_DIGITS) {
            number->digits[number->count++] = (uint8_t)(text[length] - '0');
        } else if (text[length] == '.' && !has_point) {
            has_point = true;
            number->exponent = -number->count;
        } else {
            return false;
        }
    }
    return number->count > 0;
}

static bool apply_suffix(const char *suffix, Decimal *number)
{
    static const char decimal[] = "num kMGTPE"; /* from 10^-9, in steps of 1000 */
    static const char binary[] = "KMGTPE";
    if (!*suffix)
        return true;
    const char *power = strchr(decimal, *suffix);
    if (power && *power != ' ' && !suffix[1]) {
        number->exponent += 3 * (int)(power - decimal) - 9;
        return true;
    }
    power = strchr(binary, *suffix);
    if (power && strcmp(suffix + 1, "i") == 0) {
        for (const char *step = binary; step <= power; step++)
            multiply(number, 1024);
        return true;
    }
    gint64 exponent;
    if (g_ascii_tolower(*suffix) != 'e' ||
        !g_ascii_string_to_signed(suffix + 1, 10, G_MININT64, G_MAXINT64, &exponent, NULL))
        return false;
    number->exponent += (int)CLAMP(exponent, -MOST_EXPONENT, MOST_EXPONENT);
    return true;
}

static int64_t round_up(const Decimal *number)
{
    int64_t whole = 0;
    bool has_fraction = false;
    for (int i = number->count - 1; i >= 0; i--) {
        if (i + number->exponent >= 0)
            whole = MIN(whole * 10 + number->digits[i], UNLIMITED);
        else
            has_fraction = has_fraction || number->digits[i];
    }
    for (int i = 0; i < number->exponent && whole && whole < UNLIMITED; i++)
        whole *= 10;
    return MIN(whole + has_fraction, UNLIMITED);
}

bool kube_quantity_parse(const char *text, int64_t scale, int64_t *amount)
{
    if (!text)
        return false;
    text += *text == '+';
    size_t length = strspn(text, "0123456789.");
    Decimal number = {0};
    if (!read_digits(text, length, &number) || !apply_suffix(text + length, &number))
        return false;
    multiply(&number, scale);
    *amount = round_up(&number);
    return true;
}

Millis kube_time_parse(const char *text)
{
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    if (!time)
        return NEVER;
    return g_date_time_to_unix(time) * SECOND_MS + g_date_time_get_microsecond(time) / 1000;
}
