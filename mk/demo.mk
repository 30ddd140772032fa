.PHONY: demo
demo: all $(BUILD)/examples/lisp
	@echo
	$(BUILD)/bin/sampler-run -q -o $(BUILD)/lisp.samples $(BUILD)/examples/lisp
	@echo
	$(BUILD)/bin/sampler-report --limit=12 $(BUILD)/lisp.samples
	@echo
	$(BUILD)/bin/sampler-report --buckets $(BUILD)/lisp.samples
	@echo
	$(BUILD)/bin/sampler-report $(BUILD)/lisp.samples -o $(BUILD)/lisp.html
	@echo "Open $(BUILD)/lisp.html for the flame graph."
