# Each folder uses only those before it.
subdir('methods')
subdir('rhs')
subdir('network')
subdir('crossings')
subdir('islands')
subdir('lanes')
