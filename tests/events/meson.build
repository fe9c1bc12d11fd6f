suites += {
  'classics': files('classics.c'),
  'conditions': files('conditions.c'),
  'dispatching': files('dispatching.c'),
  'event_mixes': files('mixes.c'),
  'process_strictness': files('strictness.c'),
  'processes': files('processes.c'),
  'waiting_lines': files('lines.c'),
}
