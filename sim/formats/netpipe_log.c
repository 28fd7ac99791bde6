#include "formats/netpipe_log.h"
#include "formats/table.h"
#include "util/fields.h"

#include <math.h>
#include <string.h>

bool cs_is_netpipe_screen(const char *text)
{
    return strstr(text, " times -->") != nullptr;
}

/* "1024 bytes 90 times --> 781.2 Mbps in 10.0 usec", after any prefix. The size is printed before it is
 * timed, so a line may be incomplete. */
void cs_read_netpipe_screen(cs_log_reader *reader)
{
    reader->result.benchmark = "NetPIPE";
    for (char *line; (line = cs_read_log_line(&reader->lines));) {
        cs_fields words;
        cs_split_fields(line, 0, &words);
        size_t times_index = cs_find_log_word(&words, "times");
        size_t time_index = cs_find_log_word(&words, "in") + 1;
        if (times_index >= 2 && times_index < time_index && time_index < words.count &&
            !cs_starts_number(strchr(words.at[time_index], '\0') - 1))
            cs_add_ping_pong(reader,
                             cs_parse_log_number(&reader->lines, words.at[times_index - 2], CUBE_BYTES),
                             cs_parse_log_number(&reader->lines, words.at[time_index], CUBE_SECONDS));
    }
}

/* The file has bytes, 2^20 bits a second and seconds. From version 5 it has bytes, three rates in Gb/s and
 * microseconds. It is recognised by its first rate being the size over the time. */
bool cs_read_netpipe_row(cs_log_reader *reader, const cs_table_reader *table)
{
    int cell_count = (int)table->cells.count;
    if (cell_count != 3 && cell_count != 5)
        return false;
    double bytes = cs_parse_table_number(table, 0, CUBE_PLAIN).value;
    double time =
        cs_parse_table_number(table, cell_count - 1, CUBE_PLAIN).value * (cell_count == 3 ? 1 : 1e-6);
    double rate = 8 * bytes / time / (cell_count == 3 ? 0x1p20 : 1e9);
    if (time == 0 || fabs(cs_parse_table_number(table, 1, CUBE_PLAIN).value - rate) > 0.15 * rate + 0.001)
        return false;
    cs_add_ping_pong(reader, bytes, time);
    return true;
}
