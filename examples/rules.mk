EXAMPLE := $(BUILD)/examples/lisp
EXAMPLE_SOURCES := $(wildcard examples/lisp/*.c)

# As a user would build it: optimized, and with no link flag for sampler.
$(EXAMPLE): $(EXAMPLE_SOURCES) examples/lisp/lisp.h include/sampler.h | build-packages
	$(call say,CC) $(CC) -std=gnu11 -O2 -g -Iinclude $(C_WARNINGS) -o $@ $(EXAMPLE_SOURCES)

FIXTURES += $(EXAMPLE)
