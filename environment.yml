# Everything that tracepeak needs to build, for machines without root. See docs/install.md.
name: tracepeak
channels:
  - conda-forge
dependencies:
  - c-compiler
  - make
  - autoconf
  - automake
  - pkg-config
  - yajl
  - isa-l
  - zstd
  - glib
  - plplot
  - cairo
  - pango
  - libpng
  - fonts-conda-forge
  # The .pc files of cairo and pango name these.
  - expat
  - zlib
  - freetype
  - harfbuzz
  - xorg-xorgproto
