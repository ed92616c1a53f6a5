project('ptxvm', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
python = find_program('python3')
root_include = include_directories('.')

# Results must be the same bits at every CPU level, so the compiler may not contract a multiply and an add.
add_project_arguments(
  '-D_GNU_SOURCE', '-DPTXVM_VERSION="@0@"'.format(meson.project_version()),
  '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-fno-strict-aliasing', '-fvisibility=hidden',
  '-Wshadow', '-Wstrict-prototypes', '-Wvla', '-Wno-missing-field-initializers', '-Wno-psabi',
  language: 'c',
)

# A cross build's tests run under qemu-user, among programs for another CPU.
add_project_arguments('-DIS_EMULATED=@0@'.format(meson.is_cross_build().to_int()), language: 'c')

libm = cc.find_library('m', required: false)
threads = dependency('threads')
json_c = dependency('json-c', version: '>=0.14', include_type: 'system')
glib = dependency('glib-2.0', version: '>=2.52', include_type: 'system')

# Where `meson install` puts things. The parts find each other by relative paths, so the tree can move.
relative_path = [python, '-c', 'import os.path, sys; print(os.path.relpath(*sys.argv[1:]), end="")']
bin_dir = get_option('bindir')
lib_dir = get_option('libdir')
include_dir = get_option('includedir')
data_dir = get_option('datadir')
if get_option('wheel')
  site_packages = import('python').find_installation(pure: false).get_install_dir()
  bin_dir = site_packages / 'ptxvm' / 'bin'
  lib_dir = site_packages / 'ptxvm' / 'lib'
  include_dir = site_packages / 'ptxvm' / 'include'
  data_dir = site_packages / 'ptxvm' / 'share'
endif

subdir('grammar')
subdir('vm')
subdir('runtime')
subdir('tools')
subdir('tests')
