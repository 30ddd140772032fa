CC_OBJECTS := $(call objects_of,$(call sources_in,run/cc run/common))

$(BUILD)/bin/sampler-cc: $(CC_OBJECTS)
	$(LINK) $^ $(TOOL_LIBS)

# Compilers look for their assembler by this name.
$(BUILD)/lib/sampler/as: | $(BUILD)/bin/sampler-cc
	$(call say,LN) ln -sf ../../bin/sampler-cc $@

all: $(BUILD)/bin/sampler-cc $(BUILD)/lib/sampler/as
