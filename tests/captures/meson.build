captures_arguments = ['-DKERNELS_PATH="@0@"'.format(meson.current_source_dir() / 'kernels.ptx'),
  '-DCAPTURES_FOLDER="@0@"'.format(meson.current_source_dir()), samples_argument,
  '-DPROGRAMS_PATH="@0@:@1@"'.format(meson.project_build_root() / 'tools', meson.current_build_dir())]

capture_client = executable('capture_client', 'client.c', c_args: captures_arguments, include_directories: root_include,
  link_with: cuda_lib)

capture_tests = executable('capture_tests',
  '../cli/harness.c',
  'exec.c',
  'format.c',
  'forms.c',
  'library.c',
  'names.c',
  'subject.c',
  c_args: captures_arguments, dependencies: [criterion, tools_dep, dependency('libzstd', include_type: 'system')])
test('captures', capture_tests, depends: [ptxvm_exe, cuda_lib, capture_client], timeout: 300)

# Skipped where there is no CUDA toolkit.
if runs_host_programs
  test('captures-of-cuda', python, args: [files('cuda_test.py'), ptxvm_exe], depends: drop_ins, timeout: 600,
    env: {'PYTHONPATH': meson.project_source_root() / 'tests/programs'})
endif
