LIBRARY := $(BUILD)/lib/libsampler.so
LIBRARY_OBJECTS := $(call objects_of,$(call sources_in,libsampler) \
	$(sort $(shell find libsampler -name '*.S')))

# No fortified or stack-protected code: it would call into libc from the signal
# handler. Binding at load keeps the loader out of the handler too.
LIBRARY_CFLAGS := -fPIC -fvisibility=hidden -fno-stack-protector \
	-U_FORTIFY_SOURCE -fasynchronous-unwind-tables -fno-strict-aliasing -fno-plt
LIBRARY_LDFLAGS := -shared -Wl,-soname,libsampler.so,-z,now,-z,nodelete,-z,defs \
	-Wl,--build-id,--version-script=libsampler/exports.map

$(BUILD)/obj/libsampler/%.o: libsampler/%.c | build-packages
	$(COMPILE) $(CFLAGS) $(LIBRARY_CFLAGS) -c -o $@ $<

$(BUILD)/obj/libsampler/%.o: libsampler/%.S | build-packages
	$(COMPILE) $(CFLAGS) -c -o $@ $<

$(LIBRARY): $(LIBRARY_OBJECTS) libsampler/exports.map
	$(call say,LD) $(CC) $(CFLAGS) $(LDFLAGS) $(LIBRARY_LDFLAGS) -o $@ $(LIBRARY_OBJECTS)

all: $(LIBRARY)
