# Runs clang-tidy on each C file that has changed, or whose headers have, since it last passed.
# scripts/lint calls it with BUILD, the folder that holds compile_commands.json.

STAMPS := $(patsubst %,$(BUILD)/tidy/%.passed,$(filter %.c,$(shell scripts/sources c)))

.PHONY: all
all: $(STAMPS)

# The stamp bears the time of the start, so that an edit made meanwhile is checked next time.
$(BUILD)/tidy/%.passed: % .clang-tidy CMakeLists.txt tests/CMakeLists.txt
	mkdir -p $(@D)
	touch $@.started
	$(CC) -MM -MP -MT $@ -MF $@.d -Isrc -Itests $<
	clang-tidy-14 -p $(BUILD) --quiet --extra-arg=-fno-caret-diagnostics $<
	mv $@.started $@

-include $(STAMPS:=.d)
