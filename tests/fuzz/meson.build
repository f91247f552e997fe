# .ci/fuzz sets up the build that these need: clang, with the whole library instrumented.
harness = static_library('harness', 'harness.c', 'mutate.c', dependencies: libraries,
  include_directories: root)
fuzzers = []
foreach name : ['request', 'csv', 'xlsx', 'urdf', 'package', 'map', 'model', 'memory']
  fuzzers += executable(name + '_fuzz', name + '_fuzz.c', dependencies: core, link_whole: harness,
    link_args: '-fsanitize=fuzzer')
endforeach
alias_target('fuzzers', fuzzers)
