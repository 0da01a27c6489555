// cJSON says only that a text is not JSON. This walks it again to name the slip, as a person would: in
// {"max": 1,} the fault is the comma, though a parser stops at the brace.
#include "support/json.h"

#include <string.h>

typedef struct {
    const char *at;
    const char *cause; // Of the fault at `at`, once there is one.
} walk;

static bool fault(walk *self, const char *cause) {
    self->cause = cause;
    return false;
}

static char peek(walk *self) {
    self->at += strspn(self->at, " \t\r\n");
    return *self->at;
}

// What stands here is not what the grammar needs. Most often it is a habit from another language.
static bool unexpected(walk *self, const char *otherwise) {
    gunichar next = g_utf8_get_char_validated(self->at, -1);
    if (!*self->at)
        return fault(self, "the JSON ends too early; is a closing bracket or brace missing?");
    if (next == '#' || g_str_has_prefix(self->at, "//") || g_str_has_prefix(self->at, "/*"))
        return fault(self, "JSON does not allow comments; remove this one");
    if (g_str_has_prefix(self->at, "```"))
        return fault(self, "this is a Markdown code fence; remove the line");
    if (next == '\'' || next == '`')
        return fault(self, "JSON needs double quotes, not single quotes");
    if (next >= 0x2018 && next <= 0x201F)
        return fault(self, "this is a curly quote; JSON needs straight double quotes");
    if (next == 0xFF0C || next == 0xFF1A)
        return fault(self, "this is a full-width comma or colon; JSON needs the ASCII one");
    if (g_unichar_isspace(next) || g_unichar_type(next) == G_UNICODE_FORMAT)
        return fault(self,
                     "this is a no-break space or an invisible character; replace it with a plain space");
    return fault(self, otherwise);
}

static bool walk_string(walk *self) {
    const char *start = self->at++;
    for (; *self->at != '"'; self->at++) {
        if (!*self->at || *self->at == '\n') {
            self->at = start;
            return fault(self, "this string has no closing quote on its line");
        }
        if (*self->at != '\\')
            continue;
        bool is_code = self->at[1] == 'u' && strspn(self->at + 2, "0123456789abcdefABCDEF") >= 4;
        if (!is_code && !(self->at[1] && strchr("\"\\/bfnrt", self->at[1])))
            return fault(self, "a backslash in a JSON string must be doubled, as \\\\");
        self->at++;
    }
    self->at++;
    return true;
}

static bool walk_word(walk *self) {
    static const char *const literals[] = {"true", "false", "null", NULL};
    static const char *const foreign[] = {"True", "False", "None", "TRUE", "FALSE", "NULL", NULL};
    size_t length = strcspn(self->at, ",:]}\"/# \t\r\n");
    g_autofree char *word = g_strndup(self->at, length);
    if (g_strv_contains(foreign, word))
        return fault(self, "JSON spells these true, false and null");
    if (g_regex_match_simple("^-?\\d+(\\.\\d*)?([eE][-+]?\\d+)?$", word, G_REGEX_RAW, 0)) {
        const char *after = self->at + length + strspn(self->at + length, " ");
        if (g_ascii_isalpha(*after) || *after == '%')
            return fault(self, "a number with a unit needs double quotes around both");
        if (after[0] == ',' && strspn(after + 1, "0123456789") == 3)
            return fault(self, "a number cannot have commas between its digits");
    } else if (g_ascii_isdigit(*word)) {
        return fault(self, "this is not a plain decimal number; one with a unit needs double quotes");
    } else if (!g_strv_contains(literals, word)) {
        return unexpected(self, length ? "text needs double quotes" : "a value is missing here");
    }
    self->at += length;
    return true;
}

static bool walk_key(walk *self) {
    if (peek(self) != '"')
        return unexpected(self, *self->at == ',' ? "one comma too many" : "expected a key in double quotes");
    if (!walk_string(self))
        return false;
    if (peek(self) != ':')
        return unexpected(self, "expected a colon after the key");
    self->at++;
    return true;
}

static bool walk_value(walk *self, int depth);

static bool walk_members(walk *self, int depth) {
    bool is_object = *self->at++ == '{';
    char close = is_object ? '}' : ']';
    while (peek(self) != close) {
        if ((is_object && !walk_key(self)) || !walk_value(self, depth + 1))
            return false;
        if (peek(self) == close)
            break;
        if (*self->at == '}' || *self->at == ']')
            return fault(self, is_object ? "expected a closing brace, }" : "expected a closing bracket, ]");
        if (*self->at == ':' && !is_object)
            return fault(self, "a key needs braces around it and its value, {...}");
        if (*self->at != ',')
            return unexpected(self, "a comma is missing before this");
        const char *comma = self->at++;
        if (peek(self) == close) {
            self->at = comma;
            return fault(self, "JSON does not allow a comma after the last element; remove it");
        }
    }
    self->at++;
    return true;
}

static bool walk_value(walk *self, int depth) {
    if (depth >= CJSON_NESTING_LIMIT)
        return fault(self, "brackets or braces are nested too deeply");
    char first = peek(self);
    if (first == '{' || first == '[')
        return walk_members(self, depth);
    return first == '"' ? walk_string(self) : walk_word(self);
}

const char *sp_json_find_fault(const char *text, const char **place) {
    walk self = {.at = text};
    if (!peek(&self))
        fault(&self, "it is empty, and should hold JSON");
    else if (walk_value(&self, 0) && peek(&self))
        unexpected(&self, "there is more after the end of the JSON");
    if (!self.cause)
        return "not valid JSON";
    *place = self.at;
    return self.cause;
}
