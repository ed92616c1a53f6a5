fuzz_tests = executable('fuzz_tests', 'campaign.c', 'kit.c', 'llvm.c', '../cli/harness.c',
  c_args: [samples_argument, programs_argument], dependencies: [criterion, fuzz_dep])
test('fuzz', fuzz_tests, depends: ptxvm_exe, timeout: 600)
