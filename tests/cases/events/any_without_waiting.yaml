# A request that one resource grants at once is in no other's queue, even for an instant.
# expect: alarms.final = 0
duration: 10
variables: {alarms: 0}
resources: {m: {over: {k: 3}}}
triggers: [{when: "m[0].queue + m[2].queue > 0", do: [set: {alarms: alarms + 1}]}]
processes:
  first: {start: 0, steps: [request: {all: ["m[0]", "m[2]"]}, wait: 5]}
  second: {start: 1, steps: [request: {any: "m[*]"}, wait: 1]}
