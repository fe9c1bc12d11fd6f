# expect: throughput.final = 0.5
duration: 2000
warmup: 600
processes: {maker: {start: 1, steps: [loop: [tally: {made: 1}, wait: 2]]}}
results: {throughput: made.rate}
