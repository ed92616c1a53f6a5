trace_tests = executable('trace_tests', 'trace.c', '../cli/harness.c',
  c_args: [samples_argument, programs_argument,
           '-DKERNELS_FOLDER="@0@"'.format(meson.current_source_dir() / 'kernels')],
  dependencies: [criterion, tools_dep])
test('trace', trace_tests, depends: ptxvm_exe, timeout: 120)
test('trace page', python, args: ['-B', files('test_page.py'), ptxvm_exe], timeout: 300)
