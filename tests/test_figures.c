/* Tables in LaTeX, cells that a spreadsheet would run, and what a figure's legend says. */
#include "support.h"

TEST(csv_escapes_a_list_with_a_leading_minus)
{
    run_first_row("dimension=1 algorithm=shift/simd values=-3,-1");
    expect_contains(format_report(CUBE_CSV), ",'-1 -3,");
    expect_contains(format_report(CUBE_JSONL), "\"result\":\"-1 -3\"");
    run_first_row("dimension=1 algorithm=reduce/recursive values=1,2 root=1");
    expect_contains(format_report(CUBE_CSV), ",'- 3,");
    run_first_row("dimension=2 algorithm=shift/simd distance=-1");
    expect_contains(format_report(CUBE_CSV), ",-1,");
}

TEST(a_latex_table_is_complete_and_escaped)
{
    run_first_row("%s dimension=1 algorithm=send/routed",
                  write_file("c.json", "{\"label\": [\"[a]_$&%\", \"\\\\x{β}\"]}"));
    const char *table = format_report(CUBE_LATEX);
    expect_contains(
        table, "\\begin{tabular}{lrrrl}\n\\hline\nlabel & time & predicted & lower\\_bound & status \\\\\n");
    expect_contains(table, "\n{[}a]\\_\\$\\&\\% & 11 & 11 & 11 & ok \\\\\n");
    expect_contains(table,
                    "\\textbackslash{}x\\{$\\beta$\\} & 11 & 11 & 11 & ok \\\\\n\\hline\n\\end{tabular}\n");
}

static size_t count_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(curves_that_coincide_share_an_entry_of_the_legend)
{
    run_first_row("nodes=64 base=2,4,8 algorithm=scatter/recursive,gather/recursive,broadcast/recursive");
    const char *script = format_report(CUBE_GNUPLOT);
    expect_contains(script,
                    "title \"scatter/recursive\", \\\n  keyentry with lines linetype nodraw title \"= "
                    "gather/recursive\"");
    expect_contains(script, "title \"broadcast/recursive\", \\\n  keyentry with lines linetype nodraw title "
                            "\"= the lower bound\"");
    assert_int_equal(count_occurrences(script, "keyentry with linespoints"), 2);
    assert_null(strstr(script, "index 2"));
}

TEST(a_bound_has_the_colour_of_its_curve_and_the_legend_its_marker)
{
    run_first_row("base=2,4 nodes=16 algorithm=transposition/recursive size=1..1000:x10 verify=never");
    const char *script = format_report(CUBE_GNUPLOT);
    expect_contains(
        script,
        "pointtype 4 pointsize 0.9 linewidth 2.5 linecolor '#d55e00' title \"base=4\", \\\n"
        "  keyentry with lines linewidth 2 dashtype (7,5) linecolor '#d55e00' title \"its lower bound\"");
    expect_contains(script, "Hollow marks: data not checked.");
    assert_null(strstr(script, "Bars are"));
}

TEST(axes_have_units_and_round_ticks)
{
    run_first_row("dimension=2 algorithm=send/routed size=3..786432:x4");
    expect_contains(format_report(CUBE_GNUPLOT), "set xlabel \"size (packets)\"");
    expect_contains(format_report(CUBE_GNUPLOT), "set xtics (\"10¹\" 10, \"10²\" 100,");
    run_first_row("dimension=1 algorithm=send/routed size=1KiB..1GiB:x2 beta=1us bandwidth=1GB/s");
    expect_contains(format_report(CUBE_GNUPLOT),
                    "set xtics (\"1 KiB\" 1024, \"32 KiB\" 32768, \"1 MiB\" 1048576,");
    expect_contains(format_report(CUBE_GNUPLOT), "set ylabel \"time (ms)\"");
}

RUN_TESTS(nullptr, CASE(curves_that_coincide_share_an_entry_of_the_legend),
          CASE(a_bound_has_the_colour_of_its_curve_and_the_legend_its_marker),
          CASE(axes_have_units_and_round_ticks), CASE(csv_escapes_a_list_with_a_leading_minus),
          CASE(a_latex_table_is_complete_and_escaped))
