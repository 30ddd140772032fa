# The hooks save only the low halves of the program's vector registers.
$(BUILD)/obj/libsampler/%.o: LIBRARY_CFLAGS += -mno-avx
