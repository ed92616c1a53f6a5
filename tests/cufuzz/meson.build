cufuzz_tests = executable('cufuzz_tests', 'campaigns.c', 'kernels.c', '../cli/harness.c',
  c_args: [samples_argument, programs_argument], dependencies: [criterion, fuzz_dep])
test('cufuzz', cufuzz_tests, depends: ptxvm_exe, timeout: 600)
