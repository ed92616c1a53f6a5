async_tests = executable('async_tests', 'commands.c', '../cli/harness.c',
  c_args: [samples_argument, programs_argument, '-DKERNELS="@0@"'.format(meson.current_source_dir() / 'kernels.ptx')],
  dependencies: [criterion, tools_dep])
test('async', async_tests, depends: ptxvm_exe, timeout: 120)

# Python cannot load a library that was built with a sanitizer.
if runs_host_programs
  test('tensor_maps', python, args: ['-B', files('tensor_maps.py', 'tensor_maps.jsonl')], depends: cuda_lib,
    env: {'LD_LIBRARY_PATH': drop_in_build_dir}, timeout: 120)
endif
