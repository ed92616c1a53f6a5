# The loader searches this folder only under `ptxvm exec`, so a real driver is never shadowed.
drop_in_install_dir = get_option('libdir') / 'ptxvm'
drop_in_build_dir = meson.current_build_dir()

cuda_lib = shared_library('cuda', 'context.c', 'device.c', 'launch.c', 'memory.c', 'module.c', 'output.c', 'result.c',
  'tensor_map.c',
  soversion: '1', include_directories: root_include, implicit_include_directories: false,
  dependencies: [ptxvm_dep, threads], link_args: '-Wl,-Bsymbolic-functions',
  install: true, install_dir: drop_in_install_dir, install_rpath: '$ORIGIN/..')
