# refuse: 'm' shares true
duration: 10
resources: {m: {capacity: 2}}
results: {idle: m.idle_share.mean}
