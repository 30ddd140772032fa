#include "report/symbols/debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "report/symbols/symbols.h"

/* The client's own limit; it prints longer IDs into a fixed buffer. */
#define MAX_BUILD_ID 64

/* Loaded on demand: with curl and its TLS libraries, it takes longer to load
 * than most reports take to run. */
static void *load_client(void *unused)
{
	(void)unused;
	return dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_LOCAL);
}

static void *client_library(void)
{
	static GOnce once = G_ONCE_INIT;

	return g_once(&once, load_client, NULL);
}

const char *symbols_debuginfod_obstacle(void)
{
	const char *servers = g_getenv("DEBUGINFOD_URLS");

	if (!servers || !*servers)
		return "DEBUGINFOD_URLS names no server";
	return client_library() ? NULL : "libdebuginfod.so.1 is not installed";
}

ElfFile *debuginfod_fetch(const char *kind, const uint8_t *build_id,
			  size_t size)
{
	if (size == 0 || size > MAX_BUILD_ID || symbols_debuginfod_obstacle())
		return NULL;

	g_autofree char *finder = g_strconcat("debuginfod_find_", kind, NULL);
	void *(*begin)(void) = dlsym(client_library(), "debuginfod_begin");
	void (*end)(void *) = dlsym(client_library(), "debuginfod_end");
	int (*find)(void *, const uint8_t *, int, char **) =
		dlsym(client_library(), finder);
	void *client = begin && end && find ? begin() : NULL;
	ElfFile *file = NULL;
	char *path = NULL;

	if (!client)
		return NULL;

	int descriptor = find(client, build_id, (int)size, &path);

	if (descriptor >= 0) {
		file = elf_file_open(path);
		close(descriptor);
		free(path);
	}
	end(client);
	return file;
}
