foreach name : ['agreement', 'kernel', 'lanes', 'noise']
  suites += {'engine_' + name: files('test_' + name + '.c', 'plants.c')}
endforeach
