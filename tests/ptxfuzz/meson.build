subdir('faulty')

ptxfuzz_tests = executable('ptxfuzz_tests', 'campaigns.c', 'diff.c', 'reduce.c', 'regressions.c', '../cli/harness.c',
  c_args: [samples_argument, programs_argument, '-DFAULTY_DRIVER_FOLDER="@0@"'.format(faulty_driver_folder)],
  dependencies: [criterion, fuzz_dep])
test('ptxfuzz', ptxfuzz_tests, depends: [ptxvm_exe, faulty_driver], timeout: 600)
