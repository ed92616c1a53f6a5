api_lib = static_library('api',
  'api/device.c',
  'api/diagnostics.c',
  'api/error.c',
  'api/findings.c',
  'api/forms.c',
  'api/jobs.c',
  'api/json.c',
  'api/observers.c',
  'api/profile.c',
  'api/host.c',
  'api/launch.c',
  'api/limits.c',
  'api/memory.c',
  'api/module.c',
  'api/names.c',
  'api/options.c',
  'api/spelling.c',
  'api/session.c',
  'api/session_listing.c',
  'api/session_state.c',
  'api/session_values.c',
  'api/stream.c',
  'api/tensor_map.c',
  'api/texture.c',
  'api/transfer.c',
  dependencies: [vm_dep, json_c, glib], pic: true)

subdir('image')
subdir('nested')
subdir('capture')

api_include = include_directories('include')
# It stays loaded after dlclose, as its threads may still be running its code.
ptxvm_lib = shared_library('ptxvm', link_whole: [api_lib, image_lib, nested_lib, capture_lib], dependencies: vm_dep,
  soversion: '0', install: true, install_dir: lib_dir,
  link_args: '-Wl,-z,nodelete')
ptxvm_dep = declare_dependency(link_with: ptxvm_lib, include_directories: api_include)
install_subdir('include', install_dir: include_dir, strip_directory: true)

# Its paths start from its own folder, so that the tree can move.
from_pkgconfig = run_command(relative_path, get_option('prefix') / include_dir, get_option('prefix') / lib_dir / 'pkgconfig',
  check: true)
configure_file(input: 'ptxvm.pc.in', output: 'ptxvm.pc', install_dir: lib_dir / 'pkgconfig',
  configuration: {'version': meson.project_version(), 'includedir': from_pkgconfig.stdout()})

subdir('cudart')
subdir('cuda')
if get_option('wheel')
  subdir('python')
endif
