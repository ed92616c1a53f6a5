check_tests = executable('check_tests', '../cli/harness.c', 'commands.c', 'kernels.c', 'profile.c',
  c_args: [samples_argument, '-DPROGRAMS_PATH="@0@/tools:@0@/tests/captures"'.format(meson.project_build_root())], dependencies: [criterion, tools_dep])
test('check', check_tests, depends: [ptxvm_exe, drop_ins, capture_client], timeout: 300)

# Skipped where there is no CUDA toolkit.
if runs_host_programs
  test('check-of-cuda', python, args: ['-B', files('cuda_test.py'), ptxvm_exe], depends: drop_ins, timeout: 600,
    env: {'PYTHONPATH': meson.project_source_root() / 'tests/programs'})
endif
