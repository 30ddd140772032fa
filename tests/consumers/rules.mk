$(patsubst %.c,$(BUILD)/%,$(wildcard tests/consumers/test_*.c)): $(BUILD)/obj/tests/export/cases.o

# ESLint and the browser's driver come from npm. Building needs neither.
NODE_MODULES := tests/consumers/node_modules/.package-lock.json

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

check-full check-consumers bench bench-page: $(NODE_MODULES)

.PHONY: lint-scripts check-firefox
lint: lint-scripts
lint-scripts: $(NODE_MODULES)
	@$(<D)/.bin/eslint --config tests/consumers/eslint.config.js --max-warnings 0 \
		report/html/page tests/consumers

# The Firefox Profiler needs Node 24, which this takes from conda-forge unless
# NODE24 names the folder that holds one.
NODE24 ?= $(BUILD)/node24/bin

$(BUILD)/node24/bin/node:
	micromamba create -y -q -p $(abspath $(BUILD)/node24) --override-channels \
		-c conda-forge nodejs=24

$(BUILD)/tests/consumers/check_firefox: $(addprefix $(BUILD)/obj/,tests/consumers/firefox/check.o \
		tests/consumers/agreement.o tests/export/cases.o tests/support.a report.a)
	$(LINK) $^ $(call package_libs,check) $(TOOL_LIBS)

check-firefox: $(BUILD)/tests/consumers/check_firefox all fixtures $(NODE24)/node \
		tests/consumers/firefox/node_modules/.package-lock.json
	@PATH="$(abspath $(NODE24)):$$PATH" tests/run-suites.sh $<

# Its profile names it by size and mtime.
$(BUILD)/tests/bench/many_stacks: FIXTURE_FLAGS := -Wl,--build-id=none
