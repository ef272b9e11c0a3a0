#include "requirements/conformance.h"

#define BASIS \
    "Derived from the results of this project's own tests. A requirement is Supported only where " \
    "its tests exist and pass on every backend that it applies to; a skipped test proves nothing."

static const char *const PLACES[VENUE_COUNT] = {"on a server", "on Kubernetes", "in the engine"};

typedef struct {
    size_t named;
    TestOutcome worst;
} Evidence;

static Evidence gather(const Requirement *requirement, Venue venue, const GPtrArray *proofs,
                       const Results *results)
{
    Evidence evidence = {0, TEST_PASSED};
    for (guint i = 0; i < proofs->len; i++) {
        const Proof *proof = proofs->pdata[i];
        if (proof->requirement != requirement || proof->venue != venue)
            continue;
        TestOutcome outcome = results_outcome(results, proof->test);
        evidence = (Evidence){evidence.named + 1, MAX(evidence.worst, outcome)};
    }
    return evidence;
}

TestOutcome conformance_worst(const Requirement *requirement, const GPtrArray *proofs,
                              const Results *results)
{
    TestOutcome worst = TEST_PASSED;
    for (Venue venue = 0; venue < VENUE_COUNT; venue++) {
        Evidence evidence = gather(requirement, venue, proofs, results);
        worst = MAX(worst, evidence.worst);
    }
    return worst;
}

static Support judge(const Requirement *requirement, const GPtrArray *proofs,
                     const Results *results)
{
    bool some_proved = false;
    bool all_proved = true;
    for (Venue backend = 0; backend < BACKEND_COUNT; backend++) {
        Evidence evidence = gather(requirement, backend, proofs, results);
        bool proved = evidence.named && evidence.worst == TEST_PASSED;
        some_proved |= proved;
        all_proved &= proved || !requirement->applies_to[backend];
    }
    TestOutcome worst = conformance_worst(requirement, proofs, results);
    if (!some_proved || worst >= TEST_FAILED)
        return SUPPORT_NONE;
    return all_proved && worst == TEST_PASSED ? SUPPORT_FULL : SUPPORT_PARTIAL;
}

static void describe_venues(GString *note, const Requirement *requirement, const GPtrArray *proofs,
                            const Results *results)
{
    for (Venue venue = 0; venue < VENUE_COUNT; venue++) {
        Evidence evidence = gather(requirement, venue, proofs, results);
        if (evidence.named)
            g_string_append_printf(note, "%s %s. ",
                                   evidence.worst == TEST_PASSED ? "Tests pass" : "Not proved",
                                   PLACES[venue]);
        else if (venue < BACKEND_COUNT && requirement->applies_to[venue])
            g_string_append_printf(note, "No test %s. ", PLACES[venue]);
    }
}

static void rate(Technology *technology, const Requirement *requirement, const GPtrArray *proofs,
                 const Results *results)
{
    static const char *const OUTCOMES[] = {
        [TEST_SKIPPED] = "Skipped", [TEST_FAILED] = "Failed", [TEST_MISSING] = "Missing"};
    g_autoptr(GString) note = g_string_new(NULL);
    g_autoptr(GString) source = g_string_new(NULL);
    describe_venues(note, requirement, proofs, results);
    for (guint i = 0; i < proofs->len; i++) {
        const Proof *proof = proofs->pdata[i];
        if (proof->requirement != requirement)
            continue;
        g_string_append_printf(source, "%s%s", source->len ? "; " : "", proof->test);
        TestOutcome outcome = results_outcome(results, proof->test);
        if (outcome != TEST_PASSED)
            g_string_append_printf(note, "%s: %s. ", OUTCOMES[outcome], proof->test);
    }
    technology_rate(technology, requirement,
                    (Rating){judge(requirement, proofs, results), g_strchomp(note->str),
                             source->len ? source->str : "proofs/ names no test"});
}

Technology *conformance_derive(const Contract *contract, const GPtrArray *proofs,
                               const Results *results, const char *version)
{
    Technology *technology = technology_create(OWN_TECHNOLOGY, version, BASIS);
    for (guint i = 0; i < contract->requirements->len; i++)
        rate(technology, contract->requirements->pdata[i], proofs, results);
    return technology;
}
