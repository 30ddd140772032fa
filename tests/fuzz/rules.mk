# `make fuzz` runs libFuzzer on the reader, in a build of its own. It keeps its
# corpus, and any input that fails, in that build's folder.
FUZZ_SECONDS ?= 60
FUZZ_BUILD := $(BUILD)/fuzz

$(BUILD)/fuzzer $(BUILD)/tests/fuzz/test_mutations: TOOL_LIBS += -Wl,--wrap=elf_file_open

$(BUILD)/fuzzer: $(BUILD)/obj/tests/fuzz/exercise.o $(REPORT_ARCHIVE)
	$(LINK) -fsanitize=fuzzer $^ $(TOOL_LIBS)

.PHONY: fuzz
fuzz:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='-O1 -g' \
		SANITIZE=address,undefined,fuzzer-no-link $(FUZZ_BUILD)/fuzzer
	@mkdir -p $(FUZZ_BUILD)/corpus
	$(FUZZ_BUILD)/fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
		-malloc_limit_mb=256 -artifact_prefix=$(FUZZ_BUILD)/ \
		-max_len=8192 $(FUZZ_BUILD)/corpus tests/report/data
