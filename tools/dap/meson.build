dap_lib = static_library('dap',
  'adapter.c', 'breakpoints.c', 'fields.c', 'frames.c', 'motions.c', 'variables.c', 'wire.c',
  dependencies: debug_dep)
dap_dep = declare_dependency(link_with: dap_lib, dependencies: debug_dep)

install_data('vscode/package.json', 'vscode/extension.js', install_dir: data_dir / 'ptxvm' / 'vscode')
