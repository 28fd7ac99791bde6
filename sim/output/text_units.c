#include "output/text_units.h"

#include <math.h>

static const cs_unit seconds[] = {{1, "s"},     {1e-3, "ms"},  {1e-6, "\xC2\xB5s"},
                                  {1e-9, "ns"}, {1e-12, "ps"}, {0, nullptr}};
static const cs_unit rates[] = {{1e12, "TB/s"}, {1e9, "GB/s"}, {1e6, "MB/s"},
                                {1e3, "kB/s"},  {1, "B/s"},    {0, nullptr}};
static const cs_unit binary[] = {{0x1p40, "TiB"}, {0x1p30, "GiB"}, {0x1p20, "MiB"},
                                 {0x1p10, "KiB"}, {1, "B"},        {0, nullptr}};
static const cs_unit decimal[] = {{1e12, "TB"}, {1e9, "GB"}, {1e6, "MB"},
                                  {1e3, "kB"},  {1, "B"},    {0, nullptr}};

/* Returns the largest unit not above `value`, or else the smallest. */
static cs_unit select_unit(const cs_unit *units, double value)
{
    while (units[1].name && value < units->size * (1 - 1e-6))
        units++;
    return *units;
}

cs_unit cs_select_time_unit(double time)
{
    return select_unit(seconds, time);
}

cs_unit cs_select_rate_unit(double rate)
{
    return select_unit(rates, rate);
}

cs_unit cs_select_size_unit(double bytes)
{
    cs_unit powers_of_ten = select_unit(decimal, bytes);
    return fmod(bytes, 1024) == 0 && fmod(bytes, powers_of_ten.size / 10) != 0 ? select_unit(binary, bytes)
                                                                               : powers_of_ten;
}
