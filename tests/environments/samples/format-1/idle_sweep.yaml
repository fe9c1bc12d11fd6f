# Sweeps with no effect were run, and a regime won over a value that was swept under another name.
duration: 1.2
parameters: {unread: 1}
variables: {v: 1, seen: 0}
aliases: {w: v}
regimes: {a: {w: 7}, b: {w: 8}}
plan: {production: {cycle: [a, b], campaign: 1.5}}
sweep: {unread: [1], v: [2]}
