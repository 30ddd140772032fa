// The lock, fork and thread cases all at once, for the seconds given.
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <thread>
#include <vector>

#include "tests/fixtures/work.h"

namespace
{
std::atomic<bool> stopping;
int (*throw_and_catch)();

void allocate(unsigned int seed)
{
	void *volatile blocks[64];

	for (auto &block : blocks)
		block = malloc(1 + rand_r(&seed) % (1 << rand_r(&seed) % 19));
	for (auto &block : blocks)
		free(block);
}

void load_and_unload(unsigned int)
{
	void *handle = dlopen("libsmall.so", RTLD_NOW);

	require(handle);
	reinterpret_cast<void (*)()>(dlsym(handle, "small_work"))();
	require(dlclose(handle) == 0);
}

void unwind(unsigned int)
{
	void *frames[32];

	throw_and_catch();
	require(backtrace(frames, 32) > 2);
	dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; },
			nullptr);
}

void start_thread(unsigned int seed)
{
	std::thread([seed] {
		require(throw_and_catch() == 1);
		for (unsigned int i = 0; i < seed % 64; i++)
			allocate(seed + i);
	}).join();
}

void await(pid_t child, int expected)
{
	int status = -1;

	require(waitpid(child, &status, 0) == child && status == expected << 8);
}

void start_process(unsigned int seed)
{
	char name[] = "true";
	char *arguments[] = { name, nullptr };
	pid_t child;

	if (seed % 3 == 0) {
		require(!posix_spawn(&child, "/bin/true", nullptr, nullptr,
				     arguments, environ));
	} else if ((child = fork()) == 0) {
		spin(300000);
		if (seed % 3 == 1)
			execv("/bin/true", arguments);
		_exit(seed % 3 == 1);
	}
	await(child, 0);
}

void change_signal_state(unsigned int)
{
	const timespec briefly = { 0, 1000 };
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	signal(SIGPROF, SIG_DFL);
	require(nanosleep(&briefly, nullptr) == 0);
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void keep_busy(unsigned int seed)
{
	while (!stopping) {
		// Mostly what stays in user mode, where the precise timer fires.
		for (int i = 0; i < 100; i++) {
			allocate(rand_r(&seed));
			unwind(0);
		}
		for (auto action :
		     { load_and_unload, load_and_unload, change_signal_state })
			action(0);
		if (rand_r(&seed) % 4 == 0)
			start_thread(rand_r(&seed));
		if (rand_r(&seed) % 8 == 0)
			start_process(rand_r(&seed));
	}
}
} // namespace

int main(int count, char **arguments)
{
	void *plugin = dlopen("libthrower.so", RTLD_NOW);
	std::vector<std::thread> threads;
	sigset_t children;

	// Our threads' own masks would let it wake sleepers, for the kernel to
	// restart; see the limits in libsampler(7).
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	pthread_sigmask(SIG_BLOCK, &children, nullptr);
	require(count == 2 && plugin);
	throw_and_catch =
		reinterpret_cast<int (*)()>(dlsym(plugin, "throw_and_catch"));
	for (unsigned int i = 0; i < std::thread::hardware_concurrency() + 2;
	     i++)
		threads.emplace_back(keep_busy, i);
	require(usleep(strtol(arguments[1], nullptr, 10) * 1000000) == 0);
	stopping = true;
	for (auto &thread : threads)
		thread.join();
	return 0;
}
