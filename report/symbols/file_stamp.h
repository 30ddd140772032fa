/* What shows whether a file has changed. */
#ifndef REPORT_SYMBOLS_FILE_STAMP_H
#define REPORT_SYMBOLS_FILE_STAMP_H

#include <sys/stat.h>

#include "report/base/units.h"
#include "report/symbols/symbols.h"

/* Larger source files are not read. */
#define SOURCE_MAX_SIZE (256 << 20)

static inline uint64_t file_mtime_ns(const struct stat *status)
{
	return status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec;
}

/* MD5, because that is what compilers put in DWARF 5. */
static inline void source_digest(const char *text, size_t size,
				 uint8_t digest[SOURCE_DIGEST_SIZE])
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
	gsize digest_size = SOURCE_DIGEST_SIZE;

	g_checksum_update(checksum, (const guchar *)text, size);
	g_checksum_get_digest(checksum, digest, &digest_size);
}

#endif
