host_tests = executable('host_tests', 'bindings.c', 'linking.c', '../cli/harness.c',
  c_args: [samples_argument, programs_argument, '-DHOST_TESTS="@0@"'.format(meson.current_source_dir())],
  dependencies: [criterion, tools_dep])
test('host', host_tests, depends: ptxvm_exe, timeout: 120)
