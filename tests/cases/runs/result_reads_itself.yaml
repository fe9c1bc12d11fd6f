# refuse: :3: itself
duration: 1
results: {a: b + 1, b: a}
