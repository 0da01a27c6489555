// Advice on a C++ runtime that a library carries along. It is told by its archive or by its names, and the
// graph adds what only it keeps alive.
#include "reducer/advice/measure.h"

static bool comes_from_runtime(const sp_facts *facts, const sp_item *item) {
    static const char *const archives[] = {"libstdc++.a",     "libsupc++.a", "libc++.a",
                                           "libc++_static.a", "libc++abi.a", NULL};
    const char *archive = item->object == SP_NONE ? NULL : sp_facts_object(facts, item->object)->archive;
    return archive && g_strv_contains(archives, archive);
}

// The standard library's names, but not its templates that users instantiate themselves.
static bool is_named_like_runtime(const sp_profile *profile, sp_id id, const GRegex *runtime) {
    const char *raw = sp_facts_item(profile->facts, id)->name;
    if (!raw || raw[0] != '_')
        return false;
    g_autofree char *name = sp_profile_item_name(profile, id);
    return g_regex_match(runtime, name, 0, NULL);
}

#define RUNTIME_NAME                                                                                         \
    "^(__cxa_|__gxx_|__gcclibcxx|_txnal_|__dynamic_cast|operator (new|delete)|"                              \
    "_GLOBAL__sub_I_(eh_alloc|.*inst|compatibility|cxx11-|ios_errcat|system_error|future)|"                  \
    "([a-zA-Z -]+ (for|to) )?([^(]* )?(std|__gnu_cxx|__gnu_internal|__cxxabiv1)::"                           \
    "([^<(]*(\\(|$)|(__\\w+::)*(\\(anonymous "                                                               \
    "namespace\\)::)?(basic_|__?\\w*(cache|facet|punct|stream|codecvt)|"                                     \
    "(num|money|time)_(get|put)|\\w*punct|ctype|codecvt|collate|messages|(use|has)_facet|stdio_)\\w*<(char|" \
    "wchar_t|std::)))"

// The item with this name, if the file itself defines it.
static sp_id find_defined(const sp_facts *facts, const char *name) {
    sp_id id = sp_find_item(facts, name);
    return id == SP_NONE || sp_facts_item(facts, id)->flags & SP_ITEM_IMPORT ? SP_NONE : id;
}

static void measure_runtime(const sp_advisee *subject, sp_id personality, sp_advice *advice) {
    const sp_facts *facts = subject->facts;
    advice->is_estimate = !comes_from_runtime(facts, sp_facts_item(facts, personality));
    g_autoptr(GRegex) runtime = g_regex_new(RUNTIME_NAME, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autofree bool *seeds = g_new(bool, facts->items->len);
    for (sp_id i = 0; i < facts->items->len; i++)
        seeds[i] = advice->is_estimate ? is_named_like_runtime(subject->profile, i, runtime)
                                       : comes_from_runtime(facts, sp_facts_item(facts, i));
    advice->like = sp_sizes_of_set(subject, seeds, SP_ALL_KINDS);
    advice->saves = sp_bytes_leaving_with(subject, seeds);
    advice->found = advice->is_estimate
                        ? "a C++ runtime of its own, told by its names for lack of --map or --libs"
                        : "a C++ runtime of its own";
}

static sp_id find_personality(const sp_facts *facts) {
    sp_id personality = find_defined(facts, "__gxx_personality_v0");
    return personality != SP_NONE ? personality : find_defined(facts, "__gxx_personality_seh0");
}

// In a stripped file, the runtime still shows in the RTTI of its own classes.
bool sp_has_own_cpp_runtime(const sp_facts *facts) {
    return find_personality(facts) != SP_NONE ||
           find_defined(facts, "_ZTSN10__cxxabiv117__class_type_infoE") != SP_NONE;
}

bool sp_advise_shared_runtime(const sp_advisee *subject, sp_advice *advice) {
    g_autofree char *file = g_path_get_basename(subject->profile->path);
    bool is_the_runtime = strstr(file, "c++");
    // A program that loads nothing is static on purpose, and firmware has nothing to load from.
    bool is_static = subject->binary->type == SP_BINARY_PROGRAM && subject->binary->needs.count == 0;
    if (!subject->is_linked || is_the_runtime || is_static || subject->binary->format == SP_BINARY_WASM ||
        subject->tools.driver == SP_DRIVER_APPLE || !sp_has_own_cpp_runtime(subject->facts))
        return false;
    sp_id personality = find_personality(subject->facts);
    if (personality == SP_NONE)
        advice->found = "a C++ runtime of its own, told by its RTTI; the unstripped file gives its size";
    else if (sp_may_claim(subject->profile, SP_CLAIM_UNREACHABLE))
        measure_runtime(subject, personality, advice);
    else
        advice->found = "a C++ runtime of its own";

    if (subject->binary->platform == SP_PLATFORM_ANDROID) {
        advice->other = "link without -static-libstdc++ (for ndk-build, APP_STL := c++_shared)";
        advice->cmake = "cmake -DANDROID_STL=c++_shared";
        advice->cost = "The app has to hold libc++_shared.so, so it only gains if another of its libraries "
                       "needs that already.";
    } else {
        advice->other = "link without -static-libstdc++ and -static";
        advice->cmake = "remove them from target_link_options";
        advice->cost = "The device needs a C++ runtime at least as new as the compiler's. Shipping one for "
                       "this library alone is larger.";
    }
    return true;
}
