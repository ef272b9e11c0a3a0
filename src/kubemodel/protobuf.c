/* A message that is followed by another is merged with it, so only the envelope has to be read. */
#include "kubemodel/protobuf.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static const char MAGIC[] = "k8s"; /* with its NUL */

enum {
    ENVELOPE_OBJECT = 2,
    OBJECT_METADATA = 1,
    METADATA_VERSION = 6,
    METADATA_FINALIZERS = 14,

    TYPE_BITS = 3,
    WITH_LENGTH = 2, /* the type of every field of the envelope */
    DIGIT_BITS = 7,
    MORE_DIGITS = 1 << DIGIT_BITS,
};

static bool read_number(const char **at, const char *end, uint64_t *number)
{
    *number = 0;
    for (int shift = 0; *at < end && shift < 64; shift += DIGIT_BITS) {
        uint8_t digit = *(*at)++;
        *number |= (uint64_t)(digit % MORE_DIGITS) << shift;
        if (digit < MORE_DIGITS)
            return true;
    }
    return false;
}

static void write_number(GString *message, uint64_t number)
{
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        g_string_append_c(message, (char)(number % MORE_DIGITS + MORE_DIGITS));
    g_string_append_c(message, (char)number);
}

static void write_field(GString *message, uint64_t field, const char *bytes, size_t length)
{
    write_number(message, field << TYPE_BITS | WITH_LENGTH);
    write_number(message, length);
    g_string_append_len(message, bytes, (gssize)length);
}

GBytes *protobuf_add_finalizer(GBytes *object, const char *finalizer, const char *version)
{
    size_t size;
    const char *at = g_bytes_get_data(object, &size);
    if (size < sizeof MAGIC || memcmp(at, MAGIC, sizeof MAGIC) != 0)
        return NULL;
    const char *end = at + size;
    g_autoptr(GString) metadata = g_string_new(NULL);
    write_field(metadata, METADATA_VERSION, version, strlen(version));
    write_field(metadata, METADATA_FINALIZERS, finalizer, strlen(finalizer));
    g_autoptr(GString) envelope = g_string_new_len(MAGIC, sizeof MAGIC);
    for (at += sizeof MAGIC; at < end;) {
        uint64_t tag, length;
        if (!read_number(&at, end, &tag) || tag % (1 << TYPE_BITS) != WITH_LENGTH ||
            !read_number(&at, end, &length) || length > (uint64_t)(end - at))
            return NULL;
        g_autoptr(GString) content = g_string_new_len(at, (gssize)length);
        if (tag >> TYPE_BITS == ENVELOPE_OBJECT)
            write_field(content, OBJECT_METADATA, metadata->str, metadata->len);
        write_field(envelope, tag >> TYPE_BITS, content->str, content->len);
        at += length;
    }
    return g_bytes_new(envelope->str, envelope->len);
}
