vm_tests = executable('vm_tests', 'faults.c', 'harness.c', 'lowerings.c', 'progress.c', 'rarities.c',
  dependencies: [criterion, libm, workloads_dep])
test('vm', vm_tests, timeout: 300)
