subdir('bench')
subdir('robust')

criterion = dependency('criterion', required: get_option('tests'))
if not criterion.found()
  subdir_done()
endif

arena_for_tsan = static_library('arena_for_tsan', 'arena_for_tsan.c')
if get_option('b_sanitize') == 'thread'
  criterion = declare_dependency(link_whole: arena_for_tsan, dependencies: criterion)
endif

# The machine's own programs can load our libraries only if those are for its CPU, and need no sanitizer's runtime.
is_sanitized = get_option('b_sanitize') != 'none'
runs_host_programs = not is_sanitized and not meson.is_cross_build()

subdir('front')
subdir('lanes')
subdir('vm')
subdir('memory')
subdir('streams')
subdir('modules')
subdir('cli')
subdir('captures')
subdir('check')
subdir('session')
subdir('dap')
subdir('trace')
subdir('cufuzz')
subdir('debug')
subdir('ptxfuzz')
subdir('fuzz')
subdir('tensor')
subdir('async')
subdir('textures')
subdir('programs')
subdir('dropin')
subdir('host')
subdir('docs')
