#include "util/text.h"
#include "util/map.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void cs_add_format(cube_scope *scope, cs_string *string, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(nullptr, 0, format, arguments);
    va_end(arguments);
    char *end = cs_string_extend(scope, string, length);
    va_start(arguments, format);
    vsnprintf(end, length + 1, format, arguments);
    va_end(arguments);
}

char *cs_copy_trimmed(cube_scope *scope, const char *text, size_t length)
{
    while (length && strchr(" \t\r\n", text[length - 1]))
        length--;
    for (; length && strchr(" \t\r\n", *text); length--)
        text++;
    return memcpy(cube_alloc(scope, length + 1, 1), text, length);
}

bool cs_has_same_prefix(const char *a, size_t length, const char *b)
{
    for (size_t i = 0; i < length; i++)
        if (cs_fold_case(a[i]) != cs_fold_case(b[i]))
            return false;
    return b[length] == '\0';
}

bool cs_is_same_name(const char *a, const char *b)
{
    return cs_fold_case(*a) == cs_fold_case(*b) && cs_has_same_prefix(a, strlen(a), b);
}

int cs_find_word(const char *words, const char *word)
{
    for (int index = 0; words && *words; index++) {
        size_t length = strcspn(words, " ");
        if (cs_has_same_prefix(words, length, word))
            return index;
        words += length + (words[length] == ' ');
    }
    return -1;
}

size_t cs_find_name(const void *items, size_t count, size_t size, const char *name)
{
    size_t i = 0;
    while (i < count && !cs_is_same_name(name, *(const char *const *)((const char *)items + i * size)))
        i++;
    return i;
}

void cs_update_nearest(cs_nearest *nearest, const char *candidate)
{
    constexpr size_t MAX_LENGTH = 64;
    size_t length = strnlen(candidate, MAX_LENGTH);
    size_t edits[MAX_LENGTH + 1]; /* one row of Levenshtein's table */
    for (size_t j = 0; j <= length; j++)
        edits[j] = j;
    for (size_t i = 0; i < MAX_LENGTH && nearest->word[i]; i++) {
        size_t diagonal = edits[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (cs_fold_case(nearest->word[i]) != cs_fold_case(candidate[j - 1]));
            diagonal = edits[j];
            size_t inserted_or_deleted = CUBE_MIN(edits[j], edits[j - 1]) + 1;
            edits[j] = CUBE_MIN(replaced, inserted_or_deleted);
        }
    }
    if (!nearest->best || edits[length] < nearest->edits) {
        nearest->best = candidate;
        nearest->edits = edits[length];
    }
}

/* The bytes of the character at `text` by RFC 3629, or 0 if there is none. */
static size_t get_character_length(const unsigned char *text)
{
    /* The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF. */
    static const struct form {
        unsigned char last_lead, length, second_min, second_max;
    } forms[] = {{0x7F, 1, 0, 0},       {0xC1, 0, 0, 0},       {0xDF, 2, 0x80, 0xBF}, {0xE0, 3, 0xA0, 0xBF},
                 {0xEC, 3, 0x80, 0xBF}, {0xED, 3, 0x80, 0x9F}, {0xEF, 3, 0x80, 0xBF}, {0xF0, 4, 0x90, 0xBF},
                 {0xF3, 4, 0x80, 0xBF}, {0xF4, 4, 0x80, 0x8F}, {0xFF, 0, 0, 0}};
    const struct form *form = forms;
    while (text[0] > form->last_lead)
        form++;
    for (size_t i = 1; i < form->length; i++)
        if (text[i] < (i == 1 ? form->second_min : 0x80) || text[i] > (i == 1 ? form->second_max : 0xBF))
            return 0;
    return form->length;
}

bool cs_sanitize_utf8(char *text)
{
    bool is_valid = true;
    while (*text) {
        size_t length = get_character_length((const unsigned char *)text);
        if (!length) {
            *text = '?';
            is_valid = false;
        }
        text += length;
    }
    return is_valid;
}

size_t cs_text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

uint64_t cube_digest(uint64_t digest, const void *bytes, size_t length)
{
    const unsigned char *at = bytes;
    uint64_t word = 0;
    for (; length >= sizeof word; length -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        digest = (digest ^ word) * 0x9e3779b97f4a7c15U;
        digest ^= digest >> 32;
    }
    for (word = 1; length; length--)
        word = word << 8 | *at++;
    return cs_mix(digest ^ word);
}
