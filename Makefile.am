AM_CPPFLAGS = -I$(srcdir)/src $(READ_CFLAGS) $(DRAW_CFLAGS)
AM_CFLAGS = -std=c17 -pthread $(STRICT_CFLAGS)
ARFLAGS = cr

bin_PROGRAMS = tracepeak
# Everything below the charts, which the unit tests, the fuzzer and the Arm build link without PLplot.
noinst_LIBRARIES = libread.a libchart.a

libread_a_SOURCES = \
	src/analysis/blocks.c src/analysis/blocks.h src/analysis/compare.c src/analysis/compare.h \
	src/analysis/curves.c src/analysis/curves.h src/analysis/explain.c src/analysis/explain.h \
	src/analysis/layers.c src/analysis/layers.h src/analysis/levels.c src/analysis/levels.h \
	src/analysis/owners.c src/analysis/owners.h src/analysis/rules.c src/analysis/rules.h \
	src/analysis/series.c src/analysis/series.h src/analysis/stacks.c src/analysis/stacks.h \
	src/analysis/steps.c src/analysis/steps.h src/analysis/summary.c src/analysis/summary.h \
	src/analysis/timing.c src/analysis/timing.h src/analysis/timing_log.c \
	src/analysis/timing_trace.c src/analysis/wall.c src/analysis/wall.h src/analysis/window.c \
	src/analysis/window.h src/base/alloc.c src/base/alloc.h src/base/buffer.c src/base/buffer.h \
	src/base/decimal.c src/base/decimal.h src/base/deflate.c src/base/deflate.h src/base/error.c \
	src/base/error.h src/base/files.c src/base/files.h src/base/map.c src/base/map.h \
	src/base/names.c src/base/names.h src/base/outfile.c src/base/outfile.h src/base/text.c \
	src/base/text.h src/base/threads.c src/base/threads.h src/base/units.c src/base/units.h \
	src/input/folder.c src/input/folder.h src/input/gzip.c src/input/labels.c src/input/labels.h \
	src/input/prefetch.c src/input/recode.c src/input/runs.c src/input/runs.h src/input/small_file.c \
	src/input/small_file.h src/input/source.c src/input/source.h src/input/stream.c \
	src/input/stream.h src/input/tape.c src/input/tape.h src/input/zstd.c src/report/exact.c \
	src/report/exact.h src/report/export.c src/report/export.h src/report/page.c src/report/page.h \
	src/report/table.c src/report/table.h src/store/cursor.c src/store/record.c src/store/record.h \
	src/store/store.c src/store/store.h src/trace/batch.c src/trace/batch.h src/trace/damage.c \
	src/trace/document.c src/trace/document.h src/trace/events.c src/trace/events.h \
	src/trace/excerpt.c src/trace/excerpt.h src/trace/fields.c src/trace/fields.h src/trace/header.c \
	src/trace/header.h src/trace/log_lines.c src/trace/logs.c src/trace/logs.h src/trace/ranges.c \
	src/trace/resync.c src/trace/resync.h src/trace/salvage.c src/trace/salvage.h src/trace/saved.c \
	src/trace/saved.h src/trace/sax.c src/trace/sax.h src/trace/scan.c src/trace/scan.h \
	src/trace/scan_avx2.c src/trace/scan_fields.h src/trace/scan_kernel.h src/trace/scan_memo.h \
	src/trace/scan_neon.c src/trace/scan_portable.c src/trace/scan_shifts.h src/trace/sniff.c \
	src/trace/sniff.h src/trace/tally.c src/trace/tally.h src/trace/trace.c src/trace/trace.h \
	src/trace/view.c src/trace/view.h
libchart_a_SOURCES = \
	src/chart/canvas.c src/chart/canvas.h src/chart/picture.h src/chart/plotting.c \
	src/chart/plotting.h src/chart/ranking.c src/chart/ranking.h src/chart/style.c src/chart/style.h \
	src/chart/surface.c src/chart/surface.h src/chart/timeline.c src/chart/timeline.h
tracepeak_SOURCES = \
	src/cli/command.h src/cli/compare.c src/cli/devices.h src/cli/explain.c src/cli/explained.c \
	src/cli/explained.h src/cli/export.c src/cli/figure.c src/cli/figure.h src/cli/group.c \
	src/cli/group.h src/cli/help.c src/cli/job.c src/cli/job.h src/cli/main.c src/cli/options.c \
	src/cli/options.h src/cli/owner_rows.c src/cli/owner_rows.h src/cli/parcel.c src/cli/parcel.h \
	src/cli/parse.c src/cli/plot.c src/cli/session.c src/cli/session.h src/cli/sides.c \
	src/cli/sides.h src/cli/steps.c src/cli/summary.c src/cli/terminal.c src/cli/terminal.h \
	src/cli/time.c src/cli/time.h src/cli/time_beside.c src/cli/time_charts.c src/cli/time_tables.c \
	src/cli/workers.c src/cli/workers.h
tracepeak_LDADD = libchart.a libread.a $(READ_LIBS) $(DRAW_LIBS)

man1_MANS = tracepeak.1
CLEANFILES = tracepeak.1 fuzz-readers unit-neon
tracepeak.1: tracepeak$(EXEEXT) $(srcdir)/build-aux/make-manual
	$(AM_V_GEN)AWK='$(AWK)' $(srcdir)/build-aux/make-manual ./tracepeak$(EXEEXT) > $@.new && mv $@.new $@

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = build-aux/completion/tracepeak
dist_doc_DATA = README.md LICENSE

EXTRA_DIST = .clang-format .clang-tidy .flake8 CONTRIBUTING.md bootstrap environment.yml docs output/README.md \
	traces build-aux/check-includes build-aux/fetch-arm-libraries build-aux/make-manual \
	build-aux/run_docs.py \
	tests/bench tests/cli tests/fixtures tests/fuzz tests/run-cli

# Tests

check_PROGRAMS = tests/unit/run
tests_unit_run_SOURCES = \
	tests/unit/digest.c tests/unit/digest.h tests/unit/generate.c tests/unit/generate.h \
	tests/unit/main.c tests/unit/suite.h tests/unit/test_base.c tests/unit/test_property.c \
	tests/unit/test_scanner.c tests/unit/test_store.c
tests_unit_run_CFLAGS = -std=c17 -pthread -Wall $(CMOCKA_CFLAGS)
tests_unit_run_LDADD = libread.a $(READ_LIBS) $(CMOCKA_LIBS)
TESTS = tests/unit/run tests/run-cli
TESTS_ENVIRONMENT = TRACEPEAK_BUILD='$(abs_builddir)'

# Tools for developers; CONTRIBUTING.md says what each needs.

in_source = $(patsubst %,$(srcdir)/%,$(filter %.c,$(1)))
FUZZ_SECONDS = 1200
NEON_CC = aarch64-linux-gnu-gcc
arm_lib_path = arm/usr/lib/aarch64-linux-gnu
PYTHON = python3

fuzz-readers: $(libread_a_SOURCES) tests/fuzz/readers.c tests/unit/digest.c
	clang -std=c17 -D_GNU_SOURCE -I$(srcdir)/src -O1 -g -fsanitize=fuzzer,address,undefined \
	    -fno-sanitize-recover=all $(READ_CFLAGS) $(call in_source,$(libread_a_SOURCES) \
	    tests/fuzz/readers.c tests/unit/digest.c) $(READ_LIBS) -lm -o $@

fuzz: fuzz-readers
	$(MKDIR_P) fuzz-corpus
	./fuzz-readers fuzz-corpus $(srcdir)/tests/fuzz/seeds -dict=$(srcdir)/tests/fuzz/json.dict \
	    -max_len=2000 -max_total_time=$(FUZZ_SECONDS)

arm/usr:
	$(srcdir)/build-aux/fetch-arm-libraries arm

unit-neon: arm/usr $(libread_a_SOURCES) $(tests_unit_run_SOURCES)
	$(NEON_CC) -std=c17 -D_GNU_SOURCE -I$(srcdir)/src -O2 -pthread -Iarm/usr/include -L$(arm_lib_path) \
	    $(call in_source,$(libread_a_SOURCES) $(tests_unit_run_SOURCES)) \
	    -lyajl -lisal -lzstd -lcmocka -lm -o $@

check-neon: unit-neon
	qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$(arm_lib_path) ./unit-neon

coverage:
	$(MKDIR_P) coverage-build
	cd coverage-build && $(abs_srcdir)/configure -q CFLAGS='-O0 --coverage -fprofile-update=atomic'
	find coverage-build -name '*.gcda' -delete
	$(MAKE) -C coverage-build check
	gcovr --root $(abs_srcdir) --filter '$(realpath $(srcdir))/src/' --fail-under-line 90 coverage-build

bench: tracepeak$(EXEEXT)
	$(PYTHON) -B $(srcdir)/tests/bench/bench.py ./tracepeak$(EXEEXT) $(BENCH_FLAGS)

manual: tracepeak$(EXEEXT)
	$(PYTHON) -B $(srcdir)/build-aux/run_docs.py --update ./tracepeak$(EXEEXT)

.PHONY: fuzz check-neon coverage bench manual
