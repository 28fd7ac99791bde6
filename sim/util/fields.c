#include "util/fields.h"
#include "util/text.h"

constexpr unsigned char PARSER_OPTIONS = CSV_REPALL_NL;

/* The state of one call to cs_split_record. Cells are written over the text that has been parsed. */
typedef struct splitter {
    cs_tokenizer *tokenizer;
    cs_record *record;
    char *output;
    size_t cell_index;
    bool is_cell_quoted, is_inside_quotes, has_ended;
} splitter;

bool cs_starts_number(const char *text)
{
    text += *text == '-' || *text == '+';
    return cs_is_digit(text[*text == '.']);
}

bool cs_starts_comment(const char *text)
{
    if (*text != '#')
        return false;
    size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    bool is_spreadsheet_error =
        (length && (text[1 + length] == '!' || text[1 + length] == '?')) || strncmp(text, "#N/A", 4) == 0;
    return !is_spreadsheet_error;
}

bool cs_is_unit(const char *word, cube_measure measure)
{
    char quantity[32] = "1 ";
    size_t length = strlen(word);
    if (!length || length + 3 > sizeof quantity)
        return false;
    memcpy(quantity + 2, word, length + 1);
    for (cube_measure tried = CUBE_SECONDS; tried <= CUBE_BYTES_PER_SECOND; tried++)
        if ((measure == CUBE_PLAIN || measure == tried) &&
            !cube_parse_number(quantity, tried, &(cube_number){}))
            return true;
    return false;
}

void cs_replace_no_break_spaces(char *text)
{
    char *output = strstr(text, "\xC2\xA0");
    if (!output)
        return;
    for (const char *input = output; *input; input++) {
        bool is_no_break_space = input[0] == '\xC2' && input[1] == '\xA0';
        input += is_no_break_space;
        *output++ = (char)(is_no_break_space ? ' ' : *input);
    }
    *output = '\0';
}

static bool is_unit_of_previous_cell(const splitter *self, const char *cell)
{
    return self->cell_index > self->tokenizer->first_quantity && self->cell_index <= self->record->capacity &&
           !cs_starts_number(cell) && cs_starts_number(self->record->cells[self->cell_index - 1]) &&
           cs_is_unit(cell, CUBE_PLAIN);
}

static void store_cell(void *buffer, size_t length, void *context)
{
    splitter *self = context;
    cs_tokenizer *tokenizer = self->tokenizer;
    cs_record *record = self->record;
    const char *bytes = buffer;
    bool may_be_unit = tokenizer->separator == ' ' && !self->is_cell_quoted;
    if (may_be_unit && !length)
        return;
    if (self->is_cell_quoted) {
        self->is_cell_quoted = false;
        csv_set_opts(&tokenizer->parser, PARSER_OPTIONS);
        record->quoted_mask |= self->cell_index < 32 ? 1U << self->cell_index : 0;
        for (; !tokenizer->is_verbatim && length && cs_is_blank(*bytes); length--)
            bytes++;
        while (!tokenizer->is_verbatim && length && cs_is_blank(bytes[length - 1]))
            length--;
    }
    char *cell = memcpy(self->output, bytes, length);
    cell[length] = '\0';
    self->output += length + 1;
    if (may_be_unit && is_unit_of_previous_cell(self, cell)) {
        cell[-1] = ' ';
        return;
    }
    if (self->cell_index < record->capacity)
        record->cells[self->cell_index] = cell;
    self->cell_index++;
    if (length || tokenizer->is_verbatim)
        record->cell_count = self->cell_index;
}

static void end_record(int, void *context)
{
    ((splitter *)context)->has_ended = true;
}

static bool parse_bytes(splitter *self, const char *bytes, size_t length)
{
    return csv_parse(&self->tokenizer->parser, bytes, length, store_cell, end_record, self) == length;
}

/* Whether the # at `mark`, up to which the record has been parsed, starts a comment. */
static bool is_comment_mark(const splitter *self, const char *mark)
{
    const cs_tokenizer *tokenizer = self->tokenizer;
    if (self->is_cell_quoted)
        return !self->is_inside_quotes;
    size_t cell_length = tokenizer->parser.entry_pos;
    size_t column_count =
        tokenizer->separator == ' ' ? CUBE_MIN(tokenizer->column_count, 1) : tokenizer->column_count;
    bool is_inner_column = self->cell_index + 1 < column_count;
    if (!cell_length)
        return cs_starts_comment(mark) && !is_inner_column &&
               !(cs_is_digit(mark[1]) && self->cell_index < column_count);
    if (cs_starts_number(mark - cell_length))
        return true;
    return !cs_is_digit(mark[1]) &&
           (!is_inner_column || (cs_is_blank(mark[-1]) && mark[1] != tokenizer->separator));
}

/* A quote inside an unquoted cell is text, as in 19" rack. Text after a closing quote is an error: a lenient
 * parser would add the following rows to the cell. */
static void track_quote(splitter *self)
{
    if (!self->tokenizer->parser.quoted)
        return;
    self->is_cell_quoted = true;
    self->is_inside_quotes = !self->is_inside_quotes;
    csv_set_opts(&self->tokenizer->parser, PARSER_OPTIONS | CSV_STRICT);
}

/* Parses from `*text` through the next character that needs more than libcsv does. False on an error. */
static bool parse_segment(splitter *self, char **text, const char *special_characters)
{
    char *start = *text;
    char *end = start + strcspn(start, special_characters);
    char special = *end;
    if (special == '#' || !special) {
        if (!parse_bytes(self, start, (size_t)(end - start)))
            return false;
        *text = end;
        if (special && !is_comment_mark(self, end))
            return parse_bytes(self, (*text)++, 1);
        cube_next_line(text);
        self->record->line_count++;
        return !self->is_inside_quotes && parse_bytes(self, "\n", 1);
    }
    if (special == '\t' && !self->is_inside_quotes)
        *end = ' ';
    bool is_crlf = special == '\r' && end[1] == '\n';
    if (!parse_bytes(self, start, (size_t)(end + 1 - start)))
        return false;
    *text = end + 1 + (is_crlf && self->has_ended);
    if (special == '"')
        track_quote(self);
    else if (special != '\t')
        self->record->line_count += !is_crlf || self->has_ended;
    return true;
}

cs_record_status cs_split_record(cs_tokenizer *tokenizer, char **text, cs_record *record)
{
    *record = (cs_record){record->cells, record->capacity};
    splitter self = {tokenizer, record, *text};
    struct csv_parser *parser = &tokenizer->parser;
    csv_set_delim(parser, (unsigned char)tokenizer->separator);
    const char *special_characters = tokenizer->is_verbatim        ? "\r\n\""
                                     : tokenizer->separator == ' ' ? "\r\n\"#\t"
                                                                   : "\r\n\"#";
    while (!self.has_ended) {
        if (parse_segment(&self, text, special_characters))
            continue;
        int error = csv_error(parser);
        csv_fini(parser, nullptr, nullptr, nullptr);
        csv_set_opts(parser, PARSER_OPTIONS);
        return error == CSV_SUCCESS  ? CS_RECORD_UNCLOSED_QUOTE
               : error == CSV_EPARSE ? CS_RECORD_TEXT_AFTER_QUOTE
                                     : CS_RECORD_NO_MEMORY;
    }
    return record->cell_count > record->capacity ? CS_RECORD_TOO_MANY_CELLS : CS_RECORD_OK;
}

static int is_never_space(unsigned char)
{
    return false;
}

static void free_parser(void *parser)
{
    csv_free(parser);
}

cs_tokenizer *cs_create_tokenizer(cube_scope *scope, bool is_verbatim)
{
    cs_tokenizer *tokenizer = CUBE_NEW(scope, cs_tokenizer, 1);
    *tokenizer = (cs_tokenizer){.is_verbatim = is_verbatim, .separator = ','};
    csv_init(&tokenizer->parser, PARSER_OPTIONS);
    csv_set_blk_size(&tokenizer->parser, 1 << 16); /* its buffer grows linearly */
    if (is_verbatim)
        csv_set_space_func(&tokenizer->parser, is_never_space);
    cube_defer(scope, free_parser, &tokenizer->parser);
    return tokenizer;
}

bool cs_split_fields(char *line, size_t first_quantity, cs_fields *out)
{
    cs_tokenizer tokenizer = {.separator = ' ', .first_quantity = first_quantity};
    csv_init(&tokenizer.parser, PARSER_OPTIONS);
    cs_replace_no_break_spaces(line);
    cs_record record = {out->at, CUBE_COUNT(out->at)};
    cs_record_status status = cs_split_record(&tokenizer, &line, &record);
    csv_free(&tokenizer.parser);
    out->count = CUBE_MIN(record.cell_count, record.capacity);
    out->quoted = record.quoted_mask;
    return status == CS_RECORD_OK;
}
