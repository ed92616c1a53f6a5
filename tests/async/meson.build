async_tests = executable('async_tests', 'commands.c', '../cli/harness.c',
  c_args: [samples_argument, programs_argument, '-DKERNELS="@0@"'.format(meson.current_source_dir() / 'kernels.ptx')],
  dependencies: [criterion, tools_dep])
test('async', async_tests, depends: ptxvm_exe, timeout: 120)

test('tensor_maps', ptxvm_exe, depends: cuda_lib, timeout: 120,
  args: ['exec', '--', python.full_path(), '-B', files('tensor_maps.py', 'tensor_maps.jsonl')])
