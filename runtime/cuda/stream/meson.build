cuda_sources += files(
  'capture.c',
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
