lane_code = custom_target('lane_code',
  input: [files('../../tools/gen/lanes.py'), forms_files],
  output: ['lane_tables.c', 'handlers_0.c', 'handlers_1.c', 'handlers_2.c'],
  command: [python, '-B', '@INPUT0@', '--levels', cpu_levels.keys(), '--forms', forms_files, '--outputs', '@OUTPUT@'],
  depend_files: table_reader_files,
)

isa_headers = isa_dep.partial_dependency(includes: true, sources: true)
# These passes of gcc turn a lane function's selections into branches and duplicated work, which it vectorises badly.
keep_selections = cc.get_supported_arguments('-fno-thread-jumps', '-fno-tree-pre', '-fno-tree-sink')
# clang warns of each loop that it leaves scalar, such as those of 64-bit division.
allow_scalar = cc.get_supported_arguments('-Wno-pass-failed')

handler_libs = []
foreach level, flags : cpu_levels
  handler_libs += static_library('handlers_' + level, lane_code[1], lane_code[2], lane_code[3],
    c_args: flags + keep_selections + allow_scalar + ['-DCPU_LEVEL=' + level],
    dependencies: isa_headers, pic: true)
endforeach

lanes_lib = static_library('lanes', 'lanes.c', 'sfu_tables.c', lane_code[0],
  link_whole: handler_libs, dependencies: isa_dep, pic: true)
lanes_dep = declare_dependency(link_with: lanes_lib, dependencies: [isa_dep, libm])
