/* A device selector, compiled and then evaluated. */
#include "kubemodel/cel.h"
#include "fuzz/fuzz.h"

#define DRIVER "gpu.nvidia.com"

void fuzz_target(const char *bytes, G_GNUC_UNUSED size_t size)
{
    /* It comes out of JSON. */
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    GError *error = NULL;
    g_autoptr(Cel) cel = cel_compile(text, &error);
    if (!fuzz_check(cel, &error))
        return;

    CelFact facts[] = {
        {DRIVER, "driverVersion"},
        {DRIVER, "productName", {CEL_STRING, .text = "NVIDIA H100"}},
        {DRIVER, "index", {CEL_INT, 3}},
        {DRIVER, "healthy", {CEL_BOOL, true}},
    };
    CelFact memory = {DRIVER, "memory"};
    cel_version("550.54.15-rc.1+b2", &facts[0].value);
    cel_quantity("80Gi", &memory.value);
    g_autoptr(GArray) attributes = g_array_new(FALSE, FALSE, sizeof(CelFact));
    g_autoptr(GArray) capacity = g_array_new(FALSE, FALSE, sizeof(CelFact));
    g_array_append_vals(attributes, facts, G_N_ELEMENTS(facts));
    g_array_append_val(capacity, memory);

    const CelDevice devices[] = {{DRIVER, attributes, capacity}, {"bare.example.com"}};
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++) {
        bool matches = cel_matches(cel, &devices[i], &error);
        fuzz_check(matches || !error, &error);
    }
}
