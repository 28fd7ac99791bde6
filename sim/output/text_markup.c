/* Escapes text for a terminal, Markdown or LaTeX. */
#include "output/text_markup.h"

#include <cubesim/report.h>

#include <string.h>

/* LaTeX's special characters, and the formula symbols that pdflatex lacks. */
static const struct {
    const char *text, *latex;
} latex_escapes[] = {
    {"\\", "\\textbackslash{}"},
    {"{", "\\{"},
    {"}", "\\}"},
    {"$", "\\$"},
    {"&", "\\&"},
    {"#", "\\#"},
    {"%", "\\%"},
    {"_", "\\_"},
    {"^", "\\textasciicircum{}"},
    {"~", "\\textasciitilde{}"},
    {"<", "\\textless{}"},
    {">", "\\textgreater{}"},
    {"|", "\\textbar{}"},
    {"`", "\\`{}"},
    {"\"", "\\texttt{\"}"},
    {"[", "{[}"},
    {"*", "{*}"},
    {"--", "-{}-{}"},
    {"α", "$\\alpha$"},
    {"β", "$\\beta$"},
    {"γ", "$\\gamma$"},
    {"μ", "$\\mu$"},
    {"µ", "$\\mu$"},
    {"Σ", "$\\Sigma$"},
    {"±", "$\\pm$"},
    {"×", "$\\times$"},
    {"·", "$\\cdot$"},
    {"≤", "$\\le$"},
    {"≥", "$\\ge$"},
    {"⌈", "$\\lceil$"},
    {"⌉", "$\\rceil$"},
    {"⌊", "$\\lfloor$"},
    {"⌋", "$\\rfloor$"},
    {"²", "$^2$"},
    {"₂", "$_2$"},
    {"√", "$\\surd$"},
    {"→", "$\\to$"},
};

/* Returns the number of bytes of `text` consumed, or 0 if it needs no escape. */
static size_t write_latex_escape(FILE *out, const char *text)
{
    for (size_t i = 0; i < CUBE_COUNT(latex_escapes); i++) {
        const char *name = latex_escapes[i].text;
        if (*text == *name && strncmp(text, name, strlen(name)) == 0) {
            fputs(latex_escapes[i].latex, out);
            return strlen(name);
        }
    }
    return 0;
}

void cube_write_text(FILE *out, const char *text, cube_markup markup)
{
    for (const char *c = text; *c; c++) {
        size_t written = markup == CUBE_LATEX_MARKUP ? write_latex_escape(out, c) : 0;
        if (written) {
            c += written - 1;
            continue;
        }
        bool inside_word =
            *c == '_' && c > text && c[-1] >= 'a' && c[1] >= 'a'; /* as in lower_bound: no emphasis */
        if (markup == CUBE_MARKDOWN_MARKUP && !inside_word && strchr("\\`*_[]<>|&~$#!", *c))
            putc('\\', out);
        putc((unsigned char)*c < ' ' || *c == 0x7F ? ' ' : *c, out);
    }
}

void cs_write_text_as(FILE *out, cs_text_role role, const char *text, cube_markup markup)
{
    static const struct {
        const char *before, *after;
    } delimiters[][CUBE_LATEX_MARKUP + 1] = {
        [CS_ROLE_TITLE] = {{"", "\n"}, {"## ", "\n\n"}, {"\\noindent\\textbf{", "}\n\n"}},
        [CS_ROLE_SUBTITLE] = {{"", "\n"}, {"### ", "\n\n"}, {"\\noindent\\textit{", "}\n\n"}},
        [CS_ROLE_LIST_ITEM] = {{"  ", "\n"}, {"- ", "\n"}, {"\\par\\noindent$\\bullet$ ", "\n"}},
    };
    fputs(delimiters[role][markup].before, out);
    cube_write_text(out, text, markup);
    fputs(delimiters[role][markup].after, out);
}

cube_markup cs_get_markup(cube_report_format format)
{
    return format == CUBE_MARKDOWN ? CUBE_MARKDOWN_MARKUP
           : format == CUBE_LATEX  ? CUBE_LATEX_MARKUP
                                   : CUBE_NO_MARKUP;
}
