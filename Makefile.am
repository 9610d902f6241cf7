AM_CPPFLAGS = -I$(srcdir)/src $(READ_CFLAGS) $(DRAW_CFLAGS)
AM_CFLAGS = -std=c17 -pthread $(STRICT_CFLAGS)
# With q, files of one name in two folders do not replace each other.
ARFLAGS = cq

bin_PROGRAMS = tracepeak
# libcore is all that needs no drawing library; the unit tests, the fuzzer and the Arm build link it.
noinst_LIBRARIES = libcore.a libchart.a

tracepeak_LDADD = libchart.a libcore.a $(READ_LIBS) $(DRAW_LIBS)

man1_MANS = tracepeak.1
CLEANFILES = page-assets.c tracepeak.1 fuzz-readers fuzz-snapshot-reader unit-neon
tracepeak.1: tracepeak$(EXEEXT) $(srcdir)/build-aux/make-manual
	$(AM_V_GEN)AWK='$(AWK)' $(srcdir)/build-aux/make-manual ./tracepeak$(EXEEXT) > $@.new && mv $@.new $@

# The page's script is these modules joined. Each comes after those that it imports.
page_scripts = \
	src/page/script/format.js \
	src/page/script/series.js \
	src/page/script/view.js \
	src/page/script/axes.js \
	src/page/script/curves.js \
	src/page/script/charts.js \
	src/page/script/commands.js \
	src/page/script/rows.js \
	src/page/script/details.js \
	src/page/script/pointer.js \
	src/page/script/controls.js \
	src/page/script/main.js

nodist_tracepeak_SOURCES = page-assets.c
page-assets.c: build-aux/embed src/page/page.css $(page_scripts) Makefile
	$(AM_V_GEN)(cd $(srcdir) && echo '#include "page/assets.h"' && \
	    build-aux/embed assets_style src/page/page.css && \
	    build-aux/embed assets_script $(page_scripts)) > $@.new && mv $@.new $@

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = build-aux/completion/tracepeak
dist_doc_DATA = README.md NEWS LICENSE

EXTRA_DIST = .clang-format .clang-tidy .flake8 CONTRIBUTING.md bootstrap environment.yml docs output/README.md \
	traces build-aux/check-includes build-aux/fetch-arm-libraries build-aux/make-manual \
	build-aux/check-macos build-aux/make-deb build-aux/debian build-aux/conda \
	build-aux/run_docs.py build-aux/embed src/page/page.css src/page/script \
	tests/bench tests/cli tests/fixtures tests/fuzz tests/page tests/run-cli

dist-hook:
	rm -rf $(distdir)/tests/page/node_modules

# Tests

check_PROGRAMS = tests/unit/run
tests_unit_run_CFLAGS = -std=c17 -pthread -Wall -I$(srcdir)/tests $(CMOCKA_CFLAGS)
tests_unit_run_LDADD = libcore.a $(READ_LIBS) $(CMOCKA_LIBS)
TESTS = tests/unit/run tests/run-cli
TESTS_ENVIRONMENT = TRACEPEAK_BUILD='$(abs_builddir)'

# Tools for developers; CONTRIBUTING.md says what each needs.

in_source = $(patsubst %,$(srcdir)/%,$(filter %.c,$(1)))
FUZZ_SECONDS = 1200
NEON_CC = aarch64-linux-gnu-gcc
arm_lib_path = arm/usr/lib/aarch64-linux-gnu
PYTHON = python3

build_fuzzer = clang -std=c17 -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/tests -O1 -g \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $(READ_CFLAGS) \
	$(call in_source,$(libcore_a_SOURCES) $(1) tests/unit/read/digest.c) $(READ_LIBS) -lm -o $@

fuzz-readers: $(libcore_a_SOURCES) tests/fuzz/readers.c tests/unit/read/digest.c
	$(call build_fuzzer,tests/fuzz/readers.c)

fuzz: fuzz-readers
	$(MKDIR_P) fuzz-corpus
	./fuzz-readers fuzz-corpus $(srcdir)/tests/fuzz/seeds -dict=$(srcdir)/tests/fuzz/json.dict \
	    -max_len=2000 -max_total_time=$(FUZZ_SECONDS)

fuzz-snapshot-reader: $(libcore_a_SOURCES) tests/fuzz/snapshots.c tests/unit/read/digest.c
	$(call build_fuzzer,tests/fuzz/snapshots.c)

fuzz-snapshots: fuzz-snapshot-reader
	$(MKDIR_P) fuzz-snapshot-corpus
	./fuzz-snapshot-reader fuzz-snapshot-corpus $(srcdir)/tests/fuzz/snapshot-seeds \
	    -dict=$(srcdir)/tests/fuzz/snapshot.dict -max_len=4000 -timeout=10 -max_total_time=$(FUZZ_SECONDS)

arm/usr:
	$(srcdir)/build-aux/fetch-arm-libraries arm

unit-neon: arm/usr $(libcore_a_SOURCES) $(tests_unit_run_SOURCES)
	$(NEON_CC) -std=c17 -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/tests -O2 -pthread \
	    -Iarm/usr/include -Iarm/usr/include/glib-2.0 -I$(arm_lib_path)/glib-2.0/include \
	    -L$(arm_lib_path) -Wl,-rpath-link,$(arm_lib_path) \
	    $(call in_source,$(libcore_a_SOURCES) $(tests_unit_run_SOURCES)) \
	    -lyajl -lisal -lzstd -lglib-2.0 -lcmocka -lm -o $@

check-neon: unit-neon
	qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$(arm_lib_path) \
	    -E GCONV_PATH=$(abs_builddir)/$(arm_lib_path)/gconv ./unit-neon

coverage:
	$(MKDIR_P) coverage-build
	cd coverage-build && $(abs_srcdir)/configure -q CFLAGS='-O0 --coverage -fprofile-update=atomic'
	find coverage-build -name '*.gcda' -delete
	$(MAKE) -C coverage-build check TESTS=tests/unit/run
	gcovr --root $(abs_srcdir) --filter '$(realpath $(srcdir))/src/analysis/' --fail-under-line 85 coverage-build
	$(MAKE) -C coverage-build check TESTS=tests/run-cli
	gcovr --root $(abs_srcdir) --filter '$(realpath $(srcdir))/src/' --fail-under-line 90 coverage-build

check-page: tracepeak$(EXEEXT)
	TRACEPEAK_BUILD='$(abs_builddir)' $(srcdir)/tests/page/run

bench: tracepeak$(EXEEXT)
	$(PYTHON) -B $(srcdir)/tests/bench/bench.py ./tracepeak$(EXEEXT) $(BENCH_FLAGS)

deb: dist
	$(srcdir)/build-aux/make-deb $(distdir).tar.gz $(VERSION)

# rattler-build would take a tarball that it has seen for the same, whatever it holds now.
conda: dist
	rm -rf conda
	TRACEPEAK_TARBALL='$(abs_builddir)/$(distdir).tar.gz' TRACEPEAK_VERSION=$(VERSION) \
	    rattler-build build --recipe $(srcdir)/build-aux/conda --channel conda-forge --output-dir conda
	rm -rf conda/src_cache conda/bld conda/test

check-macos:
	$(srcdir)/build-aux/check-macos -std=c17 $(DEFS) $(STRICT_CFLAGS) -Werror \
	    $(patsubst -I%,-isystem %,$(READ_CFLAGS) $(DRAW_CFLAGS))

manual: tracepeak$(EXEEXT)
	$(PYTHON) -B $(srcdir)/build-aux/run_docs.py --update ./tracepeak$(EXEEXT)

.PHONY: fuzz fuzz-snapshots check-macos check-neon check-page coverage bench deb conda manual

# Sources: a list for each folder, in the order of the layers

libcore_a_SOURCES =
libchart_a_SOURCES =
tracepeak_SOURCES =
tests_unit_run_SOURCES =

libcore_a_SOURCES += \
	src/base/alloc.c \
	src/base/alloc.h \
	src/base/buffer.c \
	src/base/buffer.h \
	src/base/decimal.c \
	src/base/decimal.h \
	src/base/decimal_word.h \
	src/base/error.c \
	src/base/error.h \
	src/base/finding.c \
	src/base/finding.h \
	src/base/map.c \
	src/base/map.h \
	src/base/names.c \
	src/base/names.h \
	src/base/order.h \
	src/base/privacy.c \
	src/base/privacy.h \
	src/base/short_list.c \
	src/base/short_list.h \
	src/base/text.c \
	src/base/text.h \
	src/base/text_match.c \
	src/base/text_match.h \
	src/base/threads.c \
	src/base/threads.h \
	src/base/units.c \
	src/base/units.h \
	src/base/unknown.h

libcore_a_SOURCES += \
	src/base/io/deflate.c \
	src/base/io/deflate.h \
	src/base/io/files.c \
	src/base/io/files.h \
	src/base/io/outfile.c \
	src/base/io/outfile.h

libcore_a_SOURCES += \
	src/input/gzip.c \
	src/input/gzip.h \
	src/input/infile.c \
	src/input/infile.h \
	src/input/prefetch.c \
	src/input/prefetch.h \
	src/input/read_buffer.c \
	src/input/read_buffer.h \
	src/input/recode.c \
	src/input/recode.h \
	src/input/replay.c \
	src/input/replay.h \
	src/input/signature.c \
	src/input/signature.h \
	src/input/small_file.c \
	src/input/small_file.h \
	src/input/source.c \
	src/input/source.h \
	src/input/stream.c \
	src/input/stream.h \
	src/input/zstd.c \
	src/input/zstd.h

libcore_a_SOURCES += \
	src/store/cursor.c \
	src/store/cursor.h \
	src/store/record.c \
	src/store/record.h \
	src/store/sorted_run.h \
	src/store/spill_file.c \
	src/store/spill_file.h \
	src/store/store.c \
	src/store/store.h

libcore_a_SOURCES += \
	src/json/lookahead.c \
	src/json/lookahead.h \
	src/json/parser.c \
	src/json/parser.h \
	src/json/tree.c \
	src/json/tree.h \
	src/json/writer.c \
	src/json/writer.h

libcore_a_SOURCES += \
	src/model/cycle.c \
	src/model/cycle.h \
	src/model/damage.c \
	src/model/damage.h \
	src/model/device.c \
	src/model/device.h \
	src/model/extent.h \
	src/model/lacks.c \
	src/model/lacks.h \
	src/model/limits.c \
	src/model/limits.h \
	src/model/older.h \
	src/model/segments.c \
	src/model/segments.h \
	src/model/stacks.h \
	src/model/thread.h \
	src/model/trace.c \
	src/model/trace.h \
	src/model/wants.h

libcore_a_SOURCES += \
	src/model/build/builder.c \
	src/model/build/builder.h \
	src/model/build/join.c \
	src/model/build/join.h \
	src/model/build/restarts.c \
	src/model/build/restarts.h \
	src/model/build/transfer.c \
	src/model/build/transfer.h

libcore_a_SOURCES += \
	src/read/foreign.c \
	src/read/foreign.h \
	src/read/formats.c \
	src/read/formats.h \
	src/read/opening.c \
	src/read/opening.h \
	src/read/options.h \
	src/read/saved_summary.c \
	src/read/saved_summary.h \
	src/read/sniff.c \
	src/read/sniff.h

libcore_a_SOURCES += \
	src/read/chrome/annex.c \
	src/read/chrome/annex.h \
	src/read/chrome/chrome.c \
	src/read/chrome/chrome.h \
	src/read/chrome/copy.c \
	src/read/chrome/copy.h \
	src/read/chrome/document.c \
	src/read/chrome/document.h \
	src/read/chrome/fields.c \
	src/read/chrome/fields.h \
	src/read/chrome/form.c \
	src/read/chrome/form.h \
	src/read/chrome/header.c \
	src/read/chrome/header.h \
	src/read/chrome/loader.c \
	src/read/chrome/loader.h \
	src/read/chrome/mark.c \
	src/read/chrome/mark.h \
	src/read/chrome/pairs.c \
	src/read/chrome/pairs.h \
	src/read/chrome/sax.c \
	src/read/chrome/sax.h \
	src/read/chrome/spelling.c \
	src/read/chrome/spelling.h \
	src/read/chrome/values.c \
	src/read/chrome/values.h \
	src/read/chrome/warnings.c \
	src/read/chrome/warnings.h

libcore_a_SOURCES += \
	src/read/chrome/events/batch.c \
	src/read/chrome/events/batch.h \
	src/read/chrome/events/categories.c \
	src/read/chrome/events/categories.h \
	src/read/chrome/events/counts.c \
	src/read/chrome/events/counts.h \
	src/read/chrome/events/decode.c \
	src/read/chrome/events/decode.h \
	src/read/chrome/events/events.c \
	src/read/chrome/events/events.h \
	src/read/chrome/events/excerpt.c \
	src/read/chrome/events/excerpt.h \
	src/read/chrome/events/ranges.c \
	src/read/chrome/events/ranges.h

libcore_a_SOURCES += \
	src/read/chrome/recover/doubts.c \
	src/read/chrome/recover/doubts.h \
	src/read/chrome/recover/loss.c \
	src/read/chrome/recover/loss.h \
	src/read/chrome/recover/resync.c \
	src/read/chrome/recover/resync.h \
	src/read/chrome/recover/salvage.c \
	src/read/chrome/recover/salvage.h

libcore_a_SOURCES += \
	src/read/chrome/counters/collector.c \
	src/read/chrome/counters/collector.h \
	src/read/chrome/counters/producers.c \
	src/read/chrome/counters/producers.h \
	src/read/chrome/counters/samples.c \
	src/read/chrome/counters/samples.h

libcore_a_SOURCES += \
	src/read/chrome/scan/avx2.c \
	src/read/chrome/scan/avx2.h \
	src/read/chrome/scan/grammar.h \
	src/read/chrome/scan/kernel.h \
	src/read/chrome/scan/keys.c \
	src/read/chrome/scan/keys.h \
	src/read/chrome/scan/masks.h \
	src/read/chrome/scan/members.h \
	src/read/chrome/scan/memo.c \
	src/read/chrome/scan/memo.h \
	src/read/chrome/scan/neon.c \
	src/read/chrome/scan/neon.h \
	src/read/chrome/scan/outline.h \
	src/read/chrome/scan/patterns.h \
	src/read/chrome/scan/portable.c \
	src/read/chrome/scan/portable.h \
	src/read/chrome/scan/primitives.h \
	src/read/chrome/scan/scan.c \
	src/read/chrome/scan/scan.h \
	src/read/chrome/scan/shifts.h \
	src/read/chrome/scan/tokens.h \
	src/read/chrome/scan/unusual.c \
	src/read/chrome/scan/unusual.h

libcore_a_SOURCES += \
	src/read/logs/entry.c \
	src/read/logs/entry.h \
	src/read/logs/logs.c \
	src/read/logs/logs.h \
	src/read/logs/rules.c \
	src/read/logs/rules.h \
	src/read/logs/timings_record.c \
	src/read/logs/timings_record.h \
	src/read/logs/vulkan_block.c \
	src/read/logs/vulkan_block.h

libcore_a_SOURCES += \
	src/read/snapshot/contents.c \
	src/read/snapshot/contents.h \
	src/read/snapshot/heap.c \
	src/read/snapshot/heap.h \
	src/read/snapshot/loop_spans.c \
	src/read/snapshot/loop_spans.h \
	src/read/snapshot/replay.c \
	src/read/snapshot/replay.h \
	src/read/snapshot/rewind.c \
	src/read/snapshot/rewind.h \
	src/read/snapshot/rounding.c \
	src/read/snapshot/rounding.h \
	src/read/snapshot/snapshot.c \
	src/read/snapshot/snapshot.h \
	src/read/snapshot/spool.c \
	src/read/snapshot/spool.h \
	src/read/snapshot/words.h

libcore_a_SOURCES += \
	src/read/snapshot/pickle/opcodes.h \
	src/read/snapshot/pickle/pickle.c \
	src/read/snapshot/pickle/pickle.h

libcore_a_SOURCES += \
	src/read/snapshot/stacks/call_stacks.c \
	src/read/snapshot/stacks/call_stacks.h \
	src/read/snapshot/stacks/paths.c \
	src/read/snapshot/stacks/paths.h \
	src/read/snapshot/stacks/stack_loader.c \
	src/read/snapshot/stacks/stack_loader.h

libcore_a_SOURCES += \
	src/runs/experiment.c \
	src/runs/experiment.h \
	src/runs/labels.c \
	src/runs/labels.h \
	src/runs/left_out.c \
	src/runs/left_out.h \
	src/runs/operands.c \
	src/runs/operands.h \
	src/runs/order.c \
	src/runs/order.h \
	src/runs/runs.c \
	src/runs/runs.h \
	src/runs/search.c \
	src/runs/search.h \
	src/runs/shadowing.c \
	src/runs/shadowing.h \
	src/runs/worker_reader.c \
	src/runs/worker_reader.h \
	src/runs/workers.c \
	src/runs/workers.h

libcore_a_SOURCES += \
	src/runs/files/file_name.c \
	src/runs/files/file_name.h \
	src/runs/files/folder.c \
	src/runs/files/folder.h \
	src/runs/files/foreign.c \
	src/runs/files/foreign.h \
	src/runs/files/recording_file.c \
	src/runs/files/recording_file.h

libcore_a_SOURCES += \
	src/analysis/device_choice.c \
	src/analysis/device_choice.h \
	src/analysis/phase_outline.c \
	src/analysis/phase_outline.h \
	src/analysis/pytorch.c \
	src/analysis/pytorch.h \
	src/analysis/window.c \
	src/analysis/window.h

libcore_a_SOURCES += \
	src/analysis/compare/launched_work.c \
	src/analysis/compare/launched_work.h \
	src/analysis/compare/profile.c \
	src/analysis/compare/profile.h

libcore_a_SOURCES += \
	src/analysis/memory/completeness.c \
	src/analysis/memory/completeness.h \
	src/analysis/memory/curves.c \
	src/analysis/memory/curves.h \
	src/analysis/memory/levels.c \
	src/analysis/memory/levels.h \
	src/analysis/memory/ruler.c \
	src/analysis/memory/ruler.h \
	src/analysis/memory/series.c \
	src/analysis/memory/series.h \
	src/analysis/memory/steps.c \
	src/analysis/memory/steps.h \
	src/analysis/memory/summary.c \
	src/analysis/memory/summary.h

libcore_a_SOURCES += \
	src/analysis/memory/atlas/atlas.c \
	src/analysis/memory/atlas/atlas.h \
	src/analysis/memory/atlas/stretches.c \
	src/analysis/memory/atlas/stretches.h

libcore_a_SOURCES += \
	src/analysis/memory/explain/explain.c \
	src/analysis/memory/explain/explain.h \
	src/analysis/memory/explain/holdings.c \
	src/analysis/memory/explain/holdings.h \
	src/analysis/memory/explain/layers.c \
	src/analysis/memory/explain/layers.h \
	src/analysis/memory/explain/layout.c \
	src/analysis/memory/explain/layout.h \
	src/analysis/memory/explain/moment.c \
	src/analysis/memory/explain/moment.h \
	src/analysis/memory/explain/owner_changes.c \
	src/analysis/memory/explain/owner_changes.h \
	src/analysis/memory/explain/run_explanation.c \
	src/analysis/memory/explain/run_explanation.h \
	src/analysis/memory/explain/spikes.c \
	src/analysis/memory/explain/spikes.h

libcore_a_SOURCES += \
	src/analysis/memory/leaks/growers.c \
	src/analysis/memory/leaks/growers.h \
	src/analysis/memory/leaks/step_history.c \
	src/analysis/memory/leaks/step_history.h

libcore_a_SOURCES += \
	src/analysis/memory/owners/common_stack.c \
	src/analysis/memory/owners/common_stack.h \
	src/analysis/memory/owners/forward_calls.c \
	src/analysis/memory/owners/forward_calls.h \
	src/analysis/memory/owners/frames.c \
	src/analysis/memory/owners/frames.h \
	src/analysis/memory/owners/grouping.c \
	src/analysis/memory/owners/grouping.h \
	src/analysis/memory/owners/ledger.c \
	src/analysis/memory/owners/ledger.h \
	src/analysis/memory/owners/lifetimes.c \
	src/analysis/memory/owners/lifetimes.h \
	src/analysis/memory/owners/owners.c \
	src/analysis/memory/owners/owners.h

libcore_a_SOURCES += \
	src/analysis/memory/roles/passes.c \
	src/analysis/memory/roles/passes.h \
	src/analysis/memory/roles/roles.c \
	src/analysis/memory/roles/roles.h \
	src/analysis/memory/roles/weights.c \
	src/analysis/memory/roles/weights.h

libcore_a_SOURCES += \
	src/analysis/results/experiment_result.c \
	src/analysis/results/experiment_result.h \
	src/analysis/results/job.c \
	src/analysis/results/job.h \
	src/analysis/results/older_memory.c \
	src/analysis/results/older_memory.h \
	src/analysis/results/rank_hint.c \
	src/analysis/results/rank_hint.h \
	src/analysis/results/run_result.c \
	src/analysis/results/run_result.h

libcore_a_SOURCES += \
	src/analysis/time/from_log.c \
	src/analysis/time/from_log.h \
	src/analysis/time/from_trace.c \
	src/analysis/time/from_trace.h \
	src/analysis/time/gpu_time.c \
	src/analysis/time/gpu_time.h \
	src/analysis/time/launches.c \
	src/analysis/time/launches.h \
	src/analysis/time/phase_shares.c \
	src/analysis/time/phase_shares.h \
	src/analysis/time/run_timing.c \
	src/analysis/time/run_timing.h \
	src/analysis/time/section_times.c \
	src/analysis/time/section_times.h \
	src/analysis/time/self_time.c \
	src/analysis/time/self_time.h \
	src/analysis/time/shape_times.c \
	src/analysis/time/shape_times.h \
	src/analysis/time/span_names.c \
	src/analysis/time/span_names.h \
	src/analysis/time/time_range.h \
	src/analysis/time/timing.c \
	src/analysis/time/timing.h

libcore_a_SOURCES += \
	src/gate/breaches.c \
	src/gate/breaches.h \
	src/gate/comparison.c \
	src/gate/comparison.h \
	src/gate/contender.c \
	src/gate/contender.h \
	src/gate/coverage.c \
	src/gate/coverage.h \
	src/gate/gate.c \
	src/gate/gate.h \
	src/gate/gate_run.c \
	src/gate/gate_run.h \
	src/gate/growth_gate.c \
	src/gate/growth_gate.h \
	src/gate/limits.c \
	src/gate/limits.h \
	src/gate/saved_reference.c \
	src/gate/saved_reference.h \
	src/gate/unknowns.c \
	src/gate/unknowns.h

libcore_a_SOURCES += \
	src/report/cells.c \
	src/report/cells.h \
	src/report/csv.c \
	src/report/csv.h \
	src/report/document.c \
	src/report/document.h \
	src/report/folded.c \
	src/report/folded.h \
	src/report/formats.c \
	src/report/formats.h \
	src/report/html.c \
	src/report/html.h \
	src/report/json.c \
	src/report/json.h \
	src/report/markdown.c \
	src/report/markdown.h \
	src/report/table.c \
	src/report/table.h \
	src/report/text.c \
	src/report/text.h \
	src/report/text_table.c \
	src/report/text_table.h \
	src/report/top_rows.c \
	src/report/top_rows.h \
	src/report/writer.h

libcore_a_SOURCES += \
	src/report/export/csv.c \
	src/report/export/csv.h \
	src/report/export/memory.c \
	src/report/export/memory.h \
	src/report/export/openings.c \
	src/report/export/openings.h \
	src/report/export/request.c \
	src/report/export/request.h \
	src/report/export/sink.c \
	src/report/export/sink.h \
	src/report/export/slim.c \
	src/report/export/slim.h \
	src/report/export/window.c \
	src/report/export/window.h \
	src/report/export/writer.c \
	src/report/export/writer.h

tracepeak_SOURCES += \
	src/page/assets.h \
	src/page/frame.c \
	src/page/frame.h \
	src/page/index.c \
	src/page/index.h \
	src/page/page.c \
	src/page/page.h \
	src/page/run_data.c \
	src/page/run_data.h \
	src/views/experiment_page.c \
	src/views/experiment_page.h

libcore_a_SOURCES += \
	src/chart/figure.c \
	src/chart/figure.h \
	src/chart/missing_fonts.c \
	src/chart/missing_fonts.h \
	src/chart/palette.c \
	src/chart/palette.h \
	src/chart/picture.h \
	src/chart/ticks.c \
	src/chart/ticks.h

libchart_a_SOURCES += \
	src/chart/canvas.c \
	src/chart/canvas.h \
	src/chart/geometry.h \
	src/chart/heading.c \
	src/chart/heading.h \
	src/chart/legend.c \
	src/chart/legend.h \
	src/chart/ranking.c \
	src/chart/ranking.h \
	src/chart/style.h \
	src/chart/timeline.c \
	src/chart/timeline.h

libcore_a_SOURCES += \
	src/chart/backend/font_guard.c \
	src/chart/backend/font_guard.h

libchart_a_SOURCES += \
	src/chart/backend/driver.c \
	src/chart/backend/driver.h \
	src/chart/backend/png_encoder.c \
	src/chart/backend/png_encoder.h \
	src/chart/backend/surface.c \
	src/chart/backend/surface.h \
	src/chart/backend/typesetter.c \
	src/chart/backend/typesetter.h

libchart_a_SOURCES += \
	src/chart/panel/axes.c \
	src/chart/panel/axes.h \
	src/chart/panel/bars.c \
	src/chart/panel/bars.h \
	src/chart/panel/callouts.c \
	src/chart/panel/callouts.h \
	src/chart/panel/contents.c \
	src/chart/panel/contents.h \
	src/chart/panel/marks.c \
	src/chart/panel/marks.h \
	src/chart/panel/outline.c \
	src/chart/panel/outline.h \
	src/chart/panel/plot_area.h \
	src/chart/panel/pointers.c \
	src/chart/panel/pointers.h \
	src/chart/panel/stack.c \
	src/chart/panel/stack.h \
	src/chart/panel/strips.c \
	src/chart/panel/strips.h

libcore_a_SOURCES += \
	src/views/compare.c \
	src/views/compare.h \
	src/views/overview.c \
	src/views/overview.h \
	src/views/view.c \
	src/views/view.h

libcore_a_SOURCES += \
	src/views/figures/explain.c \
	src/views/figures/explain.h \
	src/views/figures/plot.c \
	src/views/figures/plot.h \
	src/views/figures/plot_annotations.c \
	src/views/figures/plot_annotations.h \
	src/views/figures/plot_layout.c \
	src/views/figures/plot_layout.h \
	src/views/figures/segment_bars.c \
	src/views/figures/segment_bars.h \
	src/views/figures/stack_scales.c \
	src/views/figures/stack_scales.h \
	src/views/figures/time.c \
	src/views/figures/time.h \
	src/views/figures/timeline_heading.c \
	src/views/figures/timeline_heading.h

libcore_a_SOURCES += \
	src/views/memory/blocks.c \
	src/views/memory/blocks.h \
	src/views/memory/causes.c \
	src/views/memory/causes.h \
	src/views/memory/devices.c \
	src/views/memory/devices.h \
	src/views/memory/differences.c \
	src/views/memory/differences.h \
	src/views/memory/explain.c \
	src/views/memory/explain.h \
	src/views/memory/explained_device.h \
	src/views/memory/gaps.c \
	src/views/memory/gaps.h \
	src/views/memory/growers.c \
	src/views/memory/growers.h \
	src/views/memory/moments.c \
	src/views/memory/moments.h \
	src/views/memory/owners.c \
	src/views/memory/owners.h \
	src/views/memory/peaks.c \
	src/views/memory/peaks.h \
	src/views/memory/roles.c \
	src/views/memory/roles.h \
	src/views/memory/stack.c \
	src/views/memory/stack.h \
	src/views/memory/steps.c \
	src/views/memory/steps.h

libcore_a_SOURCES += \
	src/views/time/common.c \
	src/views/time/common.h \
	src/views/time/operators.c \
	src/views/time/operators.h \
	src/views/time/phases.c \
	src/views/time/phases.h \
	src/views/time/shapes.c \
	src/views/time/shapes.h \
	src/views/time/side_by_side.c \
	src/views/time/side_by_side.h \
	src/views/time/time.c \
	src/views/time/time.h \
	src/views/time/totals.c \
	src/views/time/totals.h

tracepeak_SOURCES += \
	src/cli/args.c \
	src/cli/args.h \
	src/cli/command.h \
	src/cli/export_plan.c \
	src/cli/export_plan.h \
	src/cli/gallery.c \
	src/cli/gallery.h \
	src/cli/input_files.c \
	src/cli/input_files.h \
	src/cli/main.c \
	src/cli/outputs.c \
	src/cli/outputs.h \
	src/cli/reading.c \
	src/cli/reading.h \
	src/cli/runner.c \
	src/cli/runner.h \
	src/cli/session.c \
	src/cli/session.h

tracepeak_SOURCES += \
	src/cli/commands/compare.c \
	src/cli/commands/compare.h \
	src/cli/commands/explain.c \
	src/cli/commands/explain.h \
	src/cli/commands/export.c \
	src/cli/commands/export.h \
	src/cli/commands/list.c \
	src/cli/commands/list.h \
	src/cli/commands/plot.c \
	src/cli/commands/plot.h \
	src/cli/commands/steps.c \
	src/cli/commands/steps.h \
	src/cli/commands/summary.c \
	src/cli/commands/summary.h \
	src/cli/commands/time.c \
	src/cli/commands/time.h

tracepeak_SOURCES += \
	src/cli/options/help.c \
	src/cli/options/help.h \
	src/cli/options/idle.c \
	src/cli/options/idle.h \
	src/cli/options/options.c \
	src/cli/options/options.h \
	src/cli/options/parse.c \
	src/cli/options/parse.h \
	src/cli/options/values.c \
	src/cli/options/values.h

tracepeak_SOURCES += \
	src/cli/process/painters.c \
	src/cli/process/painters.h \
	src/cli/process/process.c \
	src/cli/process/process.h \
	src/cli/process/progress.c \
	src/cli/process/progress.h \
	src/cli/process/terminal.c \
	src/cli/process/terminal.h

tests_unit_run_SOURCES += \
	tests/unit/main.c \
	tests/unit/suite.h

tests_unit_run_SOURCES += \
	tests/unit/base/sandbox.c \
	tests/unit/base/sandbox.h \
	tests/unit/base/test_buffer.c \
	tests/unit/base/test_decimal.c \
	tests/unit/base/test_error.c \
	tests/unit/base/test_finding.c \
	tests/unit/base/test_map.c \
	tests/unit/base/test_names.c \
	tests/unit/base/test_privacy.c \
	tests/unit/base/test_short_list.c \
	tests/unit/base/test_text.c \
	tests/unit/base/test_text_match.c \
	tests/unit/base/test_threads.c \
	tests/unit/base/test_units.c

tests_unit_run_SOURCES += \
	tests/unit/base/io/test_files.c \
	tests/unit/base/io/test_outfile.c

tests_unit_run_SOURCES += \
	tests/unit/input/feed.c \
	tests/unit/input/feed.h \
	tests/unit/input/test_gzip.c \
	tests/unit/input/test_prefetch.c \
	tests/unit/input/test_read_buffer.c \
	tests/unit/input/test_recode.c \
	tests/unit/input/test_small_file.c \
	tests/unit/input/test_source.c \
	tests/unit/input/test_zstd.c

tests_unit_run_SOURCES += \
	tests/unit/store/test_record.c \
	tests/unit/store/test_store.c

tests_unit_run_SOURCES += \
	tests/unit/json/sample.c \
	tests/unit/json/sample.h \
	tests/unit/json/test_lookahead.c \
	tests/unit/json/test_parser.c \
	tests/unit/json/test_tree.c \
	tests/unit/json/test_writer.c

tests_unit_run_SOURCES += \
	tests/unit/model/recording.c \
	tests/unit/model/recording.h \
	tests/unit/model/spelled.c \
	tests/unit/model/spelled.h \
	tests/unit/model/test_builder.c \
	tests/unit/model/test_cycle.c \
	tests/unit/model/test_join.c \
	tests/unit/model/test_limits.c \
	tests/unit/model/test_restarts.c \
	tests/unit/model/test_segments.c \
	tests/unit/model/test_transfer.c

tests_unit_run_SOURCES += \
	tests/unit/read/digest.c \
	tests/unit/read/digest.h \
	tests/unit/read/generate.c \
	tests/unit/read/generate.h \
	tests/unit/read/quotes.h \
	tests/unit/read/test_categories.c \
	tests/unit/read/test_chrome.c \
	tests/unit/read/test_formats.c \
	tests/unit/read/test_header.c \
	tests/unit/read/test_property.c \
	tests/unit/read/test_sax.c \
	tests/unit/read/test_threaded.c

tests_unit_run_SOURCES += \
	tests/unit/read/logs/test_logs.c \
	tests/unit/read/logs/test_rules.c \
	tests/unit/read/logs/test_timings_record.c \
	tests/unit/read/logs/test_vulkan_block.c

tests_unit_run_SOURCES += \
	tests/unit/read/recover/test_doubts.c \
	tests/unit/read/recover/test_loss.c \
	tests/unit/read/recover/test_resync.c \
	tests/unit/read/recover/test_salvage.c

tests_unit_run_SOURCES += \
	tests/unit/read/saved/test_saved_summary.c

tests_unit_run_SOURCES += \
	tests/unit/read/scan/test_grammar.c \
	tests/unit/read/scan/test_keys.c \
	tests/unit/read/scan/test_scan.c

tests_unit_run_SOURCES += \
	tests/unit/read/snapshot/pickled.c \
	tests/unit/read/snapshot/pickled.h \
	tests/unit/read/snapshot/test_contents.c \
	tests/unit/read/snapshot/test_heap.c \
	tests/unit/read/snapshot/test_loop_spans.c \
	tests/unit/read/snapshot/test_replay.c \
	tests/unit/read/snapshot/test_rewind.c \
	tests/unit/read/snapshot/test_rounding.c \
	tests/unit/read/snapshot/test_spool.c

tests_unit_run_SOURCES += \
	tests/unit/read/snapshot/pickle/test_pickle.c

tests_unit_run_SOURCES += \
	tests/unit/read/snapshot/stacks/test_call_stacks.c \
	tests/unit/read/snapshot/stacks/test_paths.c \
	tests/unit/read/snapshot/stacks/test_stack_loader.c

tests_unit_run_SOURCES += \
	tests/unit/runs/test_file_name.c \
	tests/unit/runs/test_labels.c \
	tests/unit/runs/test_order.c \
	tests/unit/runs/test_runs.c \
	tests/unit/runs/test_shadowing.c \
	tests/unit/runs/test_worker_reader.c \
	tests/unit/runs/test_workers.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/test_device_choice.c \
	tests/unit/analysis/test_phase_outline.c \
	tests/unit/analysis/test_pytorch.c \
	tests/unit/analysis/test_window.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/compare/gpu_scene.c \
	tests/unit/analysis/compare/gpu_scene.h \
	tests/unit/analysis/compare/test_launched_work.c \
	tests/unit/analysis/compare/test_profile.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/memory/brute_force.c \
	tests/unit/analysis/memory/brute_force.h \
	tests/unit/analysis/memory/brute_passes.c \
	tests/unit/analysis/memory/brute_passes.h \
	tests/unit/analysis/memory/sample.c \
	tests/unit/analysis/memory/sample.h \
	tests/unit/analysis/memory/test_completeness.c \
	tests/unit/analysis/memory/test_curves.c \
	tests/unit/analysis/memory/test_curves_of_cycles.c \
	tests/unit/analysis/memory/test_levels.c \
	tests/unit/analysis/memory/test_ruler.c \
	tests/unit/analysis/memory/test_series.c \
	tests/unit/analysis/memory/test_steps.c \
	tests/unit/analysis/memory/test_summary.c \
	tests/unit/analysis/memory/test_summary_of_cycles.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/memory/atlas/test_atlas.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/memory/explain/test_explain.c \
	tests/unit/analysis/memory/explain/test_holdings.c \
	tests/unit/analysis/memory/explain/test_layers.c \
	tests/unit/analysis/memory/explain/test_layout.c \
	tests/unit/analysis/memory/explain/test_owner_changes.c \
	tests/unit/analysis/memory/explain/test_spikes.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/memory/leaks/test_growers.c \
	tests/unit/analysis/memory/leaks/test_step_history.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/memory/owners/test_common_stack.c \
	tests/unit/analysis/memory/owners/test_forward_calls.c \
	tests/unit/analysis/memory/owners/test_frames.c \
	tests/unit/analysis/memory/owners/test_grouping.c \
	tests/unit/analysis/memory/owners/test_ledger.c \
	tests/unit/analysis/memory/owners/test_lifetimes.c \
	tests/unit/analysis/memory/owners/test_lifetimes_of_cycles.c \
	tests/unit/analysis/memory/owners/test_lifetimes_of_older_blocks.c \
	tests/unit/analysis/memory/owners/test_owners.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/memory/roles/test_passes.c \
	tests/unit/analysis/memory/roles/test_roles.c \
	tests/unit/analysis/memory/roles/test_roles_of_stacks.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/results/staged.c \
	tests/unit/analysis/results/staged.h \
	tests/unit/analysis/results/test_experiment_result.c \
	tests/unit/analysis/results/test_job.c \
	tests/unit/analysis/results/test_older_memory.c \
	tests/unit/analysis/results/test_rank_hint.c \
	tests/unit/analysis/results/test_run_analyses.c

tests_unit_run_SOURCES += \
	tests/unit/analysis/time/scene.c \
	tests/unit/analysis/time/scene.h \
	tests/unit/analysis/time/test_from_log.c \
	tests/unit/analysis/time/test_gpu_time.c \
	tests/unit/analysis/time/test_launches.c \
	tests/unit/analysis/time/test_phase_shares.c \
	tests/unit/analysis/time/test_section_times.c \
	tests/unit/analysis/time/test_self_time.c \
	tests/unit/analysis/time/test_shape_times.c \
	tests/unit/analysis/time/test_time_of_cycles.c \
	tests/unit/analysis/time/test_timing.c \
	tests/unit/analysis/time/timing_rows.c \
	tests/unit/analysis/time/timing_rows.h

tests_unit_run_SOURCES += \
	tests/unit/gate/test_breaches.c \
	tests/unit/gate/test_comparison.c \
	tests/unit/gate/test_contender.c \
	tests/unit/gate/test_coverage.c \
	tests/unit/gate/test_gate.c \
	tests/unit/gate/test_growth_gate.c \
	tests/unit/gate/test_saved_reference.c \
	tests/unit/gate/test_unknowns.c \
	tests/unit/gate/trial.c \
	tests/unit/gate/trial.h

tests_unit_run_SOURCES += \
	tests/unit/report/test_table.c \
	tests/unit/report/test_writers.c

tests_unit_run_SOURCES += \
	tests/unit/report/export/test_export.c \
	tests/unit/report/export/test_export_of_cycles.c

tests_unit_run_SOURCES += \
	tests/unit/chart/test_font_guard.c \
	tests/unit/chart/test_palette.c \
	tests/unit/chart/test_ticks.c

tests_unit_run_SOURCES += \
	tests/unit/views/test_explain_figure.c \
	tests/unit/views/test_overview.c \
	tests/unit/views/test_plot_figure.c \
	tests/unit/views/test_stack_scales.c
