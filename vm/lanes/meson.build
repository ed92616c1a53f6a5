lane_code = custom_target('lane_code',
  input: [files('../../tools/gen/lanes.py'), forms_files],
  output: ['lane_tables.c', 'handlers_0.c', 'handlers_1.c', 'handlers_2.c'],
  command: [python, '-B', '@INPUT0@', '--levels', cpu_levels.keys(), '--forms', forms_files, '--outputs', '@OUTPUT@'],
  depend_files: table_reader_files,
)

handler_args = cc.get_supported_arguments(
  # These passes of gcc turn a lane function's selections into branches and duplicated work, which it vectorises badly.
  '-fno-thread-jumps', '-fno-tree-pre', '-fno-tree-sink',
  # clang warns of each loop that it leaves scalar, such as those of 64-bit division.
  '-Wno-pass-failed',
  # UBSan checks the same lane functions in lane_tables.c; here it would make the build several times as long.
  '-fno-sanitize=undefined',
)
isa_headers = isa_dep.partial_dependency(includes: true, sources: true)
handler_libs = []
foreach level, flags : cpu_levels
  handler_libs += static_library('handlers_' + level, lane_code[1], lane_code[2], lane_code[3],
    c_args: flags + handler_args + ['-DCPU_LEVEL=' + level], dependencies: isa_headers, pic: true)
endforeach

lanes_lib = static_library('lanes', 'lanes.c', 'sfu_tables.c', lane_code[0],
  link_whole: handler_libs, dependencies: isa_dep, pic: true)
lanes_dep = declare_dependency(link_with: lanes_lib, dependencies: [isa_dep, libm])
