memory_tests = executable('memory_tests',
  'driver.c',
  'kinds.c',
  'table.c',
  link_with: cuda_lib, dependencies: [criterion, workloads_dep, threads])
test('memory', memory_tests, env: {'LD_LIBRARY_PATH': drop_in_build_dir}, timeout: 300, suite: 'threads')
