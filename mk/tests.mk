# tests/AREA/test_NAME.c is a Check suite; the folder's other C files are linked
# into each of its suites. `make check-AREA` runs one folder.
# tests/fixtures/**/NAME.c or .cpp is a program to profile. Files named lib*
# become shared objects. A rules.mk can set FIXTURE_FLAGS or FIXTURE_LIBS for
# one, add to FIXTURES, or name sources that it builds itself in OWN_FIXTURES.

SUITE_SOURCES := $(sort $(wildcard tests/*/test_*.c))
AREAS := $(sort $(patsubst tests/%/,%,$(dir $(SUITE_SOURCES))))
# These need large programs, which only `make setup-full` installs.
HEAVY_AREAS := consumers languages programs
suites_of = $(patsubst %.c,$(BUILD)/%,$(foreach area,$(1),$(wildcard tests/$(area)/test_*.c)))
helpers_of = $(call objects_of,$(filter-out $(SUITE_SOURCES),$(wildcard tests/$(1)/*.c)))

SUPPORT_ARCHIVE := $(BUILD)/obj/tests/support.a
$(SUPPORT_ARCHIVE): $(call helpers_of,support)
	$(call say,AR) rm -f $@; $(AR) qcs $@ $^

$(call objects_of,$(SUITE_SOURCES)) $(call helpers_of,*): | test-packages

$(foreach area,$(AREAS),$(eval $(call suites_of,$(area)): $(call helpers_of,$(area))))

$(call suites_of,$(AREAS)): $(BUILD)/%: $(BUILD)/obj/%.o $(SUPPORT_ARCHIVE) $(REPORT_ARCHIVE)
	$(LINK) $(filter %.o,$^) $(filter %.a,$^) $(call package_libs,check) $(TOOL_LIBS)

FIXTURE_SOURCES := $(filter-out $(OWN_FIXTURES),$(sort \
	$(shell find tests/fixtures -name '*.c' -o -name '*.cpp' 2>/dev/null)))
fixture_of = $(BUILD)/$(basename $(1))$(if $(filter lib%,$(notdir $(1))),.so)
FIXTURES += $(foreach source,$(FIXTURE_SOURCES),$(call fixture_of,$(source)))

# Fixtures ignore CFLAGS: the tests rely on how they are compiled.
FIXTURE_BASE := -O2 -g -fomit-frame-pointer -pthread $(BASE_CPPFLAGS) -MMD -MP
FIXTURE_CC = $(call say,CC) $(CC) -std=gnu11 $(FIXTURE_BASE) $(C_WARNINGS) $(FIXTURE_FLAGS)
FIXTURE_CXX = $(call say,CXX) $(CXX) -std=gnu++17 $(FIXTURE_BASE) $(WARNINGS) $(FIXTURE_FLAGS)

$(BUILD)/tests/%: tests/%.c | build-packages
	$(FIXTURE_CC) -o $@ $< $(FIXTURE_LIBS)
$(BUILD)/tests/%: tests/%.cpp | build-packages
	$(FIXTURE_CXX) -o $@ $< $(FIXTURE_LIBS)
$(BUILD)/tests/%.so: tests/%.c | build-packages
	$(FIXTURE_CC) -shared -fPIC -o $@ $< $(FIXTURE_LIBS)
$(BUILD)/tests/%.so: tests/%.cpp | build-packages
	$(FIXTURE_CXX) -shared -fPIC -o $@ $< $(FIXTURE_LIBS)

.PHONY: check check-full fixtures suites $(AREAS:%=check-%)
fixtures: $(FIXTURES)
suites: $(call suites_of,$(AREAS))

run_suites = @tests/run-suites.sh $(call suites_of,$(1))
QUICK_AREAS := $(filter-out $(HEAVY_AREAS),$(AREAS))

check: all fixtures $(call suites_of,$(QUICK_AREAS))
	$(call run_suites,$(QUICK_AREAS))

check-full: all fixtures $(call suites_of,$(filter $(HEAVY_AREAS),$(AREAS)))
	$(call run_suites,$(HEAVY_AREAS))

$(foreach area,$(AREAS),$(eval check-$(area): $(call suites_of,$(area))))
$(AREAS:%=check-%): check-%: all fixtures
	$(call run_suites,$*)

# tests/bench/NAME.sh is a benchmark; `make bench-NAME` runs one.
# tests/bench/*.c are their programs, built as fixtures are.

BENCHES := $(filter-out common peers,$(basename $(notdir $(wildcard tests/bench/*.sh))))
BENCH_PROGRAMS += $(foreach source,$(filter-out $(OWN_FIXTURES), \
	$(wildcard tests/bench/*.c)),$(call fixture_of,$(source)))

.PHONY: bench $(BENCHES:%=bench-%)

# One at a time, whatever -j says, so that they do not disturb each other.
bench: all fixtures $(BENCH_PROGRAMS)
	@status=0; for name in $(sort $(BENCHES)); do \
		BUILD=$(BUILD) tests/bench/$$name.sh || status=1; \
	done; exit $$status

$(BENCHES:%=bench-%): bench-%: all fixtures $(BENCH_PROGRAMS)
	@BUILD=$(BUILD) tests/bench/$*.sh
