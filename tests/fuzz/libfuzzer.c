/* The entry points that libFuzzer looks for. */
#include <stdint.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "fuzz/mutate.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_run(bytes, size);
    return 0;
}

/* Half of the changes are libFuzzer's own. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    if (seed % 2)
        return LLVMFuzzerMutate(bytes, size, most);
    g_autoptr(GString) input = g_string_new_len((const char *)bytes, (gssize)size);
    mutate(input, seed);
    size = MIN(input->len, most);
    memcpy(bytes, input->str, size);
    return size;
}
