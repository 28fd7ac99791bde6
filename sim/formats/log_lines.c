#include "formats/log_lines.h"
#include "util/fields.h"
#include "util/text.h"

static const char digits[] = "0123456789";
static const char stdout_tag[] = "<stdout>:";

/* Whether `text` matches a pattern in which 'a' is a letter, and '0' a digit or a padding space. */
static bool matches_pattern(const char *text, const char *pattern)
{
    for (; *pattern; text++, pattern++)
        if (*pattern == 'a'   ? !cs_is_letter(*text)
            : *pattern == '0' ? !cs_is_digit(*text) && *text != ' '
                              : *text != *pattern)
            return false;
    return true;
}

/* The start of the "[1,0]" and "Mon Jan  4 10:00:00 2027" that precede Open MPI's tag at `tag`. */
static char *find_tag_start(const char *text, char *tag)
{
    static const char date_pattern[] = "aaa aaa 00 00:00:00 0000";
    constexpr ptrdiff_t DATE_LENGTH = sizeof date_pattern - 1;
    constexpr ptrdiff_t MAX_BRACKET_LENGTH = 128;
    while (tag > text && tag[-1] == ']') {
        size_t length = (size_t)CUBE_MIN(tag - text, MAX_BRACKET_LENGTH);
        char *bracket = memrchr(tag - length, '[', length);
        if (!bracket || memchr(bracket, '\n', (size_t)(tag - bracket)))
            break;
        tag = bracket;
    }
    return tag - text >= DATE_LENGTH && matches_pattern(tag - DATE_LENGTH, date_pattern) ? tag - DATE_LENGTH
                                                                                         : tag;
}

void cs_clean_log(char *text)
{
    cs_replace_no_break_spaces(text);
    char *output = text;
    for (const char *input = text; *input;) {
        if (input[0] == '\033' && input[1] == '[') {
            input += 2 + strspn(input + 2, "0123456789;");
            input += cs_is_letter(*input);
        } else if (*input == '<' && strncmp(input, stdout_tag, strlen(stdout_tag)) == 0) {
            output = find_tag_start(text, output);
            input += strlen(stdout_tag);
        } else {
            *output++ = *input++;
        }
    }
    *output = '\0';
}

const char *cs_find_adjacent_words(const char *text, const char *first, const char *second)
{
    for (const char *match = text; (match = strstr(match, first)); match++) {
        const char *gap = match + strlen(first);
        if (cs_is_blank(*gap) && strncmp(gap + strspn(gap, " \t"), second, strlen(second)) == 0)
            return match;
    }
    return nullptr;
}

/* The end of a run of digits, of letters or of blanks; or else of one character. */
static const char *skip_token(const char *text)
{
    bool (*const predicates[])(char) = {cs_is_digit, cs_is_letter, cs_is_blank};
    const char *end = text;
    for (size_t i = 0; end == text && i < CUBE_COUNT(predicates); i++)
        while (predicates[i](*end))
            end++;
    return end == text ? text + 1 : end;
}

/* The length of the start of `line` that equals `prefix` but for its numbers and words; 0 if none does. */
static size_t match_prefix(const char *line, const char *prefix)
{
    const char *text = line + strspn(line, " \t");
    for (; *prefix; prefix = skip_token(prefix), text = skip_token(text))
        if (*text != *prefix && !(cs_is_digit(*text) && cs_is_digit(*prefix)) &&
            !(cs_is_letter(*text) && cs_is_letter(*prefix)) && !(cs_is_blank(*text) && cs_is_blank(*prefix)))
            return 0;
    return (size_t)(text - line);
}

/* Where the benchmark's own text starts in a line of its banner, after any #. Null for other lines. */
static const char *find_banner_text(const char *line)
{
    static const char *const banners[] = {"Collective test ", "nThread ",           "OSU ",
                                          "Benchmarking ",    "Intel(R) MPI Bench", "Intel (R) MPI Bench"};
    for (size_t i = 0; i < CUBE_COUNT(banners); i++)
        if (strstr(line, banners[i]))
            return strstr(line, banners[i]);
    return cs_find_adjacent_words(line, "size", "count");
}

/* Timestamps and the names of hosts and containers have too many formats to list. So whatever precedes a
 * banner is the prefix, provided that the next line starts likewise. */
static void detect_prefix(cs_log_lines *lines, const char *line)
{
    const char *end = find_banner_text(line);
    if (!end)
        return;
    while (end > line && (cs_is_blank(end[-1]) || end[-1] == '#'))
        end--;
    const char *prefix = end > line ? cs_copy_trimmed(lines->scope, line, (size_t)(end - line)) : nullptr;
    if (!prefix || match_prefix(lines->unread_text + strspn(lines->unread_text, "\r\n"), prefix))
        lines->prefix = prefix;
}

/* Slurm writes "0: ", and Intel MPI "[0] ". */
static char *skip_rank_label(char *line)
{
    bool is_bracketed = *line == '[';
    char *end = line + is_bracketed + strspn(line + is_bracketed, digits);
    return end > line + is_bracketed && *end == (is_bracketed ? ']' : ':') ? end + 1 : line;
}

char *cs_read_log_line(cs_log_lines *lines)
{
    lines->is_unterminated = !lines->unread_text[strcspn(lines->unread_text, "\r\n")];
    char *line = cube_next_line(&lines->unread_text);
    if (!line)
        return nullptr;
    if (++lines->line % 65536 == 0)
        cube_poll(lines->scope, 0);
    detect_prefix(lines, line);
    line += lines->prefix ? match_prefix(line, lines->prefix) : 0;
    line = skip_rank_label(line + strspn(line, " \t"));
    return line + strspn(line, " \t");
}

cs_fields cs_split_log_words(char *line)
{
    cs_fields words = {};
    char *state = nullptr;
    for (char *word = strtok_r(line, " \t", &state); word && words.count < CS_MAX_FIELDS;
         word = strtok_r(nullptr, " \t", &state))
        words.at[words.count++] = word;
    return words;
}

size_t cs_find_log_word(const cs_fields *words, const char *word)
{
    size_t index = 0;
    while (index < words->count && strcmp(words->at[index], word) != 0)
        index++;
    return index;
}

bool cs_is_integer(const char *word)
{
    return *word && !word[strspn(word, digits)];
}

void cs_refuse_log(const cs_log_lines *lines, const char *word, const char *problem)
{
    cube_fail(lines->scope, CUBE_REFUSED, "%s:%zu: '%.60s': %s", lines->path, lines->line, word, problem);
}

double cs_parse_log_number(const cs_log_lines *lines, const char *word, cube_measure measure)
{
    cube_number number;
    const char *problem = cube_parse_number(word, measure, &number);
    if (problem)
        cs_refuse_log(lines, word, problem);
    return number.value;
}
