suites += {
  'operators': files('test_operators.c'),
  'custom_operators': files('test_custom.c'),
  'override': files('test_override.c'),
}
