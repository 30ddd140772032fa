#include "tests/export/cases.h"

#include "tests/support/folded.h"

/* 100 ms in all: direct and mutual recursion, an inlined frame, a library, a
 * cut stack, two processes, labels, counts and unsampled time. */
static const char profile[] =
	"main@/src/app.c:10;parse@/src/app.c:20 10\n"
	"main@/src/app.c:11;walk@/src/app.c:30;walk@/src/app.c:30;walk@/src/app.c:31 20\n"
	"main@/src/app.c:11;walk@/src/app.c:32;visit@/src/app.c:40;walk@/src/app.c:31 5\n"
	"{zones=frame/draw bucket=GC} main@/src/app.c:12;draw@/src/app.c:50;blend@/src/app.h:3_[i] 15\n"
	"{thread=worker zones=frame} work@/src/app.c:60;libm.so!sin 25\n"
	"{thread=worker end=1} visit@/src/app.c:41 4\n"
	"{pid=200} main@/src/app.c:10;parse@/src/app.c:21 13\n"
	"{kind=bytes} main@/src/app.c:10;parse@/src/app.c:22 7\n"
	"{kind=bytes thread=worker} work@/src/app.c:61 2\n"
	"{calls} main@/src/app.c:10;parse@/src/app.c:20 1234\n"
	"[unsampled] 6\n";

const Case cases[] = {
	{ "", "", 100e6, false },
	{ "", "--focus=visit", 9e6, false },
	{ "", "--ignore=walk", 75e6, false },
	{ "", "--thread=worker", 29e6, false },
	{ "", "--pid=200", 13e6, false },
	{ "", "--zone=frame", 40e6, false },
	{ "", "--bucket=GC", 15e6, false },
	{ "", "--time=12.5ms-32.5ms", 20e6, false },
	{ "", "--own-code", 100e6, false },
	{ "", "--no-inline", 100e6, false },
	{ "", "--metric=bytes", 9000, true },
	{ "{clock=wall kind=blocked} ", "", 100e6, false },
};
const int case_count = G_N_ELEMENTS(cases);

void case_record(const Case *chosen)
{
	g_autofree char *folded = g_strconcat(
		chosen->labels, "main@/src/app.c:9;rest@/src/app.c:70 2\n",
		profile, NULL);

	samples_from_folded("case.samples", folded);
}

const char *const awkward_names[] = {
	"</script><script>alert`1`</script>",
	"<img src=x onerror=alert`2`>",
	"a&b \"quoted\" 'too' ]]> \\",
	"Map<int, long>::operator[]",
	"fn=calls=0",
	"caf\u00e9 \u65e5\u672c",
	NULL,
};

void awkward_record(void)
{
	g_autoptr(GString) folded = g_string_new(NULL);

	for (const char *const *name = awkward_names; *name; name++)
		g_string_append_printf(
			folded,
			"{thread=</script> zones=<b> bucket=\"&} main;%s@/src/</script>.c:1 1\n",
			*name);
	g_string_append(folded,
			"main;not\xff\xfeUTF-8\r\x1b[0m\xef\xbf\xbf 1\n");
	samples_from_folded("awkward.samples", folded->str);
}
