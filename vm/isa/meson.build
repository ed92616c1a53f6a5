forms_files = files(
  'forms/integer.forms', 'forms/bits.forms', 'forms/float.forms', 'forms/half.forms', 'forms/compare.forms',
  'forms/convert.forms', 'forms/approximate.forms', 'forms/video.forms',
  'forms/memory.forms', 'forms/sync.forms', 'forms/control.forms',
  'forms/async.forms', 'forms/multimem.forms', 'forms/matrix.forms', 'forms/texture.forms',
)

# What every generator that imports the table's reader depends on.
table_reader_files = files(
  '../../tools/gen/table.py', '../../tools/gen/pattern.py', '../../tools/gen/vocabulary.py', 'mods.h', 'types.h',
)

form_tables = custom_target('form_tables',
  input: [files('../../tools/gen/forms.py'), forms_files],
  output: ['form_names.h', 'form_tables.c'],
  command: [python, '-B', '@INPUT0@', '@OUTPUT@', forms_files],
  depend_files: table_reader_files,
)

isa_lib = static_library('isa', 'match.c', 'matrix.c', form_tables, include_directories: root_include, pic: true)
isa_dep = declare_dependency(link_with: isa_lib, sources: form_tables[0], include_directories: root_include)
