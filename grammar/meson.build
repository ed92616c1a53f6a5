grammar_lib = static_library('grammar', 'support/arena.c', 'support/diag.c', 'support/source.c',
  include_directories: root_include, pic: true)
grammar_dep = declare_dependency(link_with: grammar_lib, include_directories: root_include)
