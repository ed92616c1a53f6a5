# The loader searches this folder only under `ptxvm exec`, so a real driver is never shadowed.
drop_in_install_dir = lib_dir / 'ptxvm'
drop_in_build_dir = meson.current_build_dir()

cuda_sources = files('handle.c', 'output.c', 'result.c', 'text.c')
subdir('call')
subdir('context')
subdir('device')
subdir('function')
subdir('graph')
subdir('launch')
subdir('memory')
subdir('module')
subdir('recorder')
subdir('stream')
subdir('tensor')
subdir('texture')

exports_script = files('../../tools/gen/exports.py')

# A call's own function is renamed, so that the generated export can have its name.
drop_ins = []
foreach drop_in : [
  ['cuda', '1', ['cuda', {'soversion': '1'}]],
  ['cudart', '12', ['libcudart.so', {'name_prefix': '', 'name_suffix': '12'}]], # only one can be libcudart.so too
  ['cudart', '13', ['cudart', {'soversion': '13'}]],
]
  library = drop_in[2]
  is_driver = drop_in[0] == 'cuda'
  stem = drop_in[0] + drop_in[1]
  abi = meson.project_source_root() / 'runtime' / drop_in[0] / 'abi'
  own_names = custom_target(stem + '_names', input: abi / 'symbols.txt', output: stem + '_names.h',
    command: [python, exports_script, 'names', abi, drop_in[1], '@OUTPUT@'])
  exports = custom_target(stem + '_exports', input: abi / 'symbols.txt', output: stem + '_exports.c', depfile: stem + '.d',
    command: [python, exports_script, 'exports', abi, drop_in[1], '@OUTPUT@', '@DEPFILE@', cc.cmd_array()])
  drop_ins += shared_library(library[0], is_driver ? cuda_sources : cudart_sources, own_names, exports,
    kwargs: library[1],
    c_args: ['-include', own_names.full_path()] + (is_driver ? [] : ['-DCUDART_MAJOR=' + drop_in[1]]),
    include_directories: root_include, implicit_include_directories: false,
    link_with: is_driver ? [] : drop_ins[0], dependencies: [ptxvm_dep, glib, threads, libm],
    link_args: ['-Wl,-Bsymbolic-functions,-z,nodelete'] + (is_driver ? [] : ['-Wl,--default-symver']),
    install: true, install_dir: drop_in_install_dir, install_rpath: '$ORIGIN:$ORIGIN/..')
endforeach
cuda_lib = drop_ins[0]

# It is loaded before any sanitizer's runtime could be.
drop_ins += shared_module('redirect', 'keep_ptx.c', 'redirect.c', include_directories: root_include,
  c_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all',
  override_options: 'b_sanitize=none', dependencies: cc.find_library('dl', required: false),
  install: true, install_dir: drop_in_install_dir)
