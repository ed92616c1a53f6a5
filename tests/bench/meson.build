kernels_argument = '-DKERNELS_PATH="@0@"'.format(meson.current_source_dir() / 'kernels.ptx')
workloads_lib = static_library('workloads', 'workloads.c', include_directories: root_include,
  c_args: kernels_argument, dependencies: [ptxvm_dep, libm])
workloads_dep = declare_dependency(link_with: workloads_lib, include_directories: root_include,
  compile_args: kernels_argument, dependencies: [ptxvm_dep, libm])

benchmark_exe = executable('ptxvm_benchmark', 'benchmark.c', dependencies: workloads_dep)
foreach part : ['kernels', 'launch', 'load', 'memory']
  benchmark(part, benchmark_exe, args: part, timeout: 600)
endforeach
