suites += {
  'classics': files('classics.c'),
  'conditions': files('conditions.c'),
  'event_mixes': files('mixes.c'),
  'process_strictness': files('strictness.c'),
  'processes': files('processes.c'),
  'waiting_lines': files('lines.c'),
}
