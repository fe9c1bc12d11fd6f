# A result that reads what could not be declared adds no fault of its own.
# refuse: quantile_over_no_set.yaml:4 sets
duration: 5
tallies: {stay: {over: class}}
results: {median: "quantile(stay, 0.5)"}
