# Everything but main() is an archive, which the test suites link too.
REPORT_OBJECTS := $(call objects_of,$(filter-out report/main.c,$(call sources_in,report)))
REPORT_ARCHIVE := $(BUILD)/obj/report.a

$(REPORT_ARCHIVE): $(REPORT_OBJECTS)
	$(call say,AR) rm -f $@; $(AR) qcs $@ $^

$(BUILD)/bin/sampler-report: $(BUILD)/obj/report/main.o $(REPORT_ARCHIVE)
	$(LINK) $^ $(TOOL_LIBS)

all: $(BUILD)/bin/sampler-report
