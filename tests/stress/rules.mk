$(BUILD)/tests/stress/stress: FIXTURE_LIBS = -Wl,-rpath,'$$ORIGIN/../fixtures/safety'

# About twenty minutes on two cores. STRESS_SAMPLES=0 runs only the
# safety scenarios, in every mode.
.PHONY: stress
stress: all fixtures $(BUILD)/tests/stress/stress $(BUILD)/tests/safety/test_scenarios
	@BUILD=$(BUILD) tests/stress/stress.sh
