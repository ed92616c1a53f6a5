samples_argument = '-DSAMPLES_FOLDER="@0@"'.format(meson.project_source_root() / 'ptx-samples')
programs_argument = '-DPROGRAMS_PATH="@0@:@1@"'.format(meson.project_build_root() / 'tools', meson.current_build_dir())

driver_client = executable('driver_client', 'driver_client.c', include_directories: root_include,
  dependencies: cc.find_library('dl', required: false))

cli_tests = executable('cli_tests', 'commands.c', 'files.c', 'harness.c', 'run.c', 'samples.c', 'values.c',
  c_args: [samples_argument, programs_argument], dependencies: [criterion, tools_dep])
test('cli', cli_tests, depends: [ptxvm_exe, drop_ins, driver_client], timeout: 300)

libcuda_tests = executable('libcuda_tests', 'libcuda.c', c_args: samples_argument, include_directories: root_include,
  link_with: cuda_lib, dependencies: [criterion, threads])
# LD_LIBRARY_PATH beats the executable's own path, and may lead to a real driver.
test('libcuda', libcuda_tests, env: {'LD_LIBRARY_PATH': drop_in_build_dir}, timeout: 120)
