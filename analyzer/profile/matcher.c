#include "analyzer/profile/matcher.h"

#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/detail.h"
#include "analyzer/profile/names/names.h"
#include "support/glob.h"
#include "support/spelling.h"
#include "support/typo.h"

#include <string.h>

typedef struct {
    const char *text;
    uint32_t length;
    sp_fit fit;
    sp_id label, op; // Either may be SP_NONE.
    sp_id next;      // In its bucket.
} spelling;

typedef struct {
    char *typed;
    sp_fit least;
    sp_fit fit_of_short;  // What SP_FIT_SHORT counts as.
    const char *from_top; // "test/*" for "*/test/*", since that folder may be the first. Or NULL.
    sp_match match;
} search;

static guint hash_search(const void *key) {
    return g_str_hash(((const search *)key)->typed);
}

static gboolean equal_searches(const void *left, const void *right) {
    const search *a = left, *b = right;
    return a->least == b->least && g_str_equal(a->typed, b->typed);
}

static void free_search(void *data) {
    search *done = data;
    g_free(done->typed);
    sp_match_clear(&done->match);
    g_free(done);
}

// Most commands ask about one name, and the spellings of a large library's symbols take hundreds of MB. So
// the first search tries each spelling as it is made, and only a different one has them stored and hashed.
struct sp_row_index {
    GHashTable *searches; // All so far. A budget asks for each of its names several times.
    GArray *spellings;    // NULL until they are stored.
    GStringChunk *storage;
    sp_id *buckets; // The first spelling with each hash.
    uint32_t bucket_count;
    sp_sieve *sieve;       // NULL until a glob needs it.
    uint32_t *first_piece; // Label i has pieces[first_piece[i]] up to pieces[first_piece[i + 1]].
    sp_id *pieces;
};

void sp_row_index_free(sp_row_index *index) {
    if (!index)
        return;
    g_hash_table_unref(index->searches);
    g_clear_pointer(&index->spellings, g_array_unref);
    g_clear_pointer(&index->storage, g_string_chunk_free);
    g_free(index->buckets);
    g_clear_pointer(&index->sieve, sp_sieve_free);
    g_free(index->first_piece);
    g_free(index->pieces);
    g_free(index);
}

// ---- Indexing

typedef struct {
    const sp_profile *profile;
    sp_dimension dimension;
    sp_row_index *index;
    search *only; // What the spellings are tried against; or NULL, if they are stored.
    sp_speller speller;
    sp_id label, op; // Of the row that is being spelt.
    bool *is_spelt;  // For each label, whether spell_item has dealt with its text.
} indexer;

static void consider(search *self, const spelling *one) {
    sp_match *match = &self->match;
    sp_fit fit = one->fit == SP_FIT_SHORT ? self->fit_of_short : one->fit;
    if (fit < MAX(self->least, match->fit))
        return;
    if (!sp_spelling_matches(self->typed, one->text, one->length) &&
        !(self->from_top && sp_glob_matches_part(self->from_top, one->text, one->length)))
        return;
    if (fit > match->fit) {
        match->fit = fit;
        g_array_set_size(match->labels, 0);
        g_array_set_size(match->ops, 0);
    }
    if (one->label != SP_NONE)
        g_array_append_val(match->labels, one->label);
    if (one->op != SP_NONE)
        g_array_append_val(match->ops, one->op);
}

static void take_spelling(sp_speller *speller, const char *text, size_t length, sp_fit fit) {
    const indexer *self = speller->context;
    spelling one = {
        .text = text, .length = (uint32_t)length, .fit = fit, .label = self->label, .op = self->op};
    if (self->only)
        consider(self->only, &one);
    else
        g_array_append_val(self->index->spellings, one);
}

static void spell_rows(indexer *self) {
    static void (*const spellers[SP_DIM_COUNT])(sp_speller *, const char *) = {
        [SP_DIM_OP] = sp_spell_op,
        [SP_DIM_MODULE] = sp_spell_module,
        [SP_DIM_SECTION] = sp_spell_section,
        [SP_DIM_TEMPLATE] = sp_spell_template,
        [SP_DIM_NAMESPACE] = sp_spell_namespace,
        [SP_DIM_SOURCE] = sp_spell_source,
        [SP_DIM_OBJECT] = sp_spell_object,
        [SP_DIM_BINARY] = sp_spell_source,
    };
    const sp_profile *profile = self->profile;
    self->speller.default_domain = profile->default_domain;
    g_autofree bool *has_row = g_new0(bool, profile->op_count + 1);
    for (self->label = 0; self->label < sp_profile_label_count(profile, self->dimension); self->label++) {
        if (self->is_spelt[self->label])
            continue;
        const char *text = sp_profile_label_text(profile, self->dimension, self->label);
        self->op = self->dimension == SP_DIM_OP ? sp_profile_find_op(profile, text) : SP_NONE;
        if (self->op != SP_NONE)
            has_row[self->op] = true;
        if (text[0] != '[' && spellers[self->dimension])
            spellers[self->dimension](&self->speller, text);
        else
            sp_spell_row(&self->speller, text);
    }
    self->label = SP_NONE;
    for (self->op = 0; self->dimension == SP_DIM_OP && self->op < profile->op_count; self->op++)
        if (!has_row[self->op])
            sp_spell_op(&self->speller, profile->ops[self->op]);
    self->op = SP_NONE;
}

// Rows that are shown or indexed keep their texts, but one that is only tried need not.
static const char *row_text(indexer *self) {
    const sp_labels *labels = self->profile->detail->labels[self->dimension];
    if (!self->only || labels->texts->pdata[self->label])
        return sp_profile_label_text(self->profile, self->dimension, self->label);
    g_autofree char *text =
        sp_profile_item_name(self->profile, g_array_index(labels->items, sp_id, self->label));
    return g_string_chunk_insert(self->speller.storage, text);
}

// Gives the row of an item one of the item's raw names.
static void spell_item(indexer *self, sp_id item, const char *raw, bool is_alias) {
    const sp_facts *facts = self->profile->facts;
    if (!raw || facts->first_piece[item] == facts->first_piece[item + 1])
        return;
    if (self->only)
        g_string_chunk_clear(self->speller.storage);
    self->label = sp_profile_label(self->profile, self->dimension, facts->first_piece[item]);
    if (self->dimension == SP_DIM_SYMBOL) {
        const char *row = is_alias ? NULL : row_text(self);
        if (g_strcmp0(raw, row) != 0 || sp_name_is_mangled(raw)) {
            sp_spell_symbol(&self->speller, raw, row);
            self->is_spelt[self->label] |= !is_alias;
        }
        return;
    }
    g_autoptr(GString) name = g_string_new(NULL);
    sp_name_print(raw, SP_NAME_TEMPLATE, name);
    sp_spell_template(&self->speller, g_string_chunk_insert(self->speller.storage, name->str));
}

static void spell_inlined_functions(indexer *self) {
    const sp_facts *facts = self->profile->facts;
    g_autofree bool *done = g_new0(bool, sp_profile_label_count(self->profile, SP_DIM_INLINE) + 1);
    for (sp_id piece = 0; piece < facts->pieces->len; piece++) {
        sp_id origin = sp_facts_piece(facts, piece)->origin;
        const char *raw = origin == SP_NONE ? NULL : sp_facts_origin(facts, origin)->inlined;
        self->label = sp_profile_label(self->profile, SP_DIM_INLINE, piece);
        if (raw && !done[self->label])
            sp_spell_symbol(&self->speller, raw,
                            sp_profile_label_text(self->profile, SP_DIM_INLINE, self->label));
        done[self->label] = true;
    }
}

static void spell_raw_names(indexer *self) {
    const sp_facts *facts = self->profile->facts;
    if (self->dimension == SP_DIM_INLINE)
        spell_inlined_functions(self);
    if (self->dimension == SP_DIM_SYMBOL)
        for (sp_id item = 0; item < facts->items->len; item++)
            spell_item(self, item, sp_facts_item(facts, item)->name, false);
    if (self->dimension == SP_DIM_SYMBOL || self->dimension == SP_DIM_TEMPLATE)
        for (sp_id id = 0; id < facts->aliases->len; id++)
            spell_item(self, sp_facts_alias(facts, id)->item, sp_facts_alias(facts, id)->name, true);
}

static spelling *spelling_at(const sp_row_index *index, sp_id id) {
    return &g_array_index(index->spellings, spelling, id);
}

// Spaces do not count, as in sp_spelling_matches.
static sp_id *bucket_of(const sp_row_index *index, const char *text, size_t length) {
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] != ' ')
            hash = hash * 33 + (uint8_t)text[i];
    return &index->buckets[hash % index->bucket_count];
}

static void fill_buckets(sp_row_index *index) {
    index->bucket_count = index->spellings->len | 1;
    index->buckets = sp_ids_new(index->bucket_count);
    for (sp_id id = 0; id < index->spellings->len; id++) {
        spelling *one = spelling_at(index, id);
        sp_id *bucket = bucket_of(index, one->text, one->length);
        one->next = *bucket;
        *bucket = id;
    }
}

static const sp_sieve *sieve_of(sp_row_index *index) {
    if (!index->sieve) {
        index->sieve = sp_sieve_new(index->spellings->len);
        for (sp_id id = 0; id < index->spellings->len; id++)
            sp_sieve_add(index->sieve, id, spelling_at(index, id)->text, spelling_at(index, id)->length);
    }
    return index->sieve;
}

static void sort_pieces(sp_row_index *index, const sp_profile *profile, sp_dimension dimension) {
    uint32_t label_count = sp_profile_label_count(profile, dimension), count = profile->facts->pieces->len;
    index->first_piece = g_new0(uint32_t, label_count + 1);
    index->pieces = g_new(sp_id, count + 1);
    for (sp_id piece = 0; piece < count; piece++)
        index->first_piece[sp_profile_label(profile, dimension, piece)]++;
    for (sp_id label = 0; label < label_count; label++)
        index->first_piece[label + 1] += index->first_piece[label];
    for (sp_id piece = count; piece-- > 0;)
        index->pieces[--index->first_piece[sp_profile_label(profile, dimension, piece)]] = piece;
}

static sp_row_index *index_of(const sp_profile *profile, sp_dimension dimension) {
    sp_row_index **index = &profile->detail->row_indexes[dimension];
    if (!*index) {
        *index = g_new0(sp_row_index, 1);
        (*index)->searches = g_hash_table_new_full(hash_search, equal_searches, free_search, NULL);
    }
    return *index;
}

static void spell_all(const sp_profile *profile, sp_dimension dimension, GStringChunk *storage,
                      search *only) {
    indexer self = {.profile = profile,
                    .dimension = dimension,
                    .index = index_of(profile, dimension),
                    .only = only,
                    .op = SP_NONE};
    self.speller = (sp_speller){.take = take_spelling, .context = &self, .storage = storage};
    g_autofree bool *is_spelt = g_new0(bool, sp_profile_label_count(profile, dimension) + 1);
    self.is_spelt = is_spelt;
    if (!only) { // Rows come first, to be the likeliest guesses for a typo.
        spell_rows(&self);
        spell_raw_names(&self);
    } else {
        spell_raw_names(&self);
        spell_rows(&self);
    }
}

static sp_row_index *index_with_spellings(const sp_profile *profile, sp_dimension dimension) {
    sp_row_index *index = index_of(profile, dimension);
    if (index->spellings)
        return index;
    index->spellings = g_array_new(false, false, sizeof(spelling));
    index->storage = g_string_chunk_new(1 << 16);
    spell_all(profile, dimension, index->storage, NULL);
    fill_buckets(index);
    return index;
}

const sp_id *sp_pieces_of_row(const sp_profile *profile, sp_dimension dimension, sp_id label,
                              uint32_t *count) {
    sp_row_index *index = index_of(profile, dimension);
    if (!index->pieces)
        sort_pieces(index, profile, dimension);
    *count = index->first_piece[label + 1] - index->first_piece[label];
    return index->pieces + index->first_piece[label];
}

// ---- Matching

static void sort_unique(GArray *ids) {
    g_array_sort(ids, sp_ids_compare);
    sp_id *all = (sp_id *)ids->data;
    guint kept = 0;
    for (guint i = 0; i < ids->len; i++)
        if (kept == 0 || all[i] != all[kept - 1])
            all[kept++] = all[i];
    g_array_set_size(ids, kept);
}

static void look_up(search *self, sp_row_index *index) {
    if (sp_glob_is_plain(self->typed)) {
        for (sp_id id = *bucket_of(index, self->typed, strlen(self->typed)); id != SP_NONE;
             id = spelling_at(index, id)->next)
            consider(self, spelling_at(index, id));
        return;
    }
    const char *widest = self->from_top ? self->from_top : self->typed;
    g_autoptr(GArray) ids = sp_sieve_candidates(sieve_of(index), &widest, 1);
    for (guint i = 0; i < ids->len; i++)
        consider(self, spelling_at(index, g_array_index(ids, sp_id, i)));
}

// A glob that starts with a star could match what a looser spelling adds: "*:*" the default domain of an op,
// and "*3D*" the mangled name of Div.
static bool needs_exact_fit(sp_dimension dimension, const char *typed) {
    if (dimension == SP_DIM_SYMBOL || dimension == SP_DIM_INLINE)
        return !sp_glob_is_plain(typed) && !strstr(typed, "_Z") && !strchr(typed, '@');
    return dimension == SP_DIM_OP && typed[0] == '*';
}

static search *new_search(sp_dimension dimension, const char *typed, sp_fit least) {
    bool takes_short = !sp_glob_is_plain(typed) && !needs_exact_fit(dimension, typed);
    search self = {.typed = g_strdup(typed),
                   .least = least,
                   .fit_of_short = takes_short ? SP_FIT_EXACT : SP_FIT_LOOSE,
                   .match = {.labels = g_array_new(false, false, sizeof(sp_id)),
                             .ops = g_array_new(false, false, sizeof(sp_id))}};
    bool is_path = dimension == SP_DIM_SOURCE || dimension == SP_DIM_OBJECT || dimension == SP_DIM_BINARY;
    if (is_path && g_str_has_prefix(typed, "*/") && !strchr("*?", typed[2]))
        self.from_top = self.typed + 2;
    return g_memdup2(&self, sizeof self);
}

// The result lives as long as the profile.
static const sp_match *find(const sp_profile *profile, sp_dimension dimension, const char *typed,
                            sp_fit least) {
    sp_row_index *index = index_of(profile, dimension);
    search *self = g_hash_table_lookup(index->searches, &(search){.typed = (char *)typed, .least = least});
    if (self)
        return &self->match;
    self = new_search(dimension, typed, least);
    if (!index->spellings && g_hash_table_size(index->searches) == 0) {
        g_autoptr(GStringChunk) scratch = g_string_chunk_new(1 << 12);
        spell_all(profile, dimension, scratch, self);
    } else {
        look_up(self, index_with_spellings(profile, dimension));
    }
    sort_unique(self->match.labels);
    sort_unique(self->match.ops);
    g_hash_table_add(index->searches, self);
    return &self->match;
}

void sp_match_clear(sp_match *match) {
    g_clear_pointer(&match->labels, g_array_unref);
    g_clear_pointer(&match->ops, g_array_unref);
}

// What was typed may also say more than a row does: folders before a file, the global scope, a version after
// a symbol, the underscore that Mach-O puts before one, or an op's overload. Returns it with one such part
// less, or NULL.
static char *shorten(sp_dimension dimension, const char *typed) {
    if (dimension == SP_DIM_MODULE || dimension == SP_DIM_OBJECT || dimension == SP_DIM_SOURCE) {
        const char *slash = strpbrk(typed, "/\\");
        return slash ? g_strdup(slash + 1) : NULL;
    }
    if (g_str_has_prefix(typed, "::"))
        return g_strdup(typed + 2);
    if (dimension == SP_DIM_SYMBOL && g_str_has_prefix(typed, "__Z"))
        return g_strdup(typed + 1);
    if (dimension == SP_DIM_SYMBOL && g_str_has_suffix(typed, "()"))
        return g_strndup(typed, strlen(typed) - 2);
    if (dimension == SP_DIM_SYMBOL && typed[sp_name_base_length(typed)])
        return g_strndup(typed, sp_name_base_length(typed));
    const char *scope = dimension == SP_DIM_OP ? strstr(typed, "::") : NULL;
    return scope && strchr(scope, '.') ? g_strndup(typed, (size_t)(strchr(scope, '.') - typed)) : NULL;
}

static sp_match copy_match(const sp_match *match, sp_fit best) {
    return (sp_match){
        .fit = MIN(match->fit, best), .labels = g_array_copy(match->labels), .ops = g_array_copy(match->ops)};
}

sp_match sp_match_rows(const sp_profile *profile, sp_dimension dimension, const char *typed, sp_fit least) {
    const sp_match *match = find(profile, dimension, typed,
                                 needs_exact_fit(dimension, typed) ? SP_FIT_EXACT : MAX(least, SP_FIT_LOOSE));
    if (match->fit != SP_FIT_NONE || least == SP_FIT_EXACT || !sp_glob_is_plain(typed))
        return copy_match(match, SP_FIT_EXACT);
    // The rest of a path must be a whole row: "a/util.c" is not "b/util.c".
    sp_fit least_of_rest = dimension == SP_DIM_SYMBOL ? SP_FIT_LOOSE : SP_FIT_EXACT;
    g_autofree char *rest = shorten(dimension, typed);
    while (rest && match->fit == SP_FIT_NONE) {
        match = find(profile, dimension, rest, least_of_rest);
        g_autofree char *longer = rest;
        rest = shorten(dimension, longer);
    }
    return copy_match(match, SP_FIT_LOOSE);
}

// ---- Near misses

static const char *name_of(const sp_profile *profile, sp_dimension dimension, sp_id label, sp_id op) {
    return op != SP_NONE ? profile->ops[op] : sp_profile_label_text(profile, dimension, label);
}

// "Conv-11", "Conv (opset 11)", "Conv_v11" and "Conv11" all give "Conv".
static char *without_version(const char *op) {
    g_autoptr(GRegex) version =
        g_regex_new("(?<=[a-z])[-_ .:;@/(\\[]*+(opset|version|(?<![a-z])v)?[-_ ]*+\\d++[-+.\\d)\\]]*+$",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(version, op, -1, 0, "", 0, NULL);
}

// Leaves out what is most often wrong: an op's domain, a library's "lib" and ".a", a leading underscore.
static char *stem_of(sp_dimension dimension, const char *typed) {
    if (dimension == SP_DIM_OP && strrchr(typed, ':'))
        return g_strdup(strrchr(typed, ':') + 1);
    if (dimension == SP_DIM_SYMBOL && typed[0] == '_')
        return g_strdup(typed + 1);
    if (dimension != SP_DIM_MODULE && dimension != SP_DIM_OBJECT)
        return g_strdup(typed);
    const char *stem = typed + (g_str_has_prefix(typed, "lib") ? strlen("lib") : 0);
    return g_strndup(stem, strcspn(stem, "."));
}

// Whether the row has each of the scopes, in their order, though it may have others between them.
static bool has_scopes(const char *row, char *const *parts) {
    for (; row && parts[1]; parts++) {
        g_autofree char *scope = g_strconcat(*parts, "::", NULL);
        row = strstr(row, scope);
    }
    return row != NULL;
}

// A function whose name is right, but not what stands around it: "net::fit(const T&)", "net.fit", or
// "net::fit" for "net::v2::fit". Or the name is that of its class. Returns its label, or SP_NONE.
static sp_id find_by_parts(const sp_profile *profile, sp_dimension dimension, const char *typed) {
    const sp_row_index *index = index_of(profile, dimension);
    g_autofree char *name = g_strndup(typed, strcspn(typed, "(<"));
    const char *after_return_type = strrchr(g_strstrip(name), ' ');
    g_auto(GStrv) parts =
        g_regex_split_simple("::|\\.", after_return_type ? after_return_type + 1 : name, 0, 0);
    if (!parts[0])
        return SP_NONE;
    const char *last = parts[g_strv_length(parts) - 1];
    for (sp_id id = *bucket_of(index, last, strlen(last)); id != SP_NONE; id = spelling_at(index, id)->next) {
        const spelling *one = spelling_at(index, id);
        if (sp_spelling_matches(last, one->text, one->length) &&
            has_scopes(sp_profile_label_text(profile, dimension, one->label), parts))
            return one->label;
    }
    g_autofree char *members = g_strconcat(name, "::*", NULL);
    const GArray *labels = find(profile, dimension, members, SP_FIT_EXACT)->labels;
    return labels->len > 0 ? g_array_index(labels, sp_id, 0) : SP_NONE;
}

static const char *op_by_stem(const sp_profile *profile, const char *typed) {
    g_autofree char *stem = stem_of(SP_DIM_OP, typed);
    const GArray *ops = find(profile, SP_DIM_OP, stem, SP_FIT_NEAR)->ops;
    return ops->len > 0 ? profile->ops[g_array_index(ops, sp_id, 0)] : NULL;
}

const char *sp_near_miss(const sp_profile *profile, sp_dimension dimension, const char *typed) {
    sp_row_index *index = index_with_spellings(profile, dimension);
    g_autofree char *stem = sp_glob_is_plain(typed) ? stem_of(dimension, typed) : g_strdup(typed);
    const sp_match *match = typed[0] == '*' ? NULL : find(profile, dimension, typed, SP_FIT_NEAR);
    if ((!match || match->fit == SP_FIT_NONE) && !g_str_equal(stem, typed))
        match = find(profile, dimension, stem, SP_FIT_NEAR);
    if (match && match->ops->len > 0)
        return profile->ops[g_array_index(match->ops, sp_id, 0)];
    if (match && match->labels->len > 0)
        return sp_profile_label_text(profile, dimension, g_array_index(match->labels, sp_id, 0));
    bool names_functions =
        dimension == SP_DIM_SYMBOL || dimension == SP_DIM_TEMPLATE || dimension == SP_DIM_INLINE;
    sp_id label =
        names_functions && sp_glob_is_plain(typed) ? find_by_parts(profile, dimension, typed) : SP_NONE;
    if (label != SP_NONE)
        return sp_profile_label_text(profile, dimension, label);
    sp_fit least = needs_exact_fit(dimension, typed) ? SP_FIT_EXACT : SP_FIT_LOOSE;
    g_autoptr(sp_typos) typos = sp_typos_new(typed);
    g_autoptr(GArray) ids = sp_typos_candidates(typos, sieve_of(index));
    for (guint i = 0; i < ids->len; i++) {
        const spelling *one = spelling_at(index, g_array_index(ids, sp_id, i));
        if (one->fit >= least && sp_typos_match(typos, one->text, one->length))
            return name_of(profile, dimension, one->label, one->op);
    }
    g_autofree char *unversioned = dimension == SP_DIM_OP ? without_version(typed) : NULL;
    return unversioned && !g_str_equal(unversioned, typed) ? op_by_stem(profile, unversioned) : NULL;
}

char *sp_match_hint(const sp_profile *profile, sp_dimension dimension, const char *typed) {
    const char *meant = sp_near_miss(profile, dimension, typed);
    if (meant)
        return g_strdup_printf("; did you mean '%s'?", meant);
    uint32_t count = sp_profile_label_count(profile, dimension);
    g_autofree const char **texts = g_new0(const char *, count + 1);
    for (sp_id label = 0; label < count; label++)
        texts[label] = sp_profile_label_text(profile, dimension, label);
    return sp_spelling_hint(typed, texts);
}
