#include "reports/text.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

static int decimals_for_three_digits(double value) {
    if (value >= 99.95)
        return 0;
    return value >= 9.995 ? 1 : 2;
}

static char *format_size(const char *prefix, int64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    unsigned unit = 0;
    for (; fabs(value) >= 1023.5; unit++)
        value /= 1024;
    int decimals = unit == 0 ? 0 : decimals_for_three_digits(fabs(value));
    return g_strdup_printf("%s%.*f %s", prefix, decimals, value, units[unit]);
}

char *sp_format_bytes(int64_t bytes) {
    return format_size("", bytes);
}

char *sp_format_change(int64_t bytes) {
    return format_size(bytes > 0 ? "+" : "", bytes);
}

char *sp_format_exact(int64_t bytes) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GINT64_FORMAT, bytes);
    for (gssize at = (gssize)text->len - 3; at > (bytes < 0); at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(g_string_append(text, bytes == 1 ? " byte" : " bytes"), false);
}

static bool is_visible(gunichar character) {
    GUnicodeType type = g_unichar_type(character);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT && type != G_UNICODE_LINE_SEPARATOR &&
           type != G_UNICODE_PARAGRAPH_SEPARATOR && (character & 0xfffe) != 0xfffe;
}

char *sp_text_printable(const char *raw) {
    GString *text = g_string_sized_new(strlen(raw));
    while (*raw) {
        if (g_ascii_isprint(*raw)) {
            g_string_append_c(text, *raw++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(raw, -1);
        if (g_unichar_validate(character) && is_visible(character)) {
            g_string_append_unichar(text, character);
            raw = g_utf8_next_char(raw);
        } else {
            g_string_append_printf(text, "\\x%02x", (unsigned char)*raw++);
        }
    }
    return g_string_free(text, false);
}

char *sp_text_shell_word(const char *word) {
    size_t plain = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_");
    return plain && !word[plain] ? g_strdup(word) : g_shell_quote(word);
}

static unsigned character_width(const char *at) {
    if (g_ascii_isprint(*at))
        return 1;
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

unsigned sp_text_width(const char *printable) {
    unsigned width = 0;
    for (; *printable; printable = g_utf8_next_char(printable))
        width += character_width(printable);
    return width;
}

char *sp_text_shorten(const char *printable, unsigned width) {
    if (sp_text_width(printable) <= width)
        return g_strdup(printable);
    unsigned room = width - MIN(width, strlen("...")), used = 0;
    unsigned head_room = room / 2 + room % 2;
    const char *head = printable, *tail = printable + strlen(printable);
    for (; used + character_width(head) <= head_room; head = g_utf8_next_char(head))
        used += character_width(head);
    for (; used + character_width(g_utf8_prev_char(tail)) <= room; tail = g_utf8_prev_char(tail))
        used += character_width(g_utf8_prev_char(tail));
    return g_strdup_printf("%.*s...%s", (int)(head - printable), printable, tail);
}

char *sp_text_wrap(const char *printable, unsigned indent, unsigned width) {
    g_auto(GStrv) words = g_strsplit(printable, " ", -1);
    GString *text = g_string_new(NULL);
    unsigned column = indent;
    for (char **word = words; *word; word++) {
        unsigned needed = sp_text_width(*word);
        unsigned unit =
            g_ascii_isdigit(**word) && word[1] && strchr(word[1], 'B') ? 1 + sp_text_width(word[1]) : 0;
        if (word > words && column + 1 + needed + unit > width) {
            g_string_append_printf(text, "\n%*s", (int)indent, "");
            column = indent;
        } else if (word > words) {
            g_string_append_c(text, ' ');
            column++;
        }
        g_string_append(text, *word);
        column += needed;
    }
    return g_string_free(text, false);
}
