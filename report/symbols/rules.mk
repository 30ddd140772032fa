# Debug files are compressed, and zlib takes three times as long to expand them.
TOOL_PACKAGES += libdeflate libzstd
