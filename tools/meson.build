libcsv = cc.find_library('csv', has_headers: 'csv.h')
libdl = cc.find_library('dl', required: false)
tools_dependencies = [ptxvm_dep, json_c, glib, libcsv, libiberty, libdl, libm, threads]

subdir('trace')

# `ptxvm exec` looks for the drop-in libraries relative to itself.
prefix = get_option('prefix')
drop_ins_when_built = run_command(relative_path, drop_in_build_dir, meson.current_build_dir(), check: true)
drop_ins_when_installed = run_command(relative_path, prefix / drop_in_install_dir, prefix / bin_dir,
  check: true)

clang_prelude = custom_target(input: 'launch/prelude.cuh', output: 'prelude_bytes.h', capture: true,
  command: [python, files('gen/embed.py'), '@INPUT@'])

tools_lib = static_library('tools',
  trace_sources,
  clang_prelude,
  'support/folder.c',
  'support/draft.c',
  'support/process.c',
  'support/sources.c',
  'support/child.c',
  'support/file.c',
  'support/options.c',
  'support/streams.c',
  'support/task.c',
  'support/near_miss.c',
  'support/terminal.c',
  'support/text.c',
  'values/array.c',
  'values/notation.c',
  'values/npy.c',
  'values/sheet.c',
  'values/spelling.c',
  'values/store.c',
  'values/table.c',
  'values/value.c',
  'launch/argument.c',
  'launch/bind.c',
  'launch/buffers.c',
  'launch/compile.c',
  'launch/defaults.c',
  'launch/device.c',
  'launch/elements.c',
  'launch/environment.c',
  'launch/findings.c',
  'launch/forms.c',
  'launch/launch.c',
  'launch/link.c',
  'launch/monitor.c',
  'launch/names.c',
  'launch/outcome.c',
  'launch/preprocess.c',
  'launch/program.c',
  'launch/replay.c',
  'launch/source.c',
  'launch/views.c',
  'launch/wrapper.c',
  'profile/advice.c',
  'profile/fetch.c',
  'profile/listing.c',
  'profile/program.c',
  'profile/timeline.c',
  'report/json.c',
  'report/listing.c',
  c_args: ['-DHAVE_DECL_BASENAME=1', # or libiberty.h declares its own
           '-DDROP_INS_WHEN_BUILT="@0@"'.format(drop_ins_when_built.stdout()),
           '-DDROP_INS_WHEN_INSTALLED="@0@"'.format(drop_ins_when_installed.stdout())],
  include_directories: root_include, dependencies: tools_dependencies)
tools_dep = declare_dependency(link_with: tools_lib, include_directories: root_include, dependencies: tools_dependencies)
subdir('debug')
subdir('dap')

subdir('fuzz')

ptxvm_exe = executable('ptxvm',
  'main.c',
  'commands/check.c',
  'commands/debug.c',
  'commands/exec.c',
  'commands/ir.c',
  'commands/isa.c',
  'commands/run.c',
  'commands/fuzz.c',
  'commands/trace.c',
  'commands/diff.c',
  'commands/profile.c',
  'diff/account.c',
  'diff/explore.c',
  'diff/parting.c',
  'diff/side.c',
  'commands/reduce.c',
  'reduce/edits.c',
  'reduce/passes.c',
  'reduce/reducer.c',
  'reduce/units.c',
  'commands/dap.c',
  dependencies: [tools_dep, debug_dep, dap_dep, fuzz_dep],
  install: true, install_dir: bin_dir, install_rpath: '$ORIGIN' / drop_ins_when_installed.stdout() / '..')

# These are written from the command's own help, so a cross build does without them.
if not meson.is_cross_build()
  foreach kind, place : {
    'man': ['ptxvm.1', get_option('wheel') ? data_dir / 'man/man1' : get_option('mandir') / 'man1'],
    'bash': ['ptxvm.bash', data_dir / 'bash-completion/completions'],
    'zsh': ['_ptxvm', data_dir / 'zsh/site-functions'],
    'fish': ['ptxvm.fish', data_dir / 'fish/vendor_completions.d'],
  }
    custom_target(output: place[0], capture: true, command: [python, files('gen/manual.py'), ptxvm_exe, kind],
      install: true, install_dir: place[1])
  endforeach
endif

# So that the command is simply BUILD/ptxvm.
run_command('ln', '-sfn', 'tools/ptxvm', meson.project_build_root() / 'ptxvm', check: true)
