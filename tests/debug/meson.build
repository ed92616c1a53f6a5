debug_tests = executable('debug_tests', '../cli/harness.c', 'dialogue.c', 'divergence.c', 'replay.c', 'stops.c',
  'transcripts.c', 'values.c',
  c_args: [samples_argument, programs_argument, '-DKERNELS_FOLDER="@0@"'.format(meson.current_source_dir() / 'kernels')],
  dependencies: [criterion, debug_dep])
test('debug', debug_tests, depends: ptxvm_exe, timeout: 300)
test('debug-terminal', python, args: [files('terminal_test.py'), ptxvm_exe, meson.project_source_root() / 'ptx-samples'],
  timeout: 120)
