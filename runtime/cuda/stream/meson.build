cuda_sources += files(
  'capture.c',
  'capture_rules.c',
  'capture_work.c',
  'event.c',
  'host.c',
  'order.c',
  'printing.c',
  'properties.c',
  'queue.c',
  'stream.c',
  'submit.c',
  'values.c',
)
