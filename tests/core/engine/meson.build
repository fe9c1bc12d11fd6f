foreach name : ['agreement', 'kernel', 'lanes', 'noise']
  suites += {'engine_' + name: files('test_' + name + '.c', 'plants.c')}
endforeach
suites += {'engine_plant': files('test_plant.c')}
suites += {'engine_programs': files('test_programs.c')}
