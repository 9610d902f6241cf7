AM_CPPFLAGS = -I$(srcdir)/src $(READ_CFLAGS) $(DRAW_CFLAGS)
AM_CFLAGS = -std=c17 -pthread $(STRICT_CFLAGS)
ARFLAGS = cr

bin_PROGRAMS = tracepeak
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
