# For rattler-build. `make conda` sets the two variables.
package:
  name: tracepeak
  version: ${{ env.get("TRACEPEAK_VERSION") }}

source:
  path: ${{ env.get("TRACEPEAK_TARBALL") }}

build:
  script:
    - ./configure --prefix="$PREFIX"
    - make -j "$CPU_COUNT"
    - make install

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - make
    - pkg-config
  host:
    - yajl
    - isa-l
    - zstd
    - glib
    - plplot
    - cairo
    - pango
    - libpng
    - libiconv
    # The .pc files of cairo and pango name these.
    - expat
    - zlib
    - freetype
    - harfbuzz
    - xorg-xorgproto
  run:
    - fonts-conda-forge
  ignore_run_exports:
    from_package: [expat, zlib, freetype, harfbuzz]

tests:
  - files:
      source: [traces/fp32/gpu-trace.json.gz, traces/mixed/gpu-trace.json.gz]
    script:
      - tracepeak gpu-trace fp32 mixed
      - test -s output/gpu-trace.png

about:
  summary: Plots and explains the memory in PyTorch profiler traces
  license: MIT
  license_file: LICENSE
