trace_page = custom_target('trace_page', input: 'page/page.html', output: 'page_text.c',
  command: [python, files('../gen/page.py'), '@INPUT@', '@OUTPUT@'],
  depend_files: files('page/page.css', 'page/model.js', 'page/draw.js', 'page/heat.js', 'page/picture.js', 'page/layout.js',
    'page/graph.js', 'page/panels.js', 'page/timeline.js', 'page/main.js'))

trace_sources = [trace_page,
  files('document.c', 'loops.c', 'page.c', 'passes.c', 'picture.c', 'rows.c', 'trace.c')]
