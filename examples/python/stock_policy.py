"""Finds the cheapest stock policy. Every policy meets the same demands, so small differences in cost show."""
import orrery

SHOP = """
duration: 2000
warmup: 100
parameters: {reorder_at: 3, batch: 8}
variables: {stock: batch, position: batch, on_hand: batch, backlog: 0}
processes:
  demand:
    start: 0
    steps:
      - loop:
          - wait: exponential(1)
          - set: {stock: stock - 1, position: position - 1, on_hand: "max(stock, 0)", backlog: "max(-stock, 0)"}
          - if: position <= reorder_at
            then: [set: {position: position + batch}, spawn: delivery]
  delivery:
    steps:
      - tally: {orders: 1}
      - wait: 4
      - set: {stock: stock + batch, on_hand: "max(stock, 0)", backlog: "max(-stock, 0)"}
results:
  cost: on_hand.mean + 9 * backlog.mean + 16 * orders.count / 1900
"""

result = orrery.run(SHOP, runs=20, sweep={"reorder_at": range(1, 7), "batch": range(4, 13)})
costs = result.summary.loc["cost"].sort_values("final")
print(costs[["reorder_at", "batch", "final", "final_ci95"]].head())

# Pairing the runs of two policies takes most of the noise out of their difference.
by_run = result.runs.pivot(index="run", columns="point", values="cost.final")
lead = by_run[costs.index[1]] - by_run[costs.index[0]]
best = costs.iloc[0]
print(f"reorder at {best['reorder_at']:g}, batch {best['batch']:g}, cost {best['final']:.3f}")
print(f"the next best costs {lead.mean():.3f} more, with a standard error of {lead.sem():.3f}")
