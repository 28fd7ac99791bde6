/* A line of counts, the switches' numbers, and then a line for each cable, as in "0 8 400Gbps 0.0005ms 0". */
#include "ns3.h"
#include "util/fields.h"
#include "util/string_table.h"

#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

typedef struct counts {
    unsigned long vertices, switches, cables, server_size;
} counts;

static bool is_integer(const char *word, size_t length)
{
    return length && length <= 9 && strspn(word, "0123456789") == length;
}

/* ASTRA-sim counts vertices, switches and cables; some forks count top-of-rack switches before the cables.
 * SimAI counts vertices, GPUs in a server, NVSwitches, other switches and cables, and then names the GPU.
 * Returns how many numbers the line has, or 0 if it is none of these. */
static size_t read_counts(const char *line, counts *out)
{
    unsigned long numbers[5];
    size_t count = 0;
    for (size_t length; count < CUBE_COUNT(numbers) && is_integer(line, length = strcspn(line, " \t\r\n#"));
         count++) {
        numbers[count] = strtoul(line, nullptr, 10);
        line += length + strspn(line + length, " \t");
    }
    if (count == 5)
        *out = (counts){numbers[0], numbers[2] + numbers[3], numbers[4], numbers[1]};
    else if (count >= 3 && strchr("#\r\n", *line))
        *out = (counts){numbers[0], numbers[1], numbers[count - 1]};
    else
        return 0;
    return count;
}

/* Skips blank lines, comments and indentation. */
static const char *find_content(const char *text)
{
    for (text += strspn(text, blanks); *text == '#'; text += strspn(text, blanks))
        text += strcspn(text, "\r\n");
    return text;
}

/* A line of an edge list without a header has at most four fields. */
static bool has_five_fields(const char *line)
{
    char copy[256] = {};
    memcpy(copy, line, CUBE_MIN(strcspn(line, "\r\n"), sizeof copy - 1));
    cs_fields fields;
    return cs_starts_number(copy) && (!cs_split_fields(copy, 2, &fields) || fields.count >= 5);
}

bool cs_is_ns3(cube_text text)
{
    const char *line = find_content(text.bytes);
    counts declared;
    size_t number_count = read_counts(line, &declared);
    if (number_count == 0)
        return false;
    /* The first cable follows the switches, which may have a line each. */
    for (unsigned long i = 0; i <= declared.switches && *line; i++) {
        line = find_content(line + strcspn(line, "\r\n"));
        if (has_five_fields(line))
            return true;
    }
    /* Four numbers are also an edge with its beta and mu. */
    return number_count != 4 && (strcasestr(text.bytes, "bps") || strcasestr(text.bytes, "b/s"));
}

typedef struct reader {
    cs_listing *listing;
    char *rest;
    uint32_t line;
    counts counts;
} reader;

[[noreturn]] static void refuse_word(const reader *self, const char *word, const char *problem)
{
    cube_fail(self->listing->scope, CUBE_REFUSED, "%s:%u: '%.60s': %s", self->listing->path, self->line, word,
              problem);
}

/* The next line that is not blank, without any comment; nullptr after the last. */
static char *read_line(reader *self)
{
    for (char *line; (line = cube_next_line(&self->rest));) {
        self->line++;
        line[strcspn(line, "#")] = '\0';
        line += strspn(line, blanks);
        if (*line)
            return line;
    }
    return nullptr;
}

static uint32_t read_vertex(const reader *self, const char *word)
{
    if (!is_integer(word, strlen(word)) || strtoul(word, nullptr, 10) >= self->counts.vertices)
        refuse_word(self, word,
                    cube_format(self->listing->scope,
                                "a vertex's number is needed, below the first line's count of %lu",
                                self->counts.vertices));
    while (word[0] == '0' && word[1])
        word++;
    return cs_intern_name(self->listing, word);
}

static void read_switches(reader *self)
{
    cs_listing *listing = self->listing;
    for (char *line; listing->switch_count < self->counts.switches && (line = read_line(self));) {
        char *rest = nullptr;
        for (const char *word = strtok_r(line, blanks, &rest); word;
             word = strtok_r(nullptr, blanks, &rest)) {
            if (!cs_starts_number(word) || strpbrk(word, "ps") ||
                listing->switch_count == self->counts.switches ||
                read_vertex(self, word) != listing->switch_count)
                refuse_word(self, word,
                            cube_format(listing->scope,
                                        "the first line says that %lu different switches are listed here",
                                        self->counts.switches));
            listing->switch_count++;
        }
    }
}

static void read_cable(const reader *self, char *line)
{
    cs_listing *listing = self->listing;
    cs_fields cells;
    cs_split_fields(line, 2, &cells);
    if (cells.count != 5)
        refuse_word(
            self, line,
            "a cable is two vertices, a bandwidth, a delay and an error rate, as in: 0 8 400Gbps 1us 0");
    cs_listed_edge edge = {.line = self->line};
    cube_costs costs = {};
    for (size_t i = 0; i < 2; i++) {
        edge.ends[i] = read_vertex(self, cells.at[i]);
        const char *problem =
            cs_read_cost(listing->scope, i ? CS_COST_FLIGHT : CS_COST_BANDWIDTH, cells.at[2 + i],
                         i ? "s" : "bps", &costs); /* ns-3's units for bare numbers */
        if (problem)
            refuse_word(self, cells.at[2 + i], problem);
    }
    edge.costs = cs_intern_costs(listing, &costs);
    *CUBE_APPEND(listing->scope, listing->edges) = edge;
}

void cs_read_ns3(cs_listing *listing, cube_text text)
{
    reader self = {listing, text.bytes};
    read_counts(read_line(&self), &self.counts);
    read_switches(&self);
    listing->has_parallel_cables = true;
    listing->avoids_node_transit = true;
    listing->server_size = (uint32_t)self.counts.server_size;
    /* As in ns-3, lines past the count are ignored. They are often spare cables, or prose. */
    for (char *line; listing->edges.count < self.counts.cables && (line = read_line(&self));) {
        read_cable(&self, line);
        if (listing->edges.count % 65536 == 0)
            cube_poll(listing->scope, 0);
    }
    if (listing->edges.count != self.counts.cables)
        cube_fail(listing->scope, CUBE_REFUSED,
                  "%s: the first line counts %lu cables, but the file lists %zu", text.path,
                  self.counts.cables, listing->edges.count);
    if (cs_count_strings(listing->names) != self.counts.vertices)
        cube_fail(listing->scope, CUBE_REFUSED,
                  "%s: the first line counts %lu vertices, but only %u are switches or have a cable",
                  text.path, self.counts.vertices, cs_count_strings(listing->names));
}
