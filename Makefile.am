AM_CPPFLAGS = -I$(srcdir)/src $(READ_CFLAGS) $(DRAW_CFLAGS)
AM_CFLAGS = -std=c17 -pthread $(STRICT_CFLAGS)
# With q, files of one name in two folders do not replace each other.
ARFLAGS = cq

bin_PROGRAMS = tracepeak
# libcore is all that needs no drawing library; the unit tests, the fuzzer and the Arm build link it.
noinst_LIBRARIES = libcore.a libchart.a

tracepeak_LDADD = libchart.a libcore.a $(READ_LIBS) $(DRAW_LIBS)

man1_MANS = tracepeak.1
CLEANFILES = page-assets.c record-sources.c tracepeak.1 fuzz-readers fuzz-snapshot-reader unit-neon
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

nodist_tracepeak_SOURCES = page-assets.c record-sources.c
page-assets.c: build-aux/embed src/page/page.css $(page_scripts) Makefile
	$(AM_V_GEN)(cd $(srcdir) && echo '#include "page/assets.h"' && \
	    build-aux/embed assets_style src/page/page.css && \
	    build-aux/embed assets_script $(page_scripts)) > $@.new && mv $@.new $@

# Each becomes an array that src/record/sources.h declares.
record_scripts = \
	src/record/levels.py \
	src/record/missed_frees.py \
	src/record/models.py \
	src/record/process.py \
	src/record/profiler.py \
	src/record/recorder.py \
	src/record/sitecustomize.py \
	src/record/steps.py \
	src/record/tensors.py \
	src/record/trace_file.py

record-sources.c: build-aux/embed $(record_scripts) Makefile
	$(AM_V_GEN)(cd $(srcdir) && echo '#include "record/sources.h"' && for script in $(record_scripts); do \
	    build-aux/embed "record_$$(basename $$script .py)" $$script || exit; done) > $@.new && mv $@.new $@

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = build-aux/completion/tracepeak
dist_doc_DATA = README.md NEWS LICENSE

EXTRA_DIST = .clang-format .clang-tidy .flake8 CONTRIBUTING.md bootstrap environment.yml docs output/README.md \
	traces build-aux/check-includes build-aux/fetch-arm-libraries build-aux/make-manual \
	build-aux/check-macos build-aux/make-deb build-aux/debian build-aux/conda \
	build-aux/run_docs.py build-aux/embed src/page/page.css src/page/script $(record_scripts) \
	tests/bench tests/cli tests/fixtures tests/fuzz tests/page tests/record tests/run-cli tests/synthetic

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
	$(call in_source,$(libcore_a_SOURCES) $(1) tests/unit/formats/digest.c) $(READ_LIBS) -lm -o $@

fuzz-readers: $(libcore_a_SOURCES) tests/fuzz/readers.c tests/unit/formats/digest.c
	$(call build_fuzzer,tests/fuzz/readers.c)

fuzz: fuzz-readers
	$(MKDIR_P) fuzz-corpus
	./fuzz-readers fuzz-corpus $(srcdir)/tests/fuzz/seeds -dict=$(srcdir)/tests/fuzz/json.dict \
	    -max_len=2000 -max_total_time=$(FUZZ_SECONDS)

fuzz-snapshot-reader: $(libcore_a_SOURCES) tests/fuzz/snapshots.c tests/unit/formats/digest.c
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
	gcovr --root $(abs_srcdir) --filter '$(realpath $(srcdir))/src/(blocks|memory|time)/' \
	    --fail-under-line 85 coverage-build
	$(MAKE) -C coverage-build check TESTS=tests/run-cli
	gcovr --root $(abs_srcdir) --filter '$(realpath $(srcdir))/src/' --fail-under-line 90 coverage-build

check-page: tracepeak$(EXEEXT)
	TRACEPEAK_BUILD='$(abs_builddir)' $(srcdir)/tests/page/run

check-record: tracepeak$(EXEEXT)
	TRACEPEAK_BUILD='$(abs_builddir)' PYTHON='$(PYTHON)' bats --print-output-on-failure $(srcdir)/tests/record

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

.PHONY: fuzz fuzz-snapshots check-macos check-neon check-page check-record coverage bench deb conda manual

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
	src/base/deflate.c \
	src/base/deflate.h \
	src/base/error.c \
	src/base/error.h \
	src/base/files.c \
	src/base/files.h \
	src/base/finding.c \
	src/base/finding.h \
	src/base/map.c \
	src/base/map.h \
	src/base/names.c \
	src/base/names.h \
	src/base/order.h \
	src/base/outfile.c \
	src/base/outfile.h \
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
	src/input/infile.c \
	src/input/infile.h \
	src/input/read_buffer.c \
	src/input/read_buffer.h \
	src/input/small_file.c \
	src/input/small_file.h \
	src/input/source.c \
	src/input/source.h \
	src/input/stream.c \
	src/input/stream.h \
	src/input/unwrap.c \
	src/input/unwrap.h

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
	src/json/members.c \
	src/json/members.h \
	src/json/parser.c \
	src/json/parser.h \
	src/json/tree.c \
	src/json/tree.h \
	src/json/writer.c \
	src/json/writer.h

libcore_a_SOURCES += \
	src/model/allocator.c \
	src/model/allocator.h \
	src/model/blas_workspaces.c \
	src/model/blas_workspaces.h \
	src/model/builder.c \
	src/model/builder.h \
	src/model/completeness.c \
	src/model/completeness.h \
	src/model/cycle.c \
	src/model/cycle.h \
	src/model/damage.c \
	src/model/damage.h \
	src/model/device.c \
	src/model/device.h \
	src/model/device_choice.c \
	src/model/device_choice.h \
	src/model/extent.h \
	src/model/forward_passes.c \
	src/model/forward_passes.h \
	src/model/join.c \
	src/model/join.h \
	src/model/lacks.c \
	src/model/lacks.h \
	src/model/levels.c \
	src/model/levels.h \
	src/model/limits.c \
	src/model/limits.h \
	src/model/open_nodes.c \
	src/model/open_nodes.h \
	src/model/optimizer_steps.c \
	src/model/optimizer_steps.h \
	src/model/phase_outline.c \
	src/model/phase_outline.h \
	src/model/pytorch.c \
	src/model/pytorch.h \
	src/model/restarts.c \
	src/model/restarts.h \
	src/model/segments.c \
	src/model/segments.h \
	src/model/split.c \
	src/model/split.h \
	src/model/thread.h \
	src/model/time_range.h \
	src/model/trace.c \
	src/model/trace.h \
	src/model/transfer.c \
	src/model/transfer.h \
	src/model/wants.h \
	src/model/window.c \
	src/model/window.h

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
	src/report/markdown.c \
	src/report/table.c \
	src/report/table.h \
	src/report/text.c \
	src/report/top_rows.c \
	src/report/top_rows.h

libcore_a_SOURCES += \
	src/formats/formats.c \
	src/formats/formats.h \
	src/formats/options.h \
	src/formats/saved_summary.c \
	src/formats/saved_summary.h \
	src/formats/unsupported.c \
	src/formats/unsupported.h

libcore_a_SOURCES += \
	src/formats/chrome/batch.c \
	src/formats/chrome/batch.h \
	src/formats/chrome/categories.c \
	src/formats/chrome/categories.h \
	src/formats/chrome/chrome.c \
	src/formats/chrome/chrome.h \
	src/formats/chrome/counters.c \
	src/formats/chrome/counters.h \
	src/formats/chrome/decode.c \
	src/formats/chrome/decode.h \
	src/formats/chrome/document.c \
	src/formats/chrome/document.h \
	src/formats/chrome/events.c \
	src/formats/chrome/events.h \
	src/formats/chrome/excerpt.c \
	src/formats/chrome/excerpt.h \
	src/formats/chrome/export_info.c \
	src/formats/chrome/export_info.h \
	src/formats/chrome/fields.c \
	src/formats/chrome/fields.h \
	src/formats/chrome/header.c \
	src/formats/chrome/header.h \
	src/formats/chrome/loader.c \
	src/formats/chrome/loader.h \
	src/formats/chrome/loss.c \
	src/formats/chrome/loss.h \
	src/formats/chrome/ranges.c \
	src/formats/chrome/ranges.h \
	src/formats/chrome/resync.c \
	src/formats/chrome/resync.h \
	src/formats/chrome/salvage.c \
	src/formats/chrome/salvage.h \
	src/formats/chrome/sax.c \
	src/formats/chrome/sax.h \
	src/formats/chrome/values.c \
	src/formats/chrome/values.h

libcore_a_SOURCES += \
	src/formats/chrome/scan/avx2.c \
	src/formats/chrome/scan/avx2.h \
	src/formats/chrome/scan/grammar.h \
	src/formats/chrome/scan/kernel.h \
	src/formats/chrome/scan/keys.c \
	src/formats/chrome/scan/keys.h \
	src/formats/chrome/scan/masks.h \
	src/formats/chrome/scan/members.h \
	src/formats/chrome/scan/memo.c \
	src/formats/chrome/scan/memo.h \
	src/formats/chrome/scan/neon.c \
	src/formats/chrome/scan/neon.h \
	src/formats/chrome/scan/outline.h \
	src/formats/chrome/scan/patterns.h \
	src/formats/chrome/scan/portable.c \
	src/formats/chrome/scan/portable.h \
	src/formats/chrome/scan/primitives.h \
	src/formats/chrome/scan/scan.c \
	src/formats/chrome/scan/scan.h \
	src/formats/chrome/scan/shifts.h \
	src/formats/chrome/scan/tokens.h \
	src/formats/chrome/scan/unusual.c \
	src/formats/chrome/scan/unusual.h

libcore_a_SOURCES += \
	src/formats/export/csv.c \
	src/formats/export/csv.h \
	src/formats/export/event_text.c \
	src/formats/export/event_text.h \
	src/formats/export/export.c \
	src/formats/export/export.h \
	src/formats/export/trace_writer.c \
	src/formats/export/trace_writer.h \
	src/formats/export/window.c \
	src/formats/export/window.h

libcore_a_SOURCES += \
	src/formats/logs/entry.c \
	src/formats/logs/entry.h \
	src/formats/logs/logs.c \
	src/formats/logs/logs.h \
	src/formats/logs/rules.c \
	src/formats/logs/rules.h

libcore_a_SOURCES += \
	src/formats/snapshot/call_stacks.c \
	src/formats/snapshot/call_stacks.h \
	src/formats/snapshot/contents.c \
	src/formats/snapshot/contents.h \
	src/formats/snapshot/entry_list.c \
	src/formats/snapshot/entry_list.h \
	src/formats/snapshot/fx_traces.c \
	src/formats/snapshot/fx_traces.h \
	src/formats/snapshot/heap.c \
	src/formats/snapshot/heap.h \
	src/formats/snapshot/loop_spans.c \
	src/formats/snapshot/loop_spans.h \
	src/formats/snapshot/paths.c \
	src/formats/snapshot/paths.h \
	src/formats/snapshot/pickle.c \
	src/formats/snapshot/pickle.h \
	src/formats/snapshot/playback.c \
	src/formats/snapshot/playback.h \
	src/formats/snapshot/pools.c \
	src/formats/snapshot/pools.h \
	src/formats/snapshot/rewind.c \
	src/formats/snapshot/rewind.h \
	src/formats/snapshot/snapshot.c \
	src/formats/snapshot/snapshot.h \
	src/formats/snapshot/stack_loader.c \
	src/formats/snapshot/stack_loader.h \
	src/formats/snapshot/user_labels.c \
	src/formats/snapshot/user_labels.h

libcore_a_SOURCES += \
	src/blocks/alignment.c \
	src/blocks/alignment.h \
	src/blocks/block.h \
	src/blocks/first_step.c \
	src/blocks/first_step.h \
	src/blocks/forward_calls.c \
	src/blocks/forward_calls.h \
	src/blocks/functions.c \
	src/blocks/functions.h \
	src/blocks/inference.c \
	src/blocks/inference.h \
	src/blocks/lasting.c \
	src/blocks/lasting.h \
	src/blocks/log.c \
	src/blocks/log.h \
	src/blocks/match.c \
	src/blocks/match.h \
	src/blocks/methods.c \
	src/blocks/methods.h \
	src/blocks/optimizer_state.c \
	src/blocks/optimizer_state.h \
	src/blocks/owners.c \
	src/blocks/owners.h \
	src/blocks/pairing.c \
	src/blocks/pairing.h \
	src/blocks/passes.c \
	src/blocks/passes.h \
	src/blocks/progress.c \
	src/blocks/progress.h \
	src/blocks/replay.c \
	src/blocks/replay.h \
	src/blocks/roles.c \
	src/blocks/roles.h \
	src/blocks/sites.c \
	src/blocks/sites.h \
	src/blocks/training.c \
	src/blocks/training.h \
	src/blocks/weights.c \
	src/blocks/weights.h

libcore_a_SOURCES += \
	src/fit/allocator.c \
	src/fit/allocator.h \
	src/fit/call_inputs.c \
	src/fit/call_inputs.h \
	src/fit/checkpoint.c \
	src/fit/checkpoint.h \
	src/fit/guesses.c \
	src/fit/guesses.h \
	src/fit/history.c \
	src/fit/history.h \
	src/fit/next_step.c \
	src/fit/next_step.h \
	src/fit/pairs.c \
	src/fit/pairs.h \
	src/fit/placed_calls.c \
	src/fit/placed_calls.h \
	src/fit/power_law.c \
	src/fit/power_law.h \
	src/fit/predictor.c \
	src/fit/predictor.h \
	src/fit/recorded.c \
	src/fit/recorded.h \
	src/fit/rerun.c \
	src/fit/rerun.h \
	src/fit/scaling.c \
	src/fit/scaling.h \
	src/fit/warm_up.c \
	src/fit/warm_up.h \
	src/fit/workspaces.c \
	src/fit/workspaces.h

libcore_a_SOURCES += \
	src/memory/build_up.c \
	src/memory/build_up.h \
	src/memory/curves.c \
	src/memory/curves.h \
	src/memory/explain.c \
	src/memory/explain.h \
	src/memory/failure.c \
	src/memory/failure.h \
	src/memory/growers.c \
	src/memory/growers.h \
	src/memory/growth.c \
	src/memory/growth.h \
	src/memory/holdings.c \
	src/memory/holdings.h \
	src/memory/layers.c \
	src/memory/layers.h \
	src/memory/layout.c \
	src/memory/layout.h \
	src/memory/leaks.c \
	src/memory/leaks.h \
	src/memory/ledger.c \
	src/memory/ledger.h \
	src/memory/moment.c \
	src/memory/moment.h \
	src/memory/periods.c \
	src/memory/periods.h \
	src/memory/remedies.c \
	src/memory/remedies.h \
	src/memory/rests.c \
	src/memory/rests.h \
	src/memory/samples.c \
	src/memory/samples.h \
	src/memory/series.c \
	src/memory/series.h \
	src/memory/slack.c \
	src/memory/slack.h \
	src/memory/span_growth.c \
	src/memory/span_growth.h \
	src/memory/step_history.c \
	src/memory/step_history.h \
	src/memory/steps.c \
	src/memory/steps.h \
	src/memory/summary.c \
	src/memory/summary.h \
	src/memory/tail.c \
	src/memory/tail.h \
	src/memory/x_axis.c \
	src/memory/x_axis.h

libcore_a_SOURCES += \
	src/time/from_log.c \
	src/time/from_log.h \
	src/time/from_trace.c \
	src/time/from_trace.h \
	src/time/launches.c \
	src/time/launches.h \
	src/time/profile.c \
	src/time/profile.h \
	src/time/run_timing.c \
	src/time/run_timing.h \
	src/time/sections.c \
	src/time/sections.h \
	src/time/timing.c \
	src/time/timing.h

libcore_a_SOURCES += \
	src/jobs/experiment.c \
	src/jobs/experiment.h \
	src/jobs/experiment_result.c \
	src/jobs/experiment_result.h \
	src/jobs/file_content.c \
	src/jobs/file_content.h \
	src/jobs/file_name.c \
	src/jobs/file_name.h \
	src/jobs/fit_result.c \
	src/jobs/fit_result.h \
	src/jobs/folder.c \
	src/jobs/folder.h \
	src/jobs/job.c \
	src/jobs/job.h \
	src/jobs/labels.c \
	src/jobs/labels.h \
	src/jobs/operands.c \
	src/jobs/operands.h \
	src/jobs/order.c \
	src/jobs/order.h \
	src/jobs/reading.c \
	src/jobs/reading.h \
	src/jobs/run_result.c \
	src/jobs/run_result.h \
	src/jobs/runs.c \
	src/jobs/runs.h \
	src/jobs/search.c \
	src/jobs/search.h \
	src/jobs/sweep.c \
	src/jobs/sweep.h \
	src/jobs/worker_reader.c \
	src/jobs/worker_reader.h \
	src/jobs/workers.c \
	src/jobs/workers.h

libcore_a_SOURCES += \
	src/gate/breaches.c \
	src/gate/breaches.h \
	src/gate/comparison.c \
	src/gate/comparison.h \
	src/gate/gate.c \
	src/gate/gate.h \
	src/gate/growth_gate.c \
	src/gate/growth_gate.h \
	src/gate/limits.c \
	src/gate/limits.h \
	src/gate/saved_reference.c \
	src/gate/saved_reference.h \
	src/gate/unknowns.c \
	src/gate/unknowns.h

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
	src/chart/panel/rows.c \
	src/chart/panel/rows.h \
	src/chart/panel/stack.c \
	src/chart/panel/stack.h \
	src/chart/panel/strips.c \
	src/chart/panel/strips.h

tracepeak_SOURCES += \
	src/page/assets.h \
	src/page/frame.c \
	src/page/frame.h \
	src/page/page.c \
	src/page/page.h \
	src/page/run_data.c \
	src/page/run_data.h

libcore_a_SOURCES += \
	src/views/compare.c \
	src/views/compare.h \
	src/views/fit.c \
	src/views/fit.h \
	src/views/overview.c \
	src/views/overview.h \
	src/views/view.c \
	src/views/view.h

tracepeak_SOURCES += \
	src/views/experiment_page.c \
	src/views/experiment_page.h \
	src/views/index_page.c \
	src/views/index_page.h

libcore_a_SOURCES += \
	src/views/figures/explain.c \
	src/views/figures/explain.h \
	src/views/figures/fit.c \
	src/views/figures/fit.h \
	src/views/figures/plot.c \
	src/views/figures/plot.h \
	src/views/figures/plot_layout.c \
	src/views/figures/plot_layout.h \
	src/views/figures/run_rows.c \
	src/views/figures/run_rows.h \
	src/views/figures/stack_scales.c \
	src/views/figures/stack_scales.h \
	src/views/figures/time.c \
	src/views/figures/time.h \
	src/views/figures/timeline_heading.c \
	src/views/figures/timeline_heading.h

libcore_a_SOURCES += \
	src/views/memory/devices.c \
	src/views/memory/devices.h \
	src/views/memory/differences.c \
	src/views/memory/differences.h \
	src/views/memory/explain.c \
	src/views/memory/explain.h \
	src/views/memory/gaps.c \
	src/views/memory/gaps.h \
	src/views/memory/owners.c \
	src/views/memory/owners.h \
	src/views/memory/roles.c \
	src/views/memory/roles.h \
	src/views/memory/runs_by_role.c \
	src/views/memory/runs_by_role.h \
	src/views/memory/stack.c \
	src/views/memory/stack.h \
	src/views/memory/steps.c \
	src/views/memory/steps.h

libcore_a_SOURCES += \
	src/views/time/tables.c \
	src/views/time/tables.h \
	src/views/time/time.c \
	src/views/time/time.h

tracepeak_SOURCES += \
	src/record/launch.c \
	src/record/launch.h \
	src/record/sources.h

tracepeak_SOURCES += \
	src/cli/args.c \
	src/cli/args.h \
	src/cli/command.c \
	src/cli/command.h \
	src/cli/command_line.c \
	src/cli/command_line.h \
	src/cli/draw_pool.c \
	src/cli/draw_pool.h \
	src/cli/export_plan.c \
	src/cli/export_plan.h \
	src/cli/main.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/outputs.c \
	src/cli/outputs.h \
	src/cli/runner.c \
	src/cli/runner.h \
	src/cli/session.c \
	src/cli/session.h \
	src/cli/terminal.c \
	src/cli/terminal.h

tracepeak_SOURCES += \
	src/cli/commands/compare.c \
	src/cli/commands/explain.c \
	src/cli/commands/export.c \
	src/cli/commands/fit.c \
	src/cli/commands/plot.c \
	src/cli/commands/record.c \
	src/cli/commands/steps.c \
	src/cli/commands/summary.c \
	src/cli/commands/time.c

tests_unit_run_SOURCES += \
	tests/unit/main.c \
	tests/unit/suite.h

tests_unit_run_SOURCES += \
	tests/unit/base/sandbox.c \
	tests/unit/base/sandbox.h \
	tests/unit/base/test_buffer.c \
	tests/unit/base/test_decimal.c \
	tests/unit/base/test_error.c \
	tests/unit/base/test_files.c \
	tests/unit/base/test_finding.c \
	tests/unit/base/test_map.c \
	tests/unit/base/test_names.c \
	tests/unit/base/test_outfile.c \
	tests/unit/base/test_privacy.c \
	tests/unit/base/test_short_list.c \
	tests/unit/base/test_text.c \
	tests/unit/base/test_text_match.c \
	tests/unit/base/test_threads.c \
	tests/unit/base/test_units.c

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
	tests/unit/json/test_members.c \
	tests/unit/json/test_parser.c \
	tests/unit/json/test_tree.c \
	tests/unit/json/test_writer.c

tests_unit_run_SOURCES += \
	tests/unit/model/recording.c \
	tests/unit/model/recording.h \
	tests/unit/model/spelled.c \
	tests/unit/model/spelled.h \
	tests/unit/model/test_allocator.c \
	tests/unit/model/test_builder.c \
	tests/unit/model/test_completeness.c \
	tests/unit/model/test_cycle.c \
	tests/unit/model/test_device_choice.c \
	tests/unit/model/test_join.c \
	tests/unit/model/test_levels.c \
	tests/unit/model/test_limits.c \
	tests/unit/model/test_phase_outline.c \
	tests/unit/model/test_pytorch.c \
	tests/unit/model/test_restarts.c \
	tests/unit/model/test_segments.c \
	tests/unit/model/test_transfer.c \
	tests/unit/model/test_window.c

tests_unit_run_SOURCES += \
	tests/unit/report/test_table.c \
	tests/unit/report/test_writers.c

tests_unit_run_SOURCES += \
	tests/unit/formats/digest.c \
	tests/unit/formats/digest.h \
	tests/unit/formats/generate.c \
	tests/unit/formats/generate.h \
	tests/unit/formats/quotes.h \
	tests/unit/formats/test_formats.c \
	tests/unit/formats/test_saved_summary.c

tests_unit_run_SOURCES += \
	tests/unit/formats/chrome/test_categories.c \
	tests/unit/formats/chrome/test_chrome.c \
	tests/unit/formats/chrome/test_header.c \
	tests/unit/formats/chrome/test_loss.c \
	tests/unit/formats/chrome/test_loss_sites.c \
	tests/unit/formats/chrome/test_property.c \
	tests/unit/formats/chrome/test_resync.c \
	tests/unit/formats/chrome/test_salvage.c \
	tests/unit/formats/chrome/test_sax.c \
	tests/unit/formats/chrome/test_threaded.c

tests_unit_run_SOURCES += \
	tests/unit/formats/chrome/scan/test_grammar.c \
	tests/unit/formats/chrome/scan/test_keys.c \
	tests/unit/formats/chrome/scan/test_scan.c

tests_unit_run_SOURCES += \
	tests/unit/formats/export/test_export.c \
	tests/unit/formats/export/test_export_of_cycles.c

tests_unit_run_SOURCES += \
	tests/unit/formats/logs/test_logs.c \
	tests/unit/formats/logs/test_rules.c \
	tests/unit/formats/logs/test_timings_record.c \
	tests/unit/formats/logs/test_vulkan_block.c

tests_unit_run_SOURCES += \
	tests/unit/formats/snapshot/pickled.c \
	tests/unit/formats/snapshot/pickled.h \
	tests/unit/formats/snapshot/test_call_stacks.c \
	tests/unit/formats/snapshot/test_contents.c \
	tests/unit/formats/snapshot/test_entry_list.c \
	tests/unit/formats/snapshot/test_heap.c \
	tests/unit/formats/snapshot/test_loop_spans.c \
	tests/unit/formats/snapshot/test_paths.c \
	tests/unit/formats/snapshot/test_pickle.c \
	tests/unit/formats/snapshot/test_playback.c \
	tests/unit/formats/snapshot/test_rewind.c \
	tests/unit/formats/snapshot/test_snapshot.c \
	tests/unit/formats/snapshot/test_stack_loader.c

tests_unit_run_SOURCES += \
	tests/unit/blocks/test_forward_calls.c \
	tests/unit/blocks/test_grouping.c \
	tests/unit/blocks/test_log.c \
	tests/unit/blocks/test_log_of_cycles.c \
	tests/unit/blocks/test_log_of_older_blocks.c \
	tests/unit/blocks/test_match.c \
	tests/unit/blocks/test_methods.c \
	tests/unit/blocks/test_owners.c \
	tests/unit/blocks/test_passes.c \
	tests/unit/blocks/test_roles.c \
	tests/unit/blocks/test_roles_of_stacks.c \
	tests/unit/blocks/test_sites.c

tests_unit_run_SOURCES += \
	tests/unit/fit/test_allocator_model.c \
	tests/unit/fit/test_checkpoint.c \
	tests/unit/fit/test_guesses.c \
	tests/unit/fit/test_pairs.c \
	tests/unit/fit/test_predictor.c \
	tests/unit/fit/test_warm_up.c \
	tests/unit/fit/test_workspaces.c \
	tests/unit/fit/written.h

tests_unit_run_SOURCES += \
	tests/unit/memory/brute_force.c \
	tests/unit/memory/brute_force.h \
	tests/unit/memory/brute_passes.c \
	tests/unit/memory/brute_passes.h \
	tests/unit/memory/sample.c \
	tests/unit/memory/sample.h \
	tests/unit/memory/test_build_up.c \
	tests/unit/memory/test_curves.c \
	tests/unit/memory/test_curves_of_cycles.c \
	tests/unit/memory/test_failure.c \
	tests/unit/memory/test_growers.c \
	tests/unit/memory/test_holdings.c \
	tests/unit/memory/test_layers.c \
	tests/unit/memory/test_layout.c \
	tests/unit/memory/test_leaks.c \
	tests/unit/memory/test_ledger.c \
	tests/unit/memory/test_moment.c \
	tests/unit/memory/test_samples.c \
	tests/unit/memory/test_series.c \
	tests/unit/memory/test_slack.c \
	tests/unit/memory/test_spikes.c \
	tests/unit/memory/test_steps.c \
	tests/unit/memory/test_summary.c \
	tests/unit/memory/test_summary_of_cycles.c \
	tests/unit/memory/test_x_axis.c

tests_unit_run_SOURCES += \
	tests/unit/time/gpu_scene.c \
	tests/unit/time/gpu_scene.h \
	tests/unit/time/scene.c \
	tests/unit/time/scene.h \
	tests/unit/time/test_from_log.c \
	tests/unit/time/test_from_trace.c \
	tests/unit/time/test_launches.c \
	tests/unit/time/test_profile.c \
	tests/unit/time/test_sections.c \
	tests/unit/time/test_timing.c \
	tests/unit/time/timing_rows.c \
	tests/unit/time/timing_rows.h

tests_unit_run_SOURCES += \
	tests/unit/jobs/staged.c \
	tests/unit/jobs/staged.h \
	tests/unit/jobs/test_experiment_result.c \
	tests/unit/jobs/test_file_name.c \
	tests/unit/jobs/test_job.c \
	tests/unit/jobs/test_labels.c \
	tests/unit/jobs/test_older_memory.c \
	tests/unit/jobs/test_operands.c \
	tests/unit/jobs/test_order.c \
	tests/unit/jobs/test_reading.c \
	tests/unit/jobs/test_run_analyses.c \
	tests/unit/jobs/test_runs.c \
	tests/unit/jobs/test_worker_reader.c \
	tests/unit/jobs/test_workers.c

tests_unit_run_SOURCES += \
	tests/unit/gate/test_breaches.c \
	tests/unit/gate/test_comparison.c \
	tests/unit/gate/test_gate.c \
	tests/unit/gate/test_growth_gate.c \
	tests/unit/gate/test_saved_reference.c \
	tests/unit/gate/test_unknowns.c \
	tests/unit/gate/trial.c \
	tests/unit/gate/trial.h

tests_unit_run_SOURCES += \
	tests/unit/chart/test_palette.c \
	tests/unit/chart/test_ticks.c

tests_unit_run_SOURCES += \
	tests/unit/views/test_differences.c \
	tests/unit/views/test_explain_figure.c \
	tests/unit/views/test_overview.c \
	tests/unit/views/test_plot_figure.c \
	tests/unit/views/test_stack_scales.c
