#include "reducer/verify/compare.h"

#include <math.h>
#include <string.h>

#define FLOAT16_STEP 0x1p-10 // Between 1 and the next value.

static double widen_float16(uint16_t bits) {
    unsigned exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    double size;
    if (exponent == 0x1f)
        size = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        size = fraction * 0x1p-24;
    else
        size = (0x400 + fraction) * 0x1p-25 * (1U << exponent);
    return bits >> 15 ? -size : size;
}

static size_t float_size(sp_record_kind kind) {
    if (kind == SP_RECORD_FLOAT16)
        return sizeof(uint16_t);
    return kind == SP_RECORD_FLOAT32 ? sizeof(float) : sizeof(double);
}

static double float_at(const sp_run_output *output, size_t offset) {
    union {
        uint16_t float16;
        float float32;
        double float64;
    } value;
    memcpy(&value, output->data + offset, float_size(output->kind));
    if (output->kind == SP_RECORD_FLOAT16)
        return widen_float16(value.float16);
    return output->kind == SP_RECORD_FLOAT32 ? value.float32 : value.float64;
}

// A sum that cancels to nearly zero keeps the rounding error of its terms, so a difference is measured
// against the output's largest value: [100, 0.001] and [100, 0.002] differ by 1e-5.
static double float_difference(const sp_run_output *expected, const sp_run_output *actual) {
    double largest_value = 0, largest_gap = 0;
    size_t step = float_size(expected->kind);
    for (size_t at = 0; at + step <= expected->size; at += step) {
        double a = float_at(expected, at), b = float_at(actual, at);
        if (isfinite(a) && isfinite(b)) {
            largest_value = MAX(largest_value, fabs(a));
            largest_gap = MAX(largest_gap, fabs(a - b));
        } else if (a != b && !(isnan(a) && isnan(b))) {
            return INFINITY;
        }
    }
    return largest_gap > 0 ? largest_gap / largest_value : 0;
}

// These return the fault, or NULL.
static char *compare_output(const sp_run_output *expected, const sp_run_output *actual, double tolerance,
                            double *largest) {
    if (expected->kind != actual->kind || !g_str_equal(expected->text, actual->text))
        return g_strdup_printf("%s became %s", expected->text, actual->text);
    bool is_same_size = expected->size == actual->size;
    if (is_same_size && memcmp(expected->data, actual->data, expected->size) == 0)
        return NULL;
    if (expected->kind == SP_RECORD_BYTES || !is_same_size)
        return g_strdup_printf("%s has other values", expected->text);
    double difference = float_difference(expected, actual);
    if (isinf(difference))
        return g_strdup_printf("%s has other values", expected->text);
    *largest = MAX(*largest, difference);
    double allowed = expected->kind == SP_RECORD_FLOAT16 ? MAX(tolerance, 2 * FLOAT16_STEP) : tolerance;
    if (tolerance > 0 && difference <= allowed)
        return NULL;
    return g_strdup_printf("%s is off by %.2g of its largest value", expected->text, difference);
}

static char *compare_outputs(const GArray *expected, const GArray *actual, double tolerance,
                             double *largest) {
    for (unsigned i = 0; i < MIN(expected->len, actual->len); i++) {
        char *fault = compare_output(&g_array_index(expected, sp_run_output, i),
                                     &g_array_index(actual, sp_run_output, i), tolerance, largest);
        if (fault)
            return fault;
    }
    return expected->len == actual->len ? NULL
                                        : g_strdup_printf("%u outputs became %u", expected->len, actual->len);
}

// A framework without optimization levels has one run, which answers for each of the other's.
static bool has_levels(const sp_run *run) {
    return run->levels->len > 1 || (run->levels->len == 1 && *sp_run_level_at(run, 0)->name);
}

// Why a run has no outputs at a level, as words that follow the library's name; or NULL if it has them.
static char *fault_at(const sp_run *run, unsigned index) {
    const sp_run_level *level = index < run->levels->len ? sp_run_level_at(run, index) : NULL;
    const char *error = level ? level->error : run->error;
    if (error) {
        char *text = g_strconcat(level ? "says: " : "cannot run it: ", error, NULL);
        return g_strdelimit(g_strchomp(text), "\n", ' ');
    }
    if (!run->is_unloaded && index + 1 >= run->levels->len)
        return g_strdup(run->death);
    return level ? NULL : g_strdup("stopped before this level");
}

// Takes `fault`.
static sp_comparison conclude(sp_comparison result, sp_model_status status, const char *level,
                              const char *subject, char *fault) {
    result.status = status;
    result.detail = *level ? g_strdup_printf("at level %s, %s%s", level, subject, fault)
                           : g_strconcat(subject, fault, NULL);
    g_free(fault);
    return result;
}

static char *describe_agreement(const sp_comparison *result, const sp_run *original) {
    GString *text = g_string_new(NULL);
    if (result->difference > 0)
        g_string_printf(text, "within %.2g", result->difference);
    else
        g_string_assign(text, "equal");
    g_string_append_printf(text, " on %s inputs", original->is_seeded ? "seeded" : "the given");
    if (result->levels_compared < original->levels->len || !original->is_unloaded)
        g_string_append_printf(text, ", at the %u optimization level%s at which the original runs it",
                               result->levels_compared, result->levels_compared == 1 ? "" : "s");
    else if (result->levels_compared > 1)
        g_string_append_printf(text, ", at all %u optimization levels", result->levels_compared);
    return g_string_free(text, false);
}

sp_comparison sp_compare_runs(const sp_run *original, const sp_run *smaller, double tolerance) {
    sp_comparison result = {0};
    for (unsigned i = 0; i < original->levels->len; i++) {
        const sp_run_level *level = sp_run_level_at(original, i);
        g_autofree char *original_fault = fault_at(original, i);
        if (original_fault)
            continue;
        unsigned match = has_levels(smaller) ? i : 0;
        char *fault = fault_at(smaller, match);
        if (fault)
            return conclude(result, SP_MODEL_FAILED, has_levels(smaller) ? level->name : "",
                            "the smaller library ", fault);
        result.levels_compared++;
        fault = compare_outputs(level->outputs, sp_run_level_at(smaller, match)->outputs, tolerance,
                                &result.difference);
        if (fault)
            return conclude(result, SP_MODEL_DIFFERS, level->name, "", fault);
    }
    // It may have died where the original gives an error, or in a destructor.
    if (smaller->death && !original->death)
        return conclude(result, SP_MODEL_FAILED, "", "the smaller library ", g_strdup(smaller->death));
    if (result.levels_compared == 0)
        return conclude(result, SP_MODEL_NOT_RUN, "",
                        original->is_seeded ? "on seeded inputs, the original " : "the original ",
                        fault_at(original, 0));
    result.detail = describe_agreement(&result, original);
    return result;
}
