# The oldest C library that the package runs with.
c_stdlib:
  - sysroot
c_stdlib_version:
  - "2.28"
