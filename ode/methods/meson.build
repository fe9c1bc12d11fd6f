sources += files(
  'curve.c',
  'explicit.c',
  'floors.c',
  'gsl.c',
  'gsl_driver.c',
  'gsl_errors.c',
  'interpolation.c',
  'newton.c',
  'radau.c',
  'rises.c',
  'stepper.c',
  'stepper_state.c',
  'unknowns.c',
)
vector_sources += files('pairs.c')
