ptxfuzz_tests = executable('ptxfuzz_tests', 'regressions.c', '../cli/harness.c',
  c_args: [samples_argument, programs_argument], dependencies: [criterion, tools_dep])
test('ptxfuzz', ptxfuzz_tests, depends: [ptxvm_exe, cuda_lib], timeout: 300)
