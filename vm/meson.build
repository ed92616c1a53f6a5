# The handlers are compiled once for each CPU level, with CPU_LEVEL defined as its name.
cpu_levels = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c', '-mbmi', '-mbmi2', '-mlzcnt', '-mpopcnt']
  cpu_levels += {
    'avx2': avx2 + ['-mtune=znver3'],
    'avx512': avx2 + ['-mavx512f', '-mavx512bw', '-mavx512cd', '-mavx512dq', '-mavx512vl', '-mtune=icelake-server',
                      '-mprefer-vector-width=512'],
  }
endif

if get_option('b_sanitize') != 'none'
  foreach level, flags : cpu_levels
    # A fuzzer learns nothing from the same code at a second level.
    unguided = level == 'baseline' ? [] : cc.get_supported_arguments('-fno-sanitize=fuzzer-no-link')
    cpu_levels += {level: flags + unguided + ['-DPTXVM_SANITIZED']}
  endforeach
endif

subdir('isa')
subdir('module')
subdir('lanes')
subdir('tensor')
subdir('sched')
subdir('host')
subdir('texture')
subdir('check')
subdir('profile')

# Left on, these turn copies of rows into calls of memmove, and warn of loops that are rightly left scalar.
hot_args = cc.get_supported_arguments('-fno-tree-loop-distribute-patterns', '-Wno-pass-failed')
hot_libs = []
foreach level, flags : cpu_levels
  hot_libs += static_library('hot_' + level,
    'exec/hot/bundle.c', 'exec/hot/counters.c', 'exec/hot/dispatch.c', 'exec/hot/integer.c', 'exec/hot/load.c', 'exec/hot/local.c', 'exec/hot/pattern.c',
    'exec/hot/registers.c', 'exec/hot/shortcuts.c', 'exec/hot/store.c', 'exec/hot/table.c', 'exec/hot/transfer.c', 'exec/hot/warp.c',
    tensor_level_files,
    c_args: flags + hot_args + ['-DCPU_LEVEL=' + level], dependencies: isa_headers, pic: true)
endforeach

vm_lib = static_library('vm',
  'memory/backing.c',
  'memory/family.c',
  'memory/heap_image.c',
  'memory/lookup.c',
  'memory/memory.c',
  'memory/store.c',
  'memory/survey.c',
  'memory/table.c',
  'memory/wordmap.c',
  'exec/access.c',
  'exec/atomic.c',
  'exec/barrier.c',
  'exec/call.c',
  'exec/collective.c',
  'exec/compute.c',
  'exec/control.c',
  'exec/fault.c',
  'exec/issue.c',
  'exec/level.c',
  'exec/machine.c',
  'exec/paths.c',
  'exec/printf.c',
  'exec/quotation.c',
  'exec/title.c',
  'exec/peek.c',
  'exec/services.c',
  'exec/special.c',
  'lower/accesses.c',
  'lower/addressing.c',
  'lower/allocate.c',
  'lower/bundles.c',
  'lower/calls.c',
  'lower/computation.c',
  'lower/contract.c',
  'lower/division.c',
  'lower/draft.c',
  'lower/emit.c',
  'lower/flow.c',
  'lower/frame.c',
  'lower/hoist.c',
  'lower/liveness.c',
  'lower/lower.c',
  'lower/operands.c',
  'lower/print.c',
  'lower/promote.c',
  'lower/shortcuts.c',
  'lower/simplify.c',
  'lower/translate.c',
  'lower/matrices.c', 'lower/products.c', tensor_files,
  'async/box.c',
  'async/cluster.c',
  'async/copy.c',
  'async/delivery.c',
  'async/mbarrier.c',
  'async/tensor_copy.c',
  'async/tensor_map.c',
  'lower/async.c',
  'lower/ranks.c',
  host_files,
  'lower/textures.c', texture_files,
  'link/kernel.c',
  'link/program.c',
  'observe/echo.c',
  'observe/events.c',
  'observe/footprint.c',
  'observe/history.c',
  'observe/journal.c',
  'observe/site.c',
  'observe/timeline.c',
  'observe/view.c',
  check_files,
  profile_files,
  sched_files,
  link_whole: hot_libs, dependencies: [module_dep, lanes_dep, libffi, threads], pic: true)
libiberty = cc.find_library('iberty', has_headers: 'libiberty/demangle.h')
vm_dep = declare_dependency(link_with: vm_lib, link_args: '-Wl,--exclude-libs,libiberty.a',
  dependencies: [module_dep, lanes_dep, libffi, libiberty, threads])
