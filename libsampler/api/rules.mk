$(BUILD)/include/sampler.h: include/sampler.h
	$(call say,CP) cp $< $@

all: $(BUILD)/include/sampler.h
