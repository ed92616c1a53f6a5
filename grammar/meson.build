scanner_source = custom_target('scanner',
  input: 'scanner.re',
  output: 'scanner.c',
  command: [find_program('re2c'), '-W', '--bit-vectors', '--no-generation-date', '@INPUT@', '-o', '@OUTPUT@'],
)
parser_sources = custom_target('parser',
  input: 'ptx.y',
  output: ['ptx.c', 'ptx.h'],
  command: [find_program('bison'), '-Wall', '@INPUT@', '--output=@OUTPUT0@', '--defines=@OUTPUT1@'],
)

grammar_lib = static_library('grammar',
  'support/arena.c', 'support/diag.c', 'support/source.c', 'support/suggest.c', 'support/units.c',
  'constant.c', 'names.c', 'parser.c', 'recovery.c', scanner_source, parser_sources,
  include_directories: root_include, pic: true,
)
grammar_dep = declare_dependency(link_with: grammar_lib, include_directories: root_include)
