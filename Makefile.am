AM_CPPFLAGS = -I$(srcdir)/src $(READ_CFLAGS) $(DRAW_CFLAGS)
AM_CFLAGS = -std=c17 -pthread $(STRICT_CFLAGS)
ARFLAGS = cr

bin_PROGRAMS = tracepeak
# Everything below the charts, which the unit tests, the fuzzer and the Arm build link without PLplot.
noinst_LIBRARIES = libcore.a libchart.a

libcore_a_SOURCES =
libchart_a_SOURCES =
tracepeak_SOURCES =
tests_unit_run_SOURCES = tests/unit/main.c tests/unit/suite.h

include $(srcdir)/build-aux/lists/base.am
include $(srcdir)/build-aux/lists/parsers.am
include $(srcdir)/build-aux/lists/model.am
include $(srcdir)/build-aux/lists/memory.am
include $(srcdir)/build-aux/lists/time.am
include $(srcdir)/build-aux/lists/chart.am
include $(srcdir)/build-aux/lists/cli.am

tracepeak_LDADD = libchart.a libcore.a $(READ_LIBS) $(DRAW_LIBS)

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

fuzz-readers: $(libcore_a_SOURCES) tests/fuzz/readers.c tests/unit/read/digest.c
	clang -std=c17 -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/tests -O1 -g -fsanitize=fuzzer,address,undefined \
	    -fno-sanitize-recover=all $(READ_CFLAGS) $(call in_source,$(libcore_a_SOURCES) \
	    tests/fuzz/readers.c tests/unit/read/digest.c) $(READ_LIBS) -lm -o $@

fuzz: fuzz-readers
	$(MKDIR_P) fuzz-corpus
	./fuzz-readers fuzz-corpus $(srcdir)/tests/fuzz/seeds -dict=$(srcdir)/tests/fuzz/json.dict \
	    -max_len=2000 -max_total_time=$(FUZZ_SECONDS)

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
	$(MAKE) -C coverage-build check
	gcovr --root $(abs_srcdir) --filter '$(realpath $(srcdir))/src/' --fail-under-line 90 coverage-build

bench: tracepeak$(EXEEXT)
	$(PYTHON) -B $(srcdir)/tests/bench/bench.py ./tracepeak$(EXEEXT) $(BENCH_FLAGS)

manual: tracepeak$(EXEEXT)
	$(PYTHON) -B $(srcdir)/build-aux/run_docs.py --update ./tracepeak$(EXEEXT)

.PHONY: fuzz check-neon coverage bench manual
