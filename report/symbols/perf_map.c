#include "report/symbols/perf_map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "report/symbols/file_stamp.h"

/* File times come from a coarse clock, which lags by up to a tick. */
#define CLOCK_LAG_NS (NS_PER_SECOND / 50)
/* A runtime's exit handlers may write the map after our last record. */
#define EXIT_NS (5 * NS_PER_SECOND)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Anyone can write to /tmp, and pids are reused. */
static bool is_from_process(const struct stat *map,
			    const SymbolProcess *process)
{
	uint64_t written = file_mtime_ns(map);

	return S_ISREG(map->st_mode) && map->st_uid == geteuid() &&
	       written + CLOCK_LAG_NS >= process->start_ns &&
	       (!process->end_ns || written <= process->end_ns + EXIT_NS);
}

/* Lines are "START SIZE NAME". Memory is reused, so the last entry holds. */
static void read_names(FILE *map, Addresses addresses, GStringChunk *strings,
		       const char **names)
{
	g_autofree char *line = NULL;
	size_t room = 0;
	ssize_t length;

	/* A last line with no ending is still being written. */
	while ((length = getline(&line, &room, map)) > 0 &&
	       line[length - 1] == '\n') {
		char *rest;
		uint64_t start = g_ascii_strtoull(line, &rest, 16);
		uint64_t size = g_ascii_strtoull(rest, &rest, 16);
		const char *name = NULL;

		if (!g_ascii_isspace(*rest) || !*g_strstrip(rest))
			continue;
		for (size_t i = addresses_from(addresses, start);
		     i < addresses.count && addresses.at[i] - start < size;
		     i++) {
			name = name ?: g_string_chunk_insert(strings, rest);
			names[i] = name;
		}
	}
}

static SymbolStatus read_map(const SymbolProcess *process, Addresses addresses,
			     GStringChunk *strings, const char **names)
{
	if (process->host && *process->host &&
	    strcmp(process->host, g_get_host_name()) != 0)
		return SYMBOLS_NO_SYMBOLS;

	g_autofree char *path =
		g_strdup_printf("/tmp/perf-%" PRIu64 ".map", process->pid);
	int descriptor =
		open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	g_autoptr(FILE) map = descriptor < 0 ? NULL : fdopen(descriptor, "r");
	struct stat status;

	if (!map || fstat(descriptor, &status) != 0)
		return SYMBOLS_NO_SYMBOLS;
	if (!is_from_process(&status, process))
		return SYMBOLS_MISMATCH;
	read_names(map, addresses, strings, names);
	return SYMBOLS_OK;
}

SymbolStatus perf_map_resolve(SymbolModule *module, Addresses addresses,
			      const SymbolFrame **frames)
{
	g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
	g_autofree const char **names = g_new0(const char *, addresses.count);
	SymbolStatus status =
		read_map(&module->process, addresses, strings, names);

	for (size_t i = 0; i < addresses.count; i++) {
		const char *name = names[i] ?: "[unknown]";
		SymbolFunction function = {
			.name = name,
			.short_name = name,
			.linkage_name = name,
			.named = names[i],
			.identity = identity_add(0, names[i]),
		};
		SymbolFrame frame = { .function = module_function(
					      module, &function, false) };

		frames[i] = module_frame(module, &frame);
	}
	return status;
}
