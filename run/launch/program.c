#include "run/launch/program.h"

#include <elf.h>
#include <errno.h>
#include <gelf.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "libsampler/arch/arch.h"

/* The kernel's limit on scripts that name other scripts. */
#define MAX_INTERPRETERS 4
#define MAX_SCRIPT_LINE 256

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

char *program_find(const char *name)
{
	char *found = g_find_program_in_path(name);
	g_auto(GStrv) folders =
		g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", 0);
	gboolean exists = strchr(name, '/') && access(name, F_OK) == 0;

	for (char **folder = folders; !strchr(name, '/') && *folder; folder++) {
		g_autofree char *path = g_build_filename(*folder, name, NULL);

		exists |= g_file_test(path, G_FILE_TEST_IS_REGULAR);
	}
	errno = exists ? EACCES : ENOENT;
	return found;
}

static Elf *open_elf(GMappedFile *file)
{
	elf_version(EV_CURRENT);
	return elf_memory(g_mapped_file_get_contents(file),
			  g_mapped_file_get_length(file));
}

/* The segment's contents, or NULL. */
static Elf_Data *find_segment(Elf *elf, uint32_t type, Elf_Type contents)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == type)
			return elf_getdata_rawchunk(elf,
						    (int64_t)segment.p_offset,
						    segment.p_filesz, contents);
	return NULL;
}

/* The loader itself names no loader, yet it honours LD_PRELOAD. */
static gboolean has_soname(Elf *elf)
{
	Elf_Data *dynamic = find_segment(elf, PT_DYNAMIC, ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(dynamic, i, &entry); i++)
		if (entry.d_tag == DT_SONAME)
			return TRUE;
	return FALSE;
}

static const char *obstacle_in_elf(Elf *elf)
{
	Elf_Data *loader = find_segment(elf, PT_INTERP, ELF_T_BYTE);
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return NULL;
	if (gelf_getclass(elf) == ELFCLASS32)
		return "is a 32-bit program, and the library is 64-bit; build it without -m32";
	if (header.e_machine != ARCH_ELF_MACHINE)
		return "is for another kind of processor";
	if (!loader && !has_soname(elf))
		return "is statically linked, so no library can be loaded into it; link it without -static";
	if (loader && memmem(loader->d_buf, loader->d_size, "musl", 4))
		return "uses musl, and the library needs glibc";
	return NULL;
}

static gboolean gains_privileges(const char *path)
{
	struct statvfs disk;
	struct stat status;

	if (stat(path, &status) != 0 ||
	    prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ||
	    (statvfs(path, &disk) == 0 && disk.f_flag & ST_NOSUID))
		return FALSE;
	return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
	       (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
	       (getuid() != 0 &&
		getxattr(path, "security.capability", NULL, 0) > 0);
}

static char *interpreter_of(const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
	size_t size = file ? g_mapped_file_get_length(file) : 0;
	g_autofree char *line =
		g_strndup(size ? g_mapped_file_get_contents(file) : "",
			  MIN(size, MAX_SCRIPT_LINE));

	if (!g_str_has_prefix(line, "#!"))
		return NULL;

	const char *name = g_strchug(line + 2);

	return g_strndup(name, strcspn(name, " \t\n"));
}

char *program_find_obstacle(const char *path)
{
	g_autofree char *program = g_strdup(path);

	for (int depth = 0; depth < MAX_INTERPRETERS; depth++) {
		char *interpreter = interpreter_of(program);

		if (!interpreter)
			break;
		g_free(program);
		program = interpreter;
	}

	g_autoptr(GMappedFile) file = g_mapped_file_new(program, FALSE, NULL);
	g_autoptr(Elf) elf = file ? open_elf(file) : NULL;
	const char *obstacle = obstacle_in_elf(elf);

	if (!obstacle && gains_privileges(program))
		obstacle =
			"is setuid, setgid or has file capabilities, so the loader ignores LD_PRELOAD; profile a plain copy of it";
	return obstacle ? g_strdup_printf("%s %s", program, obstacle) : NULL;
}

gboolean program_links_address_sanitizer(const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
	g_autoptr(Elf) elf = file ? open_elf(file) : NULL;
	GElf_Shdr header;
	GElf_Dyn entry;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    header.sh_type != SHT_DYNAMIC)
			continue;
		for (int i = 0;
		     gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
			const char *name = elf_strptr(elf, header.sh_link,
						      entry.d_un.d_val);

			if (entry.d_tag == DT_NEEDED && name &&
			    (strstr(name, "libasan.") ||
			     strstr(name, "libclang_rt.asan")))
				return TRUE;
		}
	}
	return FALSE;
}
