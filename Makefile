# A wrapper around meson: each target installs its missing dependencies, builds, and runs.
BUILD ?= build

.PHONY: run all test results bench install clean

run: all
	@$(BUILD)/cubesim table --format table

all:
	@scripts/install-dependencies build
	@test -f $(BUILD)/build.ninja || meson setup $(BUILD) $(MESON_OPTIONS)
	@meson compile -C $(BUILD)

# Reconfigures, so that meson sees the packages that have just been installed.
# Timeouts are disabled, so that no result depends on the speed or load of the machine.
test:
	@scripts/install-dependencies build test
	@meson setup $$(test -f $(BUILD)/build.ninja && echo --reconfigure) $(BUILD) \
	    -Dtests=enabled -Dmpi=enabled -Dtools=enabled $(MESON_OPTIONS)
	@meson test -C $(BUILD) --print-errorlogs --timeout-multiplier 0

results: all
	@scripts/install-dependencies figures
	@scripts/results $(BUILD)/cubesim

bench: all
	@scripts/install-dependencies bench
	@bench/run.py --build $(BUILD) $(BENCH_OPTIONS)

install: all
	meson install -C $(BUILD)

clean:
	rm -rf $(BUILD)
