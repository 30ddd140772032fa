# ESLint and the browser's driver come from npm. Building needs neither.
NODE_MODULES := tests/consumers/node_modules/.package-lock.json

$(NODE_MODULES): tests/consumers/package-lock.json
	cd $(<D) && npm ci --ignore-scripts --no-audit --no-fund

check-full check-consumers bench bench-page: $(NODE_MODULES)

.PHONY: lint-scripts check-firefox
lint: lint-scripts
lint-scripts: $(NODE_MODULES)
	@$(<D)/.bin/eslint --config tests/consumers/eslint.config.js --max-warnings 0 \
		report/html/page tests/consumers

# Its profile names it by size and mtime.
$(BUILD)/tests/bench/many_stacks: FIXTURE_FLAGS := -Wl,--build-id=none

$(patsubst %.c,$(BUILD)/%,$(wildcard tests/consumers/test_*.c)): \
	$(BUILD)/obj/tests/export/cases.o
