/* Files can be gigabytes long, so keywords and integers are matched in place, and lines are counted only for
 * an error. */
#include "schedule/goal_parser.h"
#include "util/string_table.h"

#include <math.h>
#include <string.h>

#define LARGE_TAG ((uint32_t)1 << 31)
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

typedef struct token {
    const char *text;
    size_t length; /* 0 at the end of the file */
} token;

struct cs_goal_parser {
    cube_scope *scope;
    cube_text text;
    const char *at; /* the start of the next token */
    cube_rank ranks;
    uint8_t *seen;
    cs_goal_rank block;
    cs_string_table *labels, *cpus, *large_tags;
    CUBE_ARRAY(uint32_t) label_ops; /* for each label; CUBE_NONE until it is defined */
    bool token_characters[256], skipped_characters[256];
};

static unsigned find_line(const cs_goal_parser *self, const char *offset)
{
    unsigned line = 1;
    for (const char *c = self->text.bytes; c < offset; c++)
        line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    return line;
}

[[noreturn]] static void refuse_token(const cs_goal_parser *self, token found, const char *problem)
{
    unsigned line = find_line(self, found.text);
    if (!found.length)
        cube_fail(self->scope, CUBE_REFUSED, "%s:%u: the file ends too soon: %s", self->text.path, line,
                  problem);
    cube_fail(self->scope, CUBE_REFUSED, "%s:%u: '%.*s': %s", self->text.path, line,
              found.length > 60 ? 60 : (int)found.length, found.text, problem);
}

/* Tokens. */

static const char *skip_blanks_and_comments(const cs_goal_parser *self, const char *at)
{
    while (self->skipped_characters[(unsigned char)*at]) {
        if (*at != '/') {
            at++;
        } else if (at[1] == '/') {
            at += strcspn(at, "\r\n");
        } else if (at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            if (!end)
                refuse_token(self, (token){at, 2}, "this comment never ends");
            at = end + 2;
        } else {
            break;
        }
    }
    return at;
}

/* Advances to the first token at or after `at`. The fast path skips one blank. */
ALWAYS_INLINE void advance_to(cs_goal_parser *self, const char *at)
{
    if ((*at == ' ' || *at == '\n') && !self->skipped_characters[(unsigned char)at[1]])
        self->at = at + 1;
    else
        self->at = self->skipped_characters[(unsigned char)*at] ? skip_blanks_and_comments(self, at) : at;
}

ALWAYS_INLINE bool is_token_character(const cs_goal_parser *self, const char *at)
{
    return self->token_characters[(unsigned char)*at];
}

/* A punctuation character such as { is a token by itself. */
ALWAYS_INLINE token peek_token(const cs_goal_parser *self, const char *at)
{
    const char *end = at;
    while (is_token_character(self, end))
        end++;
    return (token){at, end > at ? (size_t)(end - at) : *at != '\0'};
}

ALWAYS_INLINE token read_token(cs_goal_parser *self)
{
    token found = peek_token(self, self->at);
    advance_to(self, found.text + found.length);
    return found;
}

/* Moves past the keyword, in either case, if it comes next. */
ALWAYS_INLINE bool accept_keyword(cs_goal_parser *self, const char *keyword)
{
    const char *at = self->at;
    size_t length = strlen(keyword);
#pragma GCC unroll 9
    for (size_t i = 0; i < length; i++)
        if ((keyword[i] >= 'a' && keyword[i] <= 'z' ? at[i] | 0x20 : at[i]) != keyword[i])
            return false;
    bool is_punctuation = *keyword == ':' || *keyword == '{' || *keyword == '}';
    if (!is_punctuation && is_token_character(self, at + length))
        return false;
    advance_to(self, at + length);
    return true;
}

ALWAYS_INLINE void expect_keyword(cs_goal_parser *self, const char *keyword, const char *problem)
{
    if (!accept_keyword(self, keyword))
        refuse_token(self, read_token(self), problem);
}

/* Numbers. */

/* Reads a number that is not written as plain digits. `unit` is a letter that may end it, or 0. */
static cube_number read_number(cs_goal_parser *self, char unit)
{
    token found = read_token(self);
    size_t length = found.length - (found.length && (found.text[found.length - 1] | 0x20) == unit);
    char text[64] = "";
    cube_number number;
    memcpy(text, found.text, length < sizeof text ? length : 0);
    if (cube_parse_number(text, CUBE_PLAIN, &number))
        refuse_token(self, found, "expected a non-negative number");
    return number;
}

/* Moves past a number of plain digits, and its unit, if that comes next. */
ALWAYS_INLINE bool accept_digits(cs_goal_parser *self, char unit, uint64_t *value)
{
    constexpr int MAX_DIGITS = 18;
    const char *end = self->at;
    for (*value = 0; *end >= '0' && *end <= '9'; end++)
        *value = *value * 10 + (uint64_t)(*end - '0');
    if (end == self->at || end - self->at > MAX_DIGITS)
        return false;
    end += unit && (*end | 0x20) == unit;
    if (is_token_character(self, end))
        return false;
    advance_to(self, end);
    return true;
}

ALWAYS_INLINE uint64_t read_integer(cs_goal_parser *self, char unit)
{
    uint64_t value = 0;
    if (accept_digits(self, unit, &value))
        return value;
    token found = peek_token(self, self->at);
    cube_number number = read_number(self, unit);
    if (number.denominator != 1)
        refuse_token(self, found, "expected an integer below 2^64");
    return number.numerator;
}

ALWAYS_INLINE cube_rank read_rank(cs_goal_parser *self)
{
    const char *start = self->at;
    uint64_t rank = *start == '-' ? UINT64_MAX : read_integer(self, 0);
    if (rank >= self->ranks)
        refuse_token(self, peek_token(self, start),
                     cube_format(self->scope, "this rank is out of range; the last is %u", self->ranks - 1));
    return (cube_rank)rank;
}

/* Returns a dense index for `value` in the table `kind`. */
static uint32_t intern_value(cs_string_table *kind, uint64_t value)
{
    return cs_intern_string(kind, (const char *)&value, sizeof value);
}

/* Statements. */

/* Moves past the name of an option, unless that word is the label of the next statement. */
ALWAYS_INLINE bool accept_option(cs_goal_parser *self, const char *name)
{
    const char *start = self->at;
    if (!accept_keyword(self, name))
        return false;
    bool is_label =
        accept_keyword(self, ":") || accept_keyword(self, "requires") || accept_keyword(self, "irequires");
    if (is_label)
        self->at = start;
    return !is_label;
}

ALWAYS_INLINE uint32_t read_tag(cs_goal_parser *self, bool may_be_any)
{
    if (may_be_any && accept_keyword(self, "-1"))
        return CUBE_ANY;
    uint64_t tag = read_integer(self, 0);
    if (may_be_any && (tag == UINT32_MAX || tag == UINT64_MAX)) /* Schedgen writes -1 without its sign */
        return CUBE_ANY;
    return tag < LARGE_TAG ? (uint32_t)tag : LARGE_TAG + intern_value(self->large_tags, tag);
}

/* LogGOPSim reads whole nanoseconds only, so `export goal` rounds a calc, and gives its decimals in a comment
 * on the next line. That counts while the calc has not been changed. */
static double read_exact_duration(const cs_goal_parser *self, const char *calc, double rounded)
{
    static const char prefix[] = "// exactly ";
    const char *found = memmem(calc, (size_t)(self->at - calc), prefix, sizeof prefix - 1);
    char text[64] = "";
    cube_number exact;
    if (found)
        memcpy(text, found + sizeof prefix - 1,
               CUBE_MIN(peek_token(self, found + sizeof prefix - 1).length, sizeof text - 1));
    bool is_valid =
        found && !cube_parse_number(text, CUBE_PLAIN, &exact) && fabs(exact.value - rounded) <= 0.5;
    return is_valid ? exact.value : rounded;
}

/* Reads an operation, if one comes next. */
ALWAYS_INLINE bool accept_op(cs_goal_parser *self)
{
    cs_goal_op op = {};
    uint32_t peer = 0;
    uint64_t integer = 0;
    const char *start = self->at;
    cs_goal_kind kind = CS_GOAL_CALC;
    if (accept_keyword(self, "send"))
        kind = CS_GOAL_SEND;
    else if (accept_keyword(self, "recv"))
        kind = CS_GOAL_RECV;
    else if (accept_keyword(self, "calc"))
        op.nanoseconds = accept_digits(self, 0, &integer) ? (double)integer : read_number(self, 0).value;
    else
        return false;
    if (kind != CS_GOAL_CALC) {
        op.bytes = read_integer(self, 'b');
        accept_keyword(self, "b");
        if (kind == CS_GOAL_SEND)
            expect_keyword(self, "to", "a send is written: send 8b to 1");
        else
            expect_keyword(self, "from", "a receive is written: recv 8b from 1");
        peer = kind == CS_GOAL_RECV && accept_keyword(self, "-1") ? CS_GOAL_ANY : read_rank(self);
    }
    for (;;) {
        if (kind != CS_GOAL_CALC && accept_option(self, "tag")) {
            op.tag = read_tag(self, kind == CS_GOAL_RECV);
        } else if (accept_option(self, "cpu")) {
            uint64_t cpu = read_integer(self, 0);
            if (kind == CS_GOAL_CALC)
                peer = cpu ? 1 + intern_value(self->cpus, cpu) : 0;
        } else if (accept_option(self, "nic")) {
            read_integer(self, 0);
        } else {
            break;
        }
    }
    if (kind == CS_GOAL_CALC)
        op.nanoseconds = read_exact_duration(self, start, op.nanoseconds);
    op.peer = peer & CS_GOAL_ANY;
    op.kind = kind & 7;
    *CUBE_APPEND(self->scope, self->block.ops) = op;
    return true;
}

ALWAYS_INLINE uint32_t intern_label(cs_goal_parser *self, token label)
{
    if (!is_token_character(self, label.text))
        refuse_token(self, label, label.length ? "expected a label, an operation or }" : "a } is missing");
    uint32_t number = cs_intern_string(self->labels, label.text, label.length);
    if (number == self->label_ops.count)
        *CUBE_APPEND(self->scope, self->label_ops) = CUBE_NONE;
    return number;
}

[[noreturn]] static void refuse_keyword(cs_goal_parser *self, bool labelled)
{
    token unexpected = read_token(self);
    /* After a label that is known, it is the following word that is wrong. */
    uint32_t label = labelled ? CUBE_NONE : intern_label(self, unexpected);
    if (label != CUBE_NONE && self->label_ops.at[label] != CUBE_NONE &&
        find_line(self, self->at) == find_line(self, unexpected.text))
        unexpected = read_token(self);
    refuse_token(
        self, unexpected,
        "unknown here; GOAL has send, recv, calc, requires and irequires, and the options tag, cpu and nic");
}

static void read_statement(cs_goal_parser *self)
{
    token first = read_token(self);
    bool labelled = accept_keyword(self, ":");
    bool on_start = !labelled && accept_keyword(self, "irequires");
    if (labelled) {
        uint32_t label = intern_label(self, first);
        if (self->label_ops.at[label] != CUBE_NONE)
            refuse_token(self, first, "this label is defined twice in its rank");
        self->label_ops.at[label] = (uint32_t)self->block.ops.count;
    } else if (on_start || accept_keyword(self, "requires")) {
        uint32_t op = intern_label(self, first);
        uint32_t on = intern_label(self, read_token(self));
        *CUBE_APPEND(self->scope, self->block.dependencies) =
            (cs_goal_dependency){op, on, (uint32_t)(first.text - self->text.bytes), on_start};
        return;
    } else {
        self->at = first.text;
    }
    if (!accept_op(self))
        refuse_keyword(self, labelled);
}

static unsigned find_dependency_line(const cs_goal_parser *self, const cs_goal_dependency *dependency)
{
    return find_line(self, self->text.bytes + dependency->offset);
}

static uint32_t resolve_label(const cs_goal_parser *self, uint32_t label,
                              const cs_goal_dependency *dependency)
{
    if (self->label_ops.at[label] == CUBE_NONE)
        cube_fail(self->scope, CUBE_REFUSED, "%s:%u: '%.60s': no operation of this rank has this label",
                  self->text.path, find_dependency_line(self, dependency),
                  cs_get_string(self->labels, label));
    return self->label_ops.at[label];
}

const cs_goal_rank *cs_goal_parse_rank(cs_goal_parser *self)
{
    cs_goal_rank *block = &self->block;
    if (!*self->at)
        return nullptr;
    expect_keyword(self, "rank", "a block is written: rank 0 { ... }");
    token number = peek_token(self, self->at);
    block->rank = read_rank(self);
    if (self->seen[block->rank]++)
        refuse_token(self, number, "this rank has a block already");
    expect_keyword(self, "{", "a block is written: rank 0 { ... }");
    block->ops.count = block->dependencies.count = self->label_ops.count = 0;
    cs_clear_string_table(self->labels);
    cs_clear_string_table(self->cpus);
    while (!accept_keyword(self, "}"))
        read_statement(self);
    for (size_t i = 0; i < block->dependencies.count; i++) {
        cs_goal_dependency *dependency = &block->dependencies.at[i];
        dependency->op = resolve_label(self, dependency->op, dependency);
        dependency->on = resolve_label(self, dependency->on, dependency);
    }
    block->cpus = 1 + cs_count_strings(self->cpus);
    return block;
}

static const char *find_label(const cs_goal_parser *self, uint32_t op)
{
    uint32_t label = 0;
    while (self->label_ops.at[label] != op)
        label++;
    return cs_get_string(self->labels, label);
}

void cs_goal_refuse_cycle(const cs_goal_parser *self, const cs_goal_dependency *dependency)
{
    cube_fail(self->scope, CUBE_REFUSED,
              "%s:%u: a dependency cycle in rank %u: '%.60s' requires '%.60s', which in turn waits for it",
              self->text.path, find_dependency_line(self, dependency), self->block.rank,
              find_label(self, dependency->op), find_label(self, dependency->on));
}

cs_goal_parser *cs_goal_open(cube_scope *scope, cube_text text, cube_rank *ranks)
{
    cs_goal_parser *self = CUBE_NEW(scope, cs_goal_parser, 1);
    *self = (cs_goal_parser){.scope = scope, .text = text};
    self->labels = cs_create_string_table(scope);
    self->cpus = cs_create_string_table(scope);
    self->large_tags = cs_create_string_table(scope);
    for (int c = 1; c < 256; c++) {
        self->token_characters[c] = c > ' ' && !strchr(":{}/", c);
        self->skipped_characters[c] = c <= ' ' || c == '/';
    }
    advance_to(self, text.bytes);
    expect_keyword(self, "num_ranks", "a GOAL file begins with num_ranks, and an MSCCL file with <algo>");
    token count = peek_token(self, self->at);
    uint64_t number = read_integer(self, 0);
    if (number < 1 || number > CUBE_MAX_NODES)
        refuse_token(self, count, cube_format(scope, "num_ranks must lie between 1 and %d", CUBE_MAX_NODES));
    *ranks = self->ranks = (cube_rank)number;
    self->seen = CUBE_NEW(scope, uint8_t, number);
    return self;
}
