# Compiled again, so that a sanitizer sees inside it.
$(BUILD)/obj/tests/ring/ring.o: libsampler/output/ring.c | build-packages
	$(COMPILE) $(CFLAGS) $(SANITIZE_FLAGS) -c -o $@ $<

$(BUILD)/tests/ring/test_ring: $(BUILD)/obj/tests/ring/ring.o
